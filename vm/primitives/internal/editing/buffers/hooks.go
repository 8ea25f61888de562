package buffers

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

var hookPrimitives = []vm.Primitive{
	vm.Def("barf-if-buffer-read-only", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[0].IsNil() {
			return lisp.Nil, checkWritable(m, m.Buffer().Point())
		}
		pos, err := lisp.CheckFixnum(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return lisp.Nil, checkWritable(m, pos)
	}),
	vm.Def("combine-after-change-execute", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, flushCombined(m)
	}),
}

var (
	symInhibitHooks   = lisp.Known("inhibit-modification-hooks")
	symFirstChange    = lisp.Known("first-change-hook")
	symBeforeChange   = lisp.Known("before-change-functions")
	symAfterChange    = lisp.Known("after-change-functions")
	symCombineCalls   = lisp.Known("combine-after-change-calls")
	symFlushCache     = lisp.Known("syntax-ppss-flush-cache")
	symUndoableChange = lisp.Known("undo-auto--undoable-change")
	symDeactivateMark = lisp.Known("deactivate-mark")
)

// An overlayHook is a list of functions that an overlay has for a change.
type overlayHook struct {
	overlay   *text.Overlay
	functions lisp.Value
}

// A combinedChange sums up the changes whose hooks have been put off.
type combinedChange struct {
	buffer *text.Buffer
	// The text before from and the last tail characters are as they were.
	from, tail, growth int
}

// beforeChange checks that the text between two positions may change, and runs the
// hooks for that. As they may edit, it returns where the text now starts.
func beforeChange(m *vm.Machine, from, to int) (int, error) {
	err := checkWritable(m, from)
	if err == nil && keepsUndo(m) {
		err = CallIfDefined(m, symUndoableChange)
	}
	var textHooks []lisp.Value
	b := m.Buffer()
	if err == nil && b.HasProperties() {
		var insertHooks [2]lisp.Value
		if from == to {
			insertHooks, err = guardInsertion(m, from)
		} else {
			textHooks, err = guardText(m, from, to)
		}
		if s := states.Of(m); s.insertHooks != insertHooks {
			lisp.Store(m.Heap, &s.insertHooks, insertHooks)
		}
	}
	if err != nil || m.Value(symInhibitHooks).IsTrue() {
		return from, err
	}
	if !b.Modified() {
		if err := onVisitedFile(m, b, "lock-file"); err != nil {
			return from, err
		}
	}
	if textHooks != nil || b.HasOverlays() || m.Value(symBeforeChange).IsTrue() || !b.Modified() && m.Value(symFirstChange).IsTrue() {
		from, err = runBeforeHooks(m, from, to, textHooks)
	}
	if err == nil && m.Value(symDeactivateMark) != lisp.T {
		err = m.Set(symDeactivateMark, lisp.T)
	}
	return from, err
}

func runBeforeHooks(m *vm.Machine, from, to int, textHooks []lisp.Value) (int, error) {
	b := m.Buffer()
	start, end := b.MarkerAt(m.Heap, from, false), b.MarkerAt(m.Heap, to, false)
	_, err := m.With(func() (_ lisp.Value, err error) {
		for _, functions := range textHooks {
			if err = callEach(m, functions, lisp.Int(from), lisp.Int(to)); err != nil {
				return lisp.Nil, err
			}
		}
		if !b.Modified() {
			err = m.RunHooks(symFirstChange)
		}
		if err == nil {
			err = runChangeFunctions(m, symBeforeChange, lisp.Int(start.Position()), lisp.Int(end.Position()))
		}
		if err == nil && m.Buffer().HasOverlays() {
			from, to := start.Position(), end.Position()
			lisp.Store(m.Heap, &states.Of(m).overlayHooks, findOverlayHooks(m, from, to))
			err = runOverlayHooks(m, lisp.Nil, lisp.Int(from), lisp.Int(to))
		}
		return lisp.Nil, err
	}, symInhibitHooks, lisp.T)
	start.Detach(m.Heap)
	end.Detach(m.Heap)
	return start.Position(), err
}

func callEach(m *vm.Machine, functions lisp.Value, args ...lisp.Value) error {
	for f := range functions.Items {
		if _, err := m.Call(f, args...); err != nil {
			return err
		}
	}
	return nil
}

