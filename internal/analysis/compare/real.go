package compare

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"elcdbg/internal/base/emacs"
	"elcdbg/internal/source/snippet"
	"elcdbg/vm/lisp"
)

//go:embed run.el
var runSource string

// mark parts what loading prints from what the expression does.
const mark = "<elcdbg: the file is loaded>"

// inEmacs loads a file, source or compiled, in real Emacs and evaluates the expression.
// What the interpreter is to do without is as in snippet.Plainly.
func (t *trial) inEmacs(ctx context.Context, file string, without ...string) (*outcome, error) {
	h := lisp.NewHeap(t.file.Version)
	script, answer := filepath.Join(t.dir, "job.el"), filepath.Join(t.dir, "answer.eld")
	if err := errors.Join(os.RemoveAll(answer), os.WriteFile(script, t.program(h, file, answer, without), 0o600)); err != nil {
		return nil, err
	}
	job := emacs.Job{Args: []string{"--eval", emacs.EvalFile, script}, Limit: t.Limit}
	for _, text := range t.Run.Answers {
		job.Input += text + "\n"
	}
	printed, failure := t.emacs.Batch(ctx, job)
	o := &outcome{Output: after(printed.Stdout, mark), Messages: after(printed.Stderr, mark+"\n")}
	o.Loading = !strings.Contains(string(printed.Stderr), mark)
	exit, _ := errors.AsType[*exec.ExitError](failure)
	text, _ := os.ReadFile(answer) // there is none if Emacs did not get that far
	description, unreadable := lisp.NewReader(h, text).Read()
	switch {
	case ctx.Err() != nil:
		return nil, errInterrupted
	case unreadable == nil:
		o.Kind, o.Loading = h.Princ(description.Car()), description.Nth(1).IsNil()
		o.take(h, description.Cdr().Cdr())
	case errors.Is(failure, emacs.ErrTimeout):
		o.Kind, o.Text = stopped, t.timeIsUp()
	case errors.Is(failure, emacs.ErrFlood):
		o.Kind, o.Text = stopped, emacs.ErrFlood.Error()
	case failure == nil:
		o.Kind, o.Text = exited, exitText(0)
	case exit == nil:
		return nil, failure
	case exit.Exited() && !deathRattle.MatchString(o.Messages):
		o.Kind, o.Text = exited, exitText(exit.ExitCode())
	default:
		o.Kind, o.Text = crashed, "Emacs died: "+exit.Error()
		o.Messages = deathRattle.ReplaceAllString(o.Messages, "")
	}
	return o, nil
}

// deathRattle is what Emacs prints as it crashes.
var deathRattle = regexp.MustCompile(`(?ms)^(Fatal error [0-9]+|Backtrace:\n\S*[(\[]).*`)

func exitText(status int) string { return fmt.Sprint("kill-emacs with status ", status&0xFF) }

func (t *trial) timeIsUp() string { return fmt.Sprint("did not finish within ", t.Limit) }

// program returns the call of run.el that does one run.
func (t *trial) program(h *lisp.Heap, file, answer string, without []string) []byte {
	list := func(names ...string) lisp.Value {
		var b lisp.ListBuilder
		for _, name := range names {
			b.Add(lisp.Str(name))
		}
		return b.List()
	}
	visit := lisp.Nil
	name, line := t.setup.Buffer()
	if name != "" {
		visit = lisp.Str(name)
	}
	args := lisp.List(
		lisp.Str(answer), list(append([]string{t.home}, t.folders...)...), list(t.Run.Autoloads()...), list(t.libraries...),
		lisp.Str(file), visit, lisp.Int(line), lisp.Str(t.Expr), lisp.Str(mark), list(without...))
	return fmt.Appendf(nil, "(apply %s %s %s %s '%s)", runSource, snippet.Describe, snippet.Furnish, snippet.Plainly, h.Prin1(args))
}
