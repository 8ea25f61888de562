package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"elcdbg/internal/base/cleanup"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/compile"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// leastLoadSteps keeps a small --max-steps, which is meant for the expressions,
// from stopping the libraries that FILE requires.
const leastLoadSteps = 50_000_000

// Steps returns the limit for each expression, in the form that SetLimit takes.
func (f *Flags) Steps() int64 { return int64(min(f.MaxSteps, 1<<62)) }

// LoadSteps returns the limit for loading, in the form that SetLimit takes.
func (f *Flags) LoadSteps() int64 {
	if f.MaxSteps == 0 {
		return 0
	}
	return max(f.Steps(), leastLoadSteps)
}

// StatusOf returns the exit status for what Machine.Run returned.
func StatusOf(err error) Status {
	if exit, ok := errors.AsType[*vm.ExitError](err); err == nil || ok && exit.Status == 0 {
		return OK
	}
	if _, ok := errors.AsType[*vm.UnsupportedError](err); ok {
		return Unsupported
	}
	return Failed
}

// Describe returns an error of Machine.Run as text: a Lisp error as it prints.
func Describe(m *vm.Machine, err error) string {
	if signal, ok := errors.AsType[*lisp.Signal](err); ok {
		return m.Prin1(signal.Condition())
	}
	return err.Error()
}

// Run is the work of "elcdbg run": it evaluates expressions and prints their values.
type Run struct {
	Flags       *Flags
	Expressions []string
	JSON        bool

	console *Console
	m       *vm.Machine
	record  *recorder
	// typed says that the expression stands for --keys, and so has no value to print.
	typed bool
	// callers names the functions that were running at the last failure.
	callers []string
}

// Do loads the FILE among args, if any, and evaluates the expressions.
func (r *Run) Do(cmd *cobra.Command, args []string) error {
	if len(args) == 0 && len(r.Expressions)+len(r.Flags.Libraries) == 0 && r.Flags.Keys == "" {
		return errors.New("nothing to run; give a FILE or -e EXPR")
	}
	if r.typed = r.Flags.Record != "" && r.Flags.Keys != "" && len(r.Expressions) == 0; r.typed {
		r.Expressions, r.Flags.Keys = []string{loader.KeysExpression(r.Flags.Keys)}, ""
	}
	setup, err := r.Flags.Open(cmd, args)
	if err != nil {
		return err
	}
	var log *vm.Log
	if r.record, err = r.Flags.newRecorder(setup); err != nil {
		return err
	} else if r.record != nil {
		log = r.record.log
	}
	r.console = NewConsole(cmd)
	if r.m, err = setup.Machine(r.console, log); err != nil {
		return err
	}
	// A mistyped expression is refused before anything has run. It is read
	// again in its turn, when what came before has interned its symbols.
	for _, text := range r.Expressions {
		if _, err := loader.ReadExpression(lisp.NewHeap(r.m.Version), text); err != nil {
			return err
		}
	}
	r.noteInvalidCode(setup.File())
	defer InterruptOnSignal(r.m)()
	r.m.SetHook(r.noteFailure)
	status := r.all(setup)
	if err := errors.Join(r.console.Flush(), r.record.save(cmd, r.Flags.Record)); err != nil {
		return err
	}
	return status.Err()
}

