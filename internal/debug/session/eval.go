package session

import (
	"errors"
	"fmt"
	"slices"

	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// with gives use the value that ref names.
func (s *Session) with(ref view.Ref, use func(lisp.Value) error) error {
	s.h.Calm()
	return s.withIn(s.selected, ref, use)
}

// withIn is with for the frame at an index, which may be -1.
func (s *Session) withIn(frame int, ref view.Ref, use func(lisp.Value) error) error {
	var values []lisp.Value
	f := vm.Frame{Kind: vm.FormFrame}
	if frame >= 0 {
		f = s.machine().Frame(frame)
	}
	switch ref.Area {
	case view.InExpr:
		return s.program().EvalIn(frame, ref.Text, use)
	case view.InResult:
		if p := s.h.Here(); p.Halts() {
			if v, failed := p.Condition(); failed || p.Err == nil {
				values = []lisp.Value{v}
			}
		}
	case view.InStack:
		values = inspect.StackOf(f)
	case view.InLocal:
		for _, l := range s.program().Locals(f) {
			values = append(values, l.Value)
		}
	case view.InBinding:
		for _, b := range s.program().Bindings() {
			values = append(values, b.Current)
		}
	case view.InConstant:
		if code, ok := s.program().AnyCodeNamed(ref.Text); ok && ref.Text != "" {
			values = code.Constants
		} else if f.Kind == vm.CodeFrame {
			values = inspect.ConstantsOf(f)
		}
	}
	if ref.Index < 0 || ref.Index >= len(values) || values[ref.Index] == lisp.Unbound {
		return errors.New("there is no value here")
	}
	return use(values[ref.Index])
}

// Whole prints all of a value, on one line.
func (s *Session) Whole(ref view.Ref) (text string, err error) {
	text, _, err = s.WholeUpTo(ref, 0)
	return text, err
}

// WholeUpTo is Whole for one who cannot wait: it cuts a value that has more than so many bytes.
func (s *Session) WholeUpTo(ref view.Ref, limit int) (text string, cut bool, err error) {
	err = s.with(ref, func(v lisp.Value) (err error) {
		text, cut, err = s.machine().InspectUpTo(s.viewer().PartAt(v, ref.Path), limit, func() error {
			if s.h.Interrupted() {
				return vm.ErrInterrupted
			}
			return nil
		})
		return err
	})
	return text, cut, err
}

// Tree returns the rows of a value; see view.Viewer.Tree.
func (s *Session) Tree(ref view.Ref, open func(view.Node) bool) (nodes []view.Node, err error) {
	err = s.with(ref, func(v lisp.Value) error {
		nodes = s.viewer().Tree(v, open)
		return nil
	})
	return nodes, err
}

// Display has an expression evaluated at each stop.
func (s *Session) Display(expr string) (view.Display, error) {
	if err := inspect.CheckSyntax(expr); err != nil {
		return view.Display{}, err
	}
	s.lastDisplay++
	d := s.evalDisplay(view.Display{ID: s.lastDisplay, Expr: expr})
	d.Changed = false
	s.displays = append(s.displays, d)
	return d, nil
}

func (s *Session) evalDisplay(old view.Display) view.Display {
	d := view.Display{ID: old.ID, Expr: old.Expr}
	err := s.with(view.Ref{Area: view.InExpr, Text: d.Expr}, func(v lisp.Value) error {
		d.Value = s.machine().Preview(v, inspect.LongPreview)
		return nil
	})
	if err != nil {
		d.Value, d.Failed = err.Error(), true
	}
	d.Changed = d.Value != old.Value
	return d
}

func (s *Session) updateDisplays() {
	for i, d := range s.displays {
		s.displays[i] = s.evalDisplay(d)
	}
}

// Undisplay removes a displayed expression.
func (s *Session) Undisplay(id int) error {
	i := slices.IndexFunc(s.displays, func(d view.Display) bool { return d.ID == id })
	if i < 0 {
		return fmt.Errorf("there is no display %d", id)
	}
	s.displays = slices.Delete(s.displays, i, i+1)
	return nil
}