// runChangeFunctions runs a hook, and empties it if it fails, so that editing can go on.
func runChangeFunctions(m *vm.Machine, hook lisp.Value, args ...lisp.Value) error {
	if m.Value(hook).IsNil() {
		return nil
	}
	mark, failed := m.Mark(), true
	m.Defer(func() error {
		if failed {
			return m.Set(hook, lisp.Nil)
		}
		return nil
	})
	err := m.RunHooks(hook, args...)
	failed = err != nil
	_, err = m.Unwind(mark, lisp.Nil, err)
	return err
}

func findOverlayHooks(m *vm.Machine, from, to int) (hooks []overlayHook) {
	for _, o := range m.Buffer().OverlaysTouching(from, to) {
		add := func(applies bool, property lisp.Value) {
			if functions := OverlayProperty(m, o, property); applies && functions.IsTrue() {
				hooks = append(hooks, overlayHook{o, functions})
			}
		}
		add(from == to && from == o.Start(), symInsertInFront)
		add(from == to && from == o.End(), symInsertBehind)
		add(to > o.Start() && from < o.End(), symModification)
	}
	return hooks
}

func runOverlayHooks(m *vm.Machine, args ...lisp.Value) error {
	for _, hook := range states.Of(m).overlayHooks {
		if hook.overlay.Buffer() != m.Buffer() {
			continue
		}
		if err := callEach(m, hook.functions, append([]lisp.Value{hook.overlay.Value()}, args...)...); err != nil {
			return err
		}
	}
	return nil
}

// afterChange runs the hooks for a change at pos, given the old and the new length.
func afterChange(m *vm.Machine, pos, removed, added int) error {
	if m.Value(symInhibitHooks).IsTrue() {
		return nil
	}
	if m.Value(symCombineCalls).IsTrue() && mayCombine(m) {
		return combine(m, pos, removed, added)
	}
	s := states.Of(m)
	insertHooks := s.insertHooks
	if s.combined.buffer != nil {
		if err := flushCombined(m); err != nil {
			return err
		}
	}
	if removed > 0 || !m.Buffer().HasProperties() {
		insertHooks = [2]lisp.Value{}
	}
	if m.Value(symAfterChange).IsNil() && !m.Buffer().HasOverlays() && insertHooks == [2]lisp.Value{} {
		return nil
	}
	return runAfterHooks(m, lisp.Int(pos), lisp.Int(pos+added), lisp.Int(removed), insertHooks)
}

func runAfterHooks(m *vm.Machine, from, to, removed lisp.Value, insertHooks [2]lisp.Value) error {
	_, err := m.With(func() (lisp.Value, error) {
		err := runChangeFunctions(m, symAfterChange, from, to, removed)
		if err == nil {
			err = runOverlayHooks(m, lisp.T, from, to, removed)
		}
		if err == nil {
			err = callEach(m, insertHooks[0], from, to)
		}
		if err == nil && insertHooks[1] != insertHooks[0] {
			err = callEach(m, insertHooks[1], from, to)
		}
		return lisp.Nil, err
	}, symInhibitHooks, lisp.T)
	return err
}

// mayCombine reports whether nothing hears of changes beforehand but the syntax cache.
func mayCombine(m *vm.Machine) bool {
	hook := m.Value(symBeforeChange)
	onlyCache := hook.Car() == lisp.T && hook.Nth(1) == symFlushCache && hook.Cdr().Cdr().IsNil() &&
		m.ValueIn(m.Symbol(symBeforeChange), nil).IsNil()
	return (hook.IsNil() || onlyCache) && !m.Buffer().HasOverlays()
}

func combine(m *vm.Machine, pos, removed, added int) error {
	s, b := states.Of(m), m.Buffer()
	change := combinedChange{b, pos, b.End() - (pos - 1 + added), added - removed}
	if sum := s.combined; sum.buffer == b {
		change = combinedChange{b, min(sum.from, change.from), min(sum.tail, change.tail), sum.growth + change.growth}
	} else if err := flushCombined(m); err != nil {
		return err
	}
	lisp.Store(m.Heap, &s.combined, change)
	return nil
}

func flushCombined(m *vm.Machine) error {
	s := states.Of(m)
	sum := s.combined
	lisp.Store(m.Heap, &s.combined, combinedChange{})
	if sum.buffer == nil || !sum.buffer.Live() {
		return nil
	}
	return In(m, sum.buffer, func() error {
		size := sum.buffer.End() - 1
		from := min(sum.from, size+1)
		added := size + 1 - min(sum.tail, size) - from
		_, err := m.With(func() (lisp.Value, error) {
			return lisp.Nil, afterChange(m, from, added-sum.growth, added)
		}, symCombineCalls, lisp.Nil)
		return err
	})
}
