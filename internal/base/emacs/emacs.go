// Package emacs finds the user's Emacs and runs it in batch mode.
package emacs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// None is the choice that asks for no Emacs.
const None = "none"

// DefaultLimit is how long a batch run may take unless its Job says otherwise.
const DefaultLimit = 2 * time.Minute

// ErrTimeout is wrapped by the error of a batch run that passed its time limit.
var ErrTimeout = errors.New("did not finish")

// MaxOutput is the most bytes that a batch run may print on either stream.
const MaxOutput = 32 << 20

// ErrFlood is wrapped by the error of a batch run that printed more than that.
var ErrFlood = fmt.Errorf("printed more than %d MB", MaxOutput>>20)

// Emacs is an installed Emacs.
type Emacs struct {
	// Path is the absolute name of the program.
	Path string
}

// Find returns the Emacs named by choice, else by $EMACS, else the one on the
// PATH. It returns nil if that name is None, or if nothing names an Emacs and
// the PATH has none.
func Find(choice string) (*Emacs, error) {
	origin := "--emacs"
	if choice == "" {
		choice, origin = os.Getenv("EMACS"), "$EMACS"
		// Shells inside older Emacsen set it to "t" or "25.3 (term:0.96)".
		if choice == "t" || strings.Contains(choice, " (term:") {
			choice = ""
		}
	}
	switch choice {
	case None:
		return nil, nil
	case "":
		found, _ := locate("emacs") // Having no Emacs is no error.
		return found, nil
	}
	found, err := locate(choice)
	if err != nil {
		return nil, fmt.Errorf("%s names %q, which cannot be run (%w); give the path of an Emacs, or %q",
			origin, choice, rootCause(err), None)
	}
	return found, nil
}

func locate(name string) (*Emacs, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, err
	}
	if path, err = filepath.Abs(path); err != nil {
		return nil, err
	}
	return &Emacs{Path: path}, nil
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

// EvalFile evaluates the one expression in a file, with no load around it. Give it to
// --eval, followed by the file's name.
const EvalFile = `(eval (with-temp-buffer
  (let ((coding-system-for-read 'utf-8-emacs-unix)) (insert-file-contents (pop command-line-args-left)))
  (read (current-buffer))) t)`

// Job is one run of "emacs -Q --batch".
type Job struct {
	Args  []string      // what follows -Q --batch
	Dir   string        // the working folder, if not ours
	Env   []string      // NAME=VALUE entries added to our environment
	Input string        // its standard input
	Limit time.Duration // DefaultLimit if zero
}

// Output is what a batch run printed.
type Output struct {
	Stdout, Stderr []byte
}

// sink keeps output up to MaxOutput, and then calls full.
type sink struct {
	text []byte
	full context.CancelCauseFunc
}

func (s *sink) Write(text []byte) (int, error) {
	if len(s.text) > MaxOutput {
		s.full(ErrFlood)
	} else {
		s.text = append(s.text, text...)
	}
	return len(text), nil
}

// Batch runs job. The output is valid even with an error, which wraps ErrTimeout,
// ErrFlood or an *exec.ExitError where those apply.
func (e *Emacs) Batch(ctx context.Context, job Job) (Output, error) {
	if job.Limit == 0 {
		job.Limit = DefaultLimit
	}
	ctx, cancel := context.WithTimeoutCause(ctx, job.Limit, fmt.Errorf("%w within %v", ErrTimeout, job.Limit))
	defer cancel()
	ctx, full := context.WithCancelCause(ctx)
	defer full(nil)

	stdout, stderr := sink{full: full}, sink{full: full}
	cmd := exec.CommandContext(ctx, e.Path, append([]string{"-Q", "--batch"}, job.Args...)...)
	cmd.Dir, cmd.SysProcAttr = job.Dir, diesWithUs()
	cmd.Env = append(cmd.Environ(), job.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(job.Input), &stdout, &stderr
	// A child of a wrapper script may hold the pipes open after the kill.
	cmd.WaitDelay = time.Second

	err := cmd.Run()
	out := Output{Stdout: stdout.text, Stderr: stderr.text}
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return out, fmt.Errorf("%s %w", e.Path, context.Cause(ctx))
	}
	return out, fmt.Errorf("%s failed: %w%s", e.Path, err, lastWords(out.Stderr))
}

// lastWords quotes the last line of stderr, where Emacs puts its error message.
func lastWords(stderr []byte) string {
	text := strings.TrimSpace(string(stderr))
	if text == "" {
		return ""
	}
	return fmt.Sprintf(": %.300q", text[strings.LastIndexByte(text, '\n')+1:])
}
