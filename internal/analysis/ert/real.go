package ert

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"elcdbg/internal/base/emacs"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

//go:embed real.el
var realSource string

// InEmacs runs the same tests in real Emacs, unconfined, and fills in their InEmacs. If
// one ends Emacs, or takes longer than limit, another Emacs goes on with the rest.
func (s *Suite) InEmacs(ctx context.Context, setup *loader.Setup, tests []Test, limit time.Duration) error {
	dir, err := os.MkdirTemp("", "elcdbg-test-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for len(tests) > 0 {
		answers, failure := s.once(ctx, setup, dir, tests, limit)
		if ctx.Err() != nil {
			return vm.ErrInterrupted
		} else if len(answers) == 0 {
			return &LoadError{s.File, fmt.Errorf("in real Emacs: %w", failure)}
		}
		for _, answer := range answers[1:min(len(answers), len(tests)+1)] {
			tests[0].InEmacs, tests = new(outcomeOf(answer)), tests[1:]
		}
		if len(tests) > 0 {
			tests[0].InEmacs, tests = &Outcome{Result: Stopped, Detail: failure.Error()}, tests[1:]
		}
	}
	return nil
}

// once returns the lines that one Emacs wrote, and why it wrote no more.
func (s *Suite) once(ctx context.Context, setup *loader.Setup, dir string, tests []Test, limit time.Duration) (answers []lisp.Value, failure error) {
	h, script, file := lisp.NewHeap(30), filepath.Join(dir, "job.el"), filepath.Join(dir, "answers")
	list := func(items []string) lisp.Value {
		var b lisp.ListBuilder
		for _, item := range items {
			b.Add(lisp.Str(item))
		}
		return b.List()
	}
	var names []string
	for _, t := range tests {
		names = append(names, t.Name)
	}
	options := setup.Options()
	folders, err := options.Folders()
	args := lisp.List(lisp.Str(file), list(folders), list(options.Autoloads()), list(options.Libraries), lisp.Str(s.Path()), list(names))
	program := fmt.Appendf(nil, "(apply %s '%s '%s)", realSource, driverSource, h.Prin1(args))
	if err := errors.Join(err, os.WriteFile(file, nil, 0o600), os.WriteFile(script, program, 0o600)); err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go watch(ctx, file, limit, func() { stop(fmt.Errorf("did not finish it within %v", limit)) })
	job := emacs.Job{Args: []string{"--eval", emacs.EvalFile, script}, Limit: limit * time.Duration(len(tests)+1)}
	if len(options.Answers) > 0 {
		job.Input = strings.Join(options.Answers, "\n") + "\n"
	}
	if _, failure = (&emacs.Emacs{Path: setup.Emacs()}).Batch(ctx, job); failure == nil {
		failure = errors.New("kill-emacs with status 0")
	}
	text, _ := os.ReadFile(file) // It was made above.
	for line := range bytes.Lines(text) {
		if answer, err := lisp.NewReader(h, line).Read(); err == nil {
			answers = append(answers, answer)
		}
	}
	return answers, failure
}

// watch calls late once a file has not changed for limit.
func watch(ctx context.Context, file string, limit time.Duration, late func()) {
	ticks := time.NewTicker(max(limit/20, time.Millisecond))
	defer ticks.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks.C:
			if info, err := os.Stat(file); err != nil || time.Since(info.ModTime()) > limit {
				late()
			}
		}
	}
}
