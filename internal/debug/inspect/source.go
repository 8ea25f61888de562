package inspect

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync/atomic"

	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Maps is the source maps of a session, which outlive a restart.
type Maps struct {
	// Of gives the map of a compiled file, which may take seconds. It is not called unless On.
	Of func(ctx context.Context, compiled string) (*srcmap.Map, error)
	On bool
	// Saved, if not nil, holds all the maps that there are, by compiled file. No file is read.
	Saved map[string]*srcmap.Map

	lines map[string]*SourceFile // by the name that a breakpoint gives
	stop  atomic.Pointer[context.CancelCauseFunc]
}

// Interrupt ends the building of a map. Any goroutine may call it.
func (m *Maps) Interrupt() {
	if stop := m.stop.Load(); stop != nil {
		(*stop)(errBuildInterrupted)
	}
}

// UseMaps has maps built from now on, and tries again those that failed.
func (p *Program) UseMaps() {
	p.Maps.On = true
	maps.DeleteFunc(p.sources, func(_ string, file *SourceFile) bool { return file.Err != nil })
	clear(p.mapped)
}

// SourceOfNamed is SourceOf for a function that the file may have yet to load.
func (p *Program) SourceOfNamed(name string, f *lisp.Func) Mapped {
	m := p.SourceOf(f)
	if own := p.FileFunction(name); own != nil && own.Text == CodeText(f) {
		if m.File = p.SourceFile(OwnFile); m.File.Err != nil {
			m.Err = m.File.Err
		} else {
			m.Code, m.Err = m.File.For(p.Contents().Heap, own)
		}
	}
	return m
}

// A SourceFile is the source of a compiled file.
type SourceFile struct {
	compiled string // the file's name, or OwnFile
	*srcmap.Map
	Err     error            // why there is no Map
	scanned *loader.Contents // the compiled file as it was before it ran
}

// OwnFile stands for the name of the file being debugged.
const OwnFile = ""

// Mapped is what is known of the source of some code. Either Code or Err is set.
type Mapped struct {
	File *SourceFile // may be nil
	Code *srcmap.Code
	Err  error
}

var (
	ErrSourceOff = errors.New(`that needs a source map: give --source or the command "source", ` +
		"which compile the .el file in real Emacs")
	errBuildInterrupted = errors.New(`was interrupted; "source" tries again`)
	errNotSaved         = errors.New("the saved run holds no source for that file")
	errNoOrigin         = errors.New("this code comes from no compiled file")

	symSymbolFile    = lisp.Known("symbol-file")
	symDefun         = lisp.Known("defun")
	symDataDirectory = lisp.Known("data-directory")
)

// SourceOf maps a function, building the map of its file if need be.
func (p *Program) SourceOf(f *lisp.Func) Mapped {
	if !p.Maps.On {
		return Mapped{Err: ErrSourceOff}
	}
	m, known := p.mapped[CodeText(f)]
	if !known {
		m.Err = errNoOrigin
		if entry := p.Function(f); entry != nil {
			if compiled, ok := p.compiledFile(entry); ok {
				m = p.mapIn(p.SourceFile(compiled), entry)
			}
		}
		p.mapped[CodeText(f)] = m
	}
	return m
}

// loadedFrom returns the file that the run loaded a function from, if it did.
func (p *Program) loadedFrom(entry *loader.Function) (compiled string, ok bool) {
	if p.own != nil && p.own.WithCode(entry.Text) != nil {
		return OwnFile, true
	}
	origin, ok := p.origins[entry]
	return origin.File, ok
}

// compiledFile is loadedFrom, but also knows the files that Emacs preloads.
func (p *Program) compiledFile(entry *loader.Function) (compiled string, ok bool) {
	if compiled, ok = p.loadedFrom(entry); ok {
		return compiled, true
	}
	for entry.Parent != nil {
		entry = entry.Parent
	}
	_ = p.Look(func() error {
		v, err := p.M.Call(symSymbolFile, entry.Symbol, symDefun)
		if ok = v.IsString(); ok {
			compiled = v.Str().String()
		}
		return err
	})
	return compiled, ok
}

// mapIn maps a function by the source of a file.
func (p *Program) mapIn(file *SourceFile, entry *loader.Function) Mapped {
	if file.Err != nil {
		return Mapped{File: file, Err: file.Err}
	}
	heap := p.M.Heap
	// The run may have changed a constant, which does not make the file stale.
	if origin, loaded := p.origins[entry]; loaded {
		if file.compiled != OwnFile && (file.scanned == nil || !bytes.Equal(file.scanned.Data, origin.Text)) {
			if parsed, err := loader.ParseFile(origin.File, origin.Text); err == nil {
				file.scanned = parsed.Scan()
			}
		}
		if file.scanned != nil {
			if twin := file.scanned.Named(entry.Name); twin != nil && bytes.Equal(twin.Bytes(), entry.Bytes()) {
				heap, entry = file.scanned.Heap, twin
			}
		}
	}
	code, err := file.For(heap, entry)
	if errors.Is(err, srcmap.ErrStale) && file.scanned != nil {
		err = file.Stale(file.scanned.File)
	}
	return Mapped{file, code, err}
}

// CodeIn maps f if it comes from a file, which may be nil or from before a restart.
func (p *Program) CodeIn(file *SourceFile, f *lisp.Func) *srcmap.Code {
	entry := p.Function(f)
	if file == nil || entry == nil || file != p.sources[file.compiled] {
		return nil
	}
	if compiled, loaded := p.loadedFrom(entry); loaded && compiled != file.compiled || !loaded && file.compiled == OwnFile {
		return nil
	}
	return p.mapIn(file, entry).Code
}

// IsEmacsOwn reports whether f is part of Emacs's library and not of the file being debugged.
func (p *Program) IsEmacsOwn(f *lisp.Func) bool {
	entry := p.Function(f)
	if entry == nil {
		return false
	}
	compiled, loaded := p.loadedFrom(entry)
	data := p.M.Value(symDataDirectory)
	return !loaded || data.IsString() &&
		strings.HasPrefix(filepath.Clean(compiled), filepath.Join(data.Str().String(), "..", "lisp")+string(filepath.Separator))
}

func BaseName(source string) string { return strings.TrimSuffix(filepath.Base(source), ".gz") }

// PlaceInSource returns a frame's place as FILE:LINE, or "". It builds no map.
func (p *Program) PlaceInSource(f vm.Frame) string {
	if f.Kind != vm.CodeFrame || !p.Maps.On {
		return ""
	}
	if _, known := p.mapped[CodeText(f.Func)]; !known {
		entry := p.Function(f.Func)
		if entry == nil {
			return ""
		}
		if compiled, loaded := p.loadedFrom(entry); !loaded || compiled != OwnFile && p.sources[compiled] == nil {
			return ""
		}
	}
	code := p.SourceOf(f.Func).Code
	if code == nil || code.Span(f.Index).Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", BaseName(code.File), code.Span(f.Index).Line)
}

// FileOf returns the name of the compiled file that a function comes from.
func (p *Program) FileOf(name string) (string, error) {
	compiled, ok := OwnFile, p.FileFunction(name) != nil
	if code, _ := p.AnyCodeNamed(name); !ok && code.Object.Func() != nil {
		if entry := p.Function(code.Object.Func()); entry != nil {
			compiled, ok = p.compiledFile(entry)
		}
	}
	if !ok {
		return "", errNoOrigin
	} else if compiled == OwnFile {
		return p.Setup.File().Name, nil
	}
	return compiled, nil
}
