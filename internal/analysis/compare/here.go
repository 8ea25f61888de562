package compare

import (
	"context"
	"errors"

	"elcdbg/internal/base/emacs"
	"elcdbg/internal/source/snippet"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// recorder is the host of our own run. It keeps what is printed, as a batch Emacs's
// pipes would have it.
type recorder struct {
	m       *vm.Machine
	printed [2][]byte // by vm.Stream
	answers []string
	notice  func(string)
}

// Write keeps the output.
func (r *recorder) Write(stream vm.Stream, text []byte) {
	if len(r.printed[stream]) > emacs.MaxOutput {
		r.m.Abort(emacs.ErrFlood)
		return
	}
	r.printed[stream] = append(r.printed[stream], text...)
}

// Notice passes on what the machine did in Emacs's stead.
func (r *recorder) Notice(text string) { r.notice(text) }

// Ask prints the prompt where batch Emacs does.
func (r *recorder) Ask(prompt string) (answer string, ok bool) {
	r.Write(vm.Stdout, []byte(prompt))
	if ok = len(r.answers) > 0; ok {
		answer, r.answers = r.answers[0], r.answers[1:]
	}
	return answer, ok
}

// here loads the compiled file into our machine and evaluates the expression.
func (t *trial) here(ctx context.Context) (*outcome, error) {
	host := &recorder{answers: t.Run.Answers, notice: func(text string) {
		t.confined = true
		t.Notice(text)
	}}
	m, err := t.setup.Machine(host, nil)
	if err != nil {
		return nil, err
	}
	host.m = m
	t.watch(m)
	timed, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	defer context.AfterFunc(timed, m.Interrupt)()

	o, v := &outcome{Kind: value, Loading: true}, lisp.Nil
	m.SetLimit(t.LoadSteps)
	if err = t.setup.Prepare(m); err == nil {
		o.Loading, host.printed = false, [2][]byte{}
		v, err = t.evaluate(m)
		o.Output, o.Messages = after(host.printed[vm.Stdout], ""), after(host.printed[vm.Stderr], "")
	}
	if signal, ok := errors.AsType[*lisp.Signal](err); ok {
		o.Kind, v, err = signalled, signal.Condition(), nil
	}
	if err == nil {
		err = describe(m, v, o)
	}
	_, lacking := errors.AsType[*vm.UnsupportedError](err)
	_, invalid := errors.AsType[*vm.InvalidCodeError](err)
	signal, _ := errors.AsType[*lisp.Signal](err)
	switch exit, isExit := errors.AsType[*vm.ExitError](err); {
	case ctx.Err() != nil:
		return nil, errInterrupted
	case err == nil:
	case isExit:
		o.Kind, o.Text = exited, exitText(exit.Status)
	case errors.Is(err, vm.ErrInterrupted):
		o.Kind, o.Text = stopped, t.timeIsUp()
	case lacking:
		o.Kind, o.Text = unsupported, err.Error()
	case invalid:
		o.Kind, o.Text = crashed, err.Error()
	case signal != nil:
		o.Kind, o.Text = stopped, m.Prin1(signal.Condition())
	default:
		o.Kind, o.Text = stopped, err.Error()
	}
	return o, nil
}

func (t *trial) evaluate(m *vm.Machine) (lisp.Value, error) {
	m.SetLimit(t.Steps)
	return m.Run(func() (lisp.Value, error) {
		form, err := loader.ReadExpression(m.Heap, t.Expr)
		if err != nil {
			return lisp.Nil, err
		}
		return m.Eval(form, lisp.T)
	})
}

func describe(m *vm.Machine, v lisp.Value, o *outcome) error {
	m.SetLimit(0)
	description, err := m.Run(func() (lisp.Value, error) {
		function, err := loader.ReadExpression(m.Heap, snippet.Describe)
		if err == nil {
			function, err = m.Eval(function, lisp.T)
		}
		if err != nil {
			return lisp.Nil, err
		}
		return m.Call(function, v)
	})
	if err == nil {
		o.take(m.Heap, description)
	}
	return err
}