// InterruptOnSignal has Ctrl-C interrupt m, until stop is called. A second Ctrl-C
// ends the process.
func InterruptOnSignal(m interface{ Interrupt() }) (stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	go func() {
		if _, ok := <-signals; ok {
			m.Interrupt()
		}
		if _, ok := <-signals; ok {
			const byInterrupt = 130
			cleanup.Run()
			os.Exit(byInterrupt)
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
	}
}

// Interruptible returns the command's context, which Ctrl-C now ends, until stop is
// called. A second Ctrl-C ends the process.
func Interruptible(cmd *cobra.Command) (ctx context.Context, stop func()) {
	ctx, stop = signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	cmd.SetContext(ctx)
	return ctx, stop
}

func (r *Run) all(setup *loader.Setup) (status Status) {
	if r.JSON {
		r.console.captured = newCapture()
	}
	r.m.SetLimit(r.Flags.LoadSteps())
	err := setup.Prepare(r.m)
	if r.record.note(r.m, "", err); err != nil {
		r.complain("while loading: ", err)
		if r.JSON {
			for range r.Expressions {
				r.printJSON(lisp.Nil, err)
			}
		}
		return max(StatusOf(err), r.blameDamage(setup.File(), err))
	}
	for _, text := range r.Expressions {
		v, err := r.evaluate(text)
		r.record.note(r.m, text, err)
		switch status = max(status, StatusOf(err)); {
		case r.typed && err == nil:
		case r.JSON:
			r.printJSON(v, err)
		case err != nil:
			r.complain("", err)
		default:
			r.console.Write(vm.Stdout, []byte(r.m.Prin1(v)+"\n"))
		}
		if err != nil && (!r.JSON || isExit(err) || errors.Is(err, vm.ErrInterrupted)) {
			break
		}
	}
	return status
}

// noteInvalidCode names the code that fails verification, which the run may not
// reach, or may hide by catching the error.
func (r *Run) noteInvalidCode(file *loader.File) {
	if file == nil {
		return
	}
	for _, f := range file.Scan().Functions {
		if _, _, fault := f.Verify(file.Version); fault != nil {
			hint := ""
			if compile.IsSource(file.Name) {
				hint = "; the compiler is at fault, and 'elcdbg stages' shows its work"
			}
			r.console.Notice(fmt.Sprintf("%s: %s fails verification: %v%s", file.Name, f.Name, fault, hint))
		}
	}
}

// blameDamage tells of any damage to the file, which would explain why it failed to load.
func (r *Run) blameDamage(file *loader.File, failure error) (status Status) {
	if _, ok := errors.AsType[*lisp.Signal](failure); !ok || file == nil {
		return OK
	}
	for _, damage := range file.Scan().Damage {
		r.console.Notice(fmt.Sprintf("%s: %v", file.Name, damage))
		status = BadInput
	}
	return status
}

func isExit(err error) bool {
	_, ok := errors.AsType[*vm.ExitError](err)
	return ok
}

func (r *Run) evaluate(text string) (lisp.Value, error) {
	r.m.SetLimit(r.Flags.Steps())
	return r.m.Run(func() (lisp.Value, error) {
		form, err := loader.ReadExpression(r.m.Heap, text)
		if err != nil {
			return lisp.Nil, err
		}
		return r.m.Eval(form, lisp.T)
	})
}

// noteFailure is the machine's hook. It sees a failure before the frames unwind.
func (r *Run) noteFailure(e *vm.Event) error {
	const most = 8
	r.callers = nil
	for i := r.m.Depth() - 1; i >= 0 && len(r.callers) < most; i-- {
		if frame := r.m.Frame(i); frame.Kind != vm.FormFrame && frame.Kind != vm.CallFrame && frame.Callee.IsSymbol() {
			r.callers = append(r.callers, frame.Callee.Name())
		}
	}
	return e.Err
}

func (r *Run) complain(when string, err error) {
	if StatusOf(err) == OK {
		return
	}
	r.console.Notice(when + Describe(r.m, err))
	if len(r.callers) > 0 {
		r.console.Write(vm.Stderr, fmt.Appendln(nil, "  in", safetext.Line(strings.Join(r.callers, " < "))))
	}
}

// result is a line of --json.
type result struct {
	Value       *string `json:"value,omitempty"`
	Error       string  `json:"error,omitempty"`
	Unsupported string  `json:"unsupported,omitempty"`
	Detail      string  `json:"detail,omitempty"`
	Exit        *int    `json:"exit,omitempty"`
	Output      string  `json:"output"`
	Dropped     int64   `json:"output_dropped,omitempty"`
}

func (r *Run) printJSON(v lisp.Value, err error) {
	line := result{Output: safetext.WithOctalBytes(r.console.captured.text), Dropped: r.console.captured.dropped}
	r.console.captured = newCapture()
	if lacking, ok := errors.AsType[*vm.UnsupportedError](err); ok {
		line.Unsupported, line.Detail = lacking.Name, lacking.Detail
	} else if exit, ok := errors.AsType[*vm.ExitError](err); ok {
		line.Exit = &exit.Status
	} else if err != nil {
		line.Error = Describe(r.m, err)
	} else {
		line.Value = new(r.m.Prin1(v))
	}
	_ = safetext.JSON(r.console.out).Encode(line) // The last Flush reports a failure.
	_ = r.console.Flush()
}
