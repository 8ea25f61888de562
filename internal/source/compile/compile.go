// Package compile builds a Lisp source file with the user's Emacs, in a
// temporary folder. That runs the file's macros and compile-time code.
package compile

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"elcdbg/internal/base/emacs"
	"elcdbg/internal/source/snippet"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

//go:embed build.el
var buildSource string

// Options says how to build. The zero value serves.
type Options struct {
	// Emacs, LoadPath, Elpa and Libraries are as in loader.Options.
	Emacs     string
	LoadPath  []string
	Elpa      string
	Libraries []string
	// CompileWith are loaded before those, and only where the file is compiled.
	CompileWith []string

	NoOptimize bool
	// Map asks for a source map, which takes about three times as long.
	Map bool
	// Limit is how long Emacs may take; see emacs.Job.
	Limit time.Duration
}

// Result is a build that succeeded.
type Result struct {
	// File is the compiled code, under the name of its source.
	File     *loader.File
	Warnings []Message
	// Map is set if one was asked for, unless MapError says why there is none.
	Map      *srcmap.Map
	MapError error

	report []byte // that Map was read from
}

// IsSource reports whether path is named like Lisp source.
func IsSource(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".el")
}

// SourceOf returns the .el or .el.gz beside a compiled file, or "".
func SourceOf(compiled string) string {
	if base := strings.TrimSuffix(compiled, ".gz"); strings.EqualFold(filepath.Ext(base), ".elc") {
		base = base[:len(base)-1]
		for _, name := range []string{base, base + ".gz"} {
			if CheckFile(name) == nil {
				return name
			}
		}
	}
	return ""
}

// CheckFile returns an error unless path names a plain file.
func CheckFile(path string) error {
	info, err := os.Stat(path)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", path, pathError.Err)
	}
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s: is not a plain file", path)
	}
	return err
}

// Build compiles the .el or .el.gz file at path. If the compiler rejects it,
// the error is a *Failure.
func Build(ctx context.Context, path string, options Options) (*Result, error) {
	result, err := build(ctx, path, options)
	if err == nil || !options.Map || ctx.Err() != nil || errors.Is(err, emacs.ErrTimeout) {
		return result, err
	}
	// The advice may not suit this Emacs, which should cost only the map.
	options.Map = false
	result, plainErr := build(ctx, path, options)
	if plainErr == nil {
		result.MapError = fmt.Errorf("this compiler gives no source map: %w", err)
	}
	return result, plainErr
}

func build(ctx context.Context, path string, options Options) (*Result, error) {
	if err := CheckFile(path); err != nil {
		return nil, err
	}
	compiler, err := emacs.Find(options.Emacs)
	if err != nil {
		return nil, err
	}
	if compiler == nil {
		return nil, fmt.Errorf("%s: compiling it needs Emacs; install one, or name it with --emacs PATH", path)
	}
	dir, err := os.MkdirTemp("", "elcdbg-build-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	job, err := options.job(dir, path)
	if err != nil {
		return nil, err
	}
	if _, err := compiler.Batch(ctx, job); err != nil {
		return nil, fmt.Errorf("compiling %s: %w", path, err)
	}
	result, err := options.collect(dir, path)
	if err != nil || !options.Map {
		return result, err
	}
	if result.report, err = os.ReadFile(filepath.Join(dir, "map.eld")); err == nil {
		result.Map, err = srcmap.Read(result.report, result.File)
	}
	return result, err
}

// job writes into dir the program that builds path.
func (o Options) job(dir, path string) (emacs.Job, error) {
	source, err := filepath.Abs(path)
	if err != nil {
		return emacs.Job{}, err
	}
	where := loader.Options{Beside: source, LoadPath: o.LoadPath, Elpa: o.Elpa}
	folders, err := where.Folders()
	if err != nil {
		return emacs.Job{}, err
	}
	optimize := "t"
	if o.NoOptimize {
		optimize = "nil"
	}
	program := buildSource
	if o.Map {
		program += srcmap.Advice()
	}
	program += fmt.Sprintf("(elcdbg-build %s %s %s %s '(%s) '(%s) '(%s))\n", snippet.Furnish,
		snippet.Names(dir), snippet.Names(filepath.ToSlash(source)), optimize, snippet.Names(folders...),
		snippet.Names(where.Autoloads()...), snippet.Names(slices.Concat(o.CompileWith, o.Libraries)...))
	script := filepath.Join(dir, "build.el")
	return emacs.Job{Args: []string{"-l", script}, Limit: o.Limit}, os.WriteFile(script, []byte(program), 0o600)
}

// collect reads what Emacs left in dir.
func (o Options) collect(dir, path string) (*Result, error) {
	report, err := os.ReadFile(filepath.Join(dir, "messages.eld"))
	if err != nil {
		return nil, fmt.Errorf("compiling %s: Emacs exited before the compiler was done", path)
	}
	messages, err := readMessages(path, report)
	if err != nil {
		return nil, err
	}
	file, err := loader.OpenFile(filepath.Join(dir, "out.elc"), nil)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &Failure{File: path, Messages: messages, debug: o.DebugCommand(path)}
	}
	if err != nil {
		return nil, err
	}
	file.Name = path
	return &Result{File: file, Warnings: messages}, nil
}
