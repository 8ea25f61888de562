// Package attach has a running Emacs write a capture, through emacsclient.
package attach

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"elcdbg/internal/base/atomicfile"
	"elcdbg/internal/base/cachedir"
	"elcdbg/internal/base/cleanup"
	"elcdbg/internal/base/emacs"
	elisp "elcdbg/lisp"
	"elcdbg/loader"
)

//go:embed bundle.el
var bundleSource string

const (
	oldestVersion = 28
	// An Emacs that is idle answers in milliseconds.
	patience = 5 * time.Second
)

// Server is a running Emacs.
type Server struct {
	// Name is as for emacsclient: a server's name or a socket's path, or "" for the usual one.
	Name string
	// Emacs is the user's choice of one, as for emacs.Find. Its emacsclient is used.
	Emacs string
	// Patience is how long the server may take to answer at all; by default, five seconds.
	Patience time.Duration
}

// Capture returns the server's state, and the path of its program.
func (s Server) Capture(ctx context.Context) (capture *loader.Capture, program string, err error) {
	if program, err = s.program(ctx); err != nil {
		return nil, "", err
	}
	dir, err := os.MkdirTemp("", "elcdbg-attach-")
	if err != nil {
		return nil, "", err
	}
	// It holds private text, so it must go however the program ends.
	remove := func() { _ = os.RemoveAll(dir) }
	defer cleanup.Add(remove)()
	defer remove()
	writer, err := bundle(ctx, program, dir)
	if err != nil {
		return nil, "", fmt.Errorf("cannot compile the code that writes a capture: %w", err)
	}
	file := filepath.Join(dir, "capture")
	// Emacs's server would let a quit end its filter with no answer.
	answer, err := s.eval(ctx, emacs.DefaultLimit, fmt.Sprintf("(condition-case nil (funcall %s %s t) (quit 'quit))", writer, fileName(file)))
	if err == nil && answer == "quit" {
		err = errors.New("the capture was stopped with C-g")
	}
	if err == nil {
		capture, err = loader.OpenCapture(file)
	}
	return capture, program, err
}

// fileName returns Lisp for a file's name that is all ASCII, whatever the name holds.
func fileName(name string) string {
	var escaped strings.Builder
	for _, b := range []byte(filepath.ToSlash(name)) {
		fmt.Fprintf(&escaped, `\%03o`, b)
	}
	return `"` + escaped.String() + `"`
}

// whoAreYou gives the major version and the program's path, in hexadecimal.
const whoAreYou = `(format "%d %s" emacs-major-version (mapconcat (lambda (c) (format "%02x" c))
	(encode-coding-string (expand-file-name invocation-name invocation-directory)
	                      (or file-name-coding-system default-file-name-coding-system 'utf-8) t) ""))`

func (s Server) program(ctx context.Context) (string, error) {
	answer, err := s.eval(ctx, cmp.Or(s.Patience, patience), whoAreYou)
	if err != nil {
		return "", err
	}
	digits, name, _ := strings.Cut(strings.Trim(answer, `"`), " ")
	version, _ := strconv.Atoi(digits)
	path, err := hex.DecodeString(name)
	if err != nil || version == 0 {
		return "", fmt.Errorf("%s does not answer as Emacs does: %.80q", s, answer)
	}
	if version < oldestVersion {
		return "", fmt.Errorf("%s is Emacs %d, and a capture needs Emacs %d or later", s, version, oldestVersion)
	}
	return string(path), nil
}

// String names the server for a message.
func (s Server) String() string {
	if s.Name == "" {
		return "the Emacs server"
	}
	return fmt.Sprintf("the Emacs server %q", s.Name)
}

// client returns the emacsclient beside the chosen Emacs, else the one on the PATH.
func (s Server) client() (string, error) {
	if chosen, _ := emacs.Find(s.Emacs); chosen != nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(chosen.Path), "emacsclient")); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath("emacsclient")
	if err != nil {
		return "", errors.New("--attach needs emacsclient, which is neither beside Emacs nor on the PATH")
	}
	return path, nil
}

// eval returns the printed value of an expression.
func (s Server) eval(ctx context.Context, limit time.Duration, expression string) (string, error) {
	client, err := s.client()
	if err != nil {
		return "", err
	}
	args := []string{"--eval", expression}
	if s.Name != "" && runtime.GOOS == "windows" {
		args = append(args, "--server-file="+s.Name)
	} else if s.Name != "" {
		args = append(args, "--socket-name="+s.Name)
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := exec.CommandContext(limited, client, args...)
	// With that variable, a missing server would start an editor.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "ALTERNATE_EDITOR=") })
	var complaint bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &complaint, time.Second
	answer, err := cmd.Output()
	_, failure, failed := strings.Cut(complaint.String(), "*ERROR*: ")
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case limited.Err() != nil:
		return "", fmt.Errorf("%s is busy: it did not answer within %v; type C-g in it, and try again", s, limit)
	case failed:
		return "", fmt.Errorf("%s failed: %.300s", s, strings.TrimSpace(failure))
	case err != nil:
		return "", fmt.Errorf("cannot reach %s; type M-x server-start in Emacs, or name another with --attach=SERVER", s)
	}
	return strings.TrimSpace(string(answer)), nil
}

// bundle returns an expression whose value writes a capture. The server's own
// program compiles it, once, in dir.
func bundle(ctx context.Context, program, dir string) (string, error) {
	info, err := os.Stat(program)
	if err != nil {
		return "", err
	}
	cache, noCache := cachedir.Path()
	cache = filepath.Join(cache, fmt.Sprintf("%.12x.writer", sha256.Sum256(fmt.Append(nil, program, info.ModTime(), bundleSource, elisp.Source))))
	if kept, err := os.ReadFile(cache); err == nil && noCache == nil {
		return string(kept), nil
	}
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "elcdbg.el"), []byte(elisp.Source), 0o600),
		os.WriteFile(filepath.Join(dir, "bundle.el"), []byte(bundleSource), 0o600),
	); err != nil {
		return "", err
	}
	out, err := (&emacs.Emacs{Path: program}).Batch(ctx, emacs.Job{Args: []string{"-l", "./bundle.el"}, Dir: dir})
	if err == nil && noCache == nil {
		_ = atomicfile.Write(cache, out.Stdout) // Without it, the next start is only slower.
	}
	return string(out.Stdout), err
}
