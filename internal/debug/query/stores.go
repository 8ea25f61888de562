package query

import (
	"slices"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A Locator finds a place in the paused machine. It is asked again after each replay, which
// makes the objects anew. With the key Unbound, it stands for the object's own making.
type Locator func(p *inspect.Program) (object, key lisp.Value, ok bool)

// OfElement finds the instruction that stored what a place holds, or else made the object
// with that in it. It returns nil if that was before this phase.
func OfElement(h *history.History, locate Locator) (origin *Origin, err error) {
	now := h.Here().Moment
	object, key, ok := locate(h.Program())
	if !ok {
		return nil, nil
	}
	wantsBirth := key == lisp.Unbound
	if wantsBirth {
		key = inspect.CarKey
	}
	v, _ := inspect.ValueAt(h.Program().M, object, key)
	// Looking for a value as it is now keeps the log short, but it may have changed since.
	for _, s := range []sought{{glance(v, 2), 2}, {glance(v, 1), 1}, {}} {
		if s.depth == 1 && !inspect.IsMutable(v) || s.depth == 0 && !wantsBirth {
			continue
		}
		predates := false
		err = walkBack(h, now, func(r *recorder) history.Goal {
			return (&storeWatcher{r: r, sought: s, kind: object.Kind(), key: key, wantsBirth: wantsBirth}).goal()
		}, func(r *recorder) bool {
			again, place, _ := locate(h.Program())
			origin, predates = lastStore(h.Program().M, r.log, again, place), again == object
			return origin != nil
		})
		if err != nil || origin != nil || wantsBirth && predates {
			break
		}
	}
	return origin, err
}

func lastStore(m *vm.Machine, log []change, object, key lisp.Value) *Origin {
	v, _ := inspect.ValueAt(m, object, key)
	for _, c := range slices.Backward(log) {
		switch {
		case c.Object != object:
		case key == lisp.Unbound:
			if c.born {
				return &Origin{Site: c.site}
			}
		case c.New == v && (c.Key == lisp.Unbound || inspect.SameKey(m.Heap, object, c.Key, key)):
			lead, found := leadTo(v, c.operands)
			if !found || c.operand >= 0 {
				lead = Lead{Operand: c.operand, Index: -1}
			}
			lead.Sign = inspect.SignOf(v)
			return &Origin{Site: c.site, Lead: &lead}
		}
	}
	return nil
}

// sought is a value as far as some levels of it tell. With none, any value is sought.
type sought struct {
	signs [3]inspect.Sign
	depth int
}

func glance(v lisp.Value, depth int) (signs [3]inspect.Sign) {
	if depth > 0 {
		signs[0] = inspect.SignOf(v)
	}
	if slots := v.Slots(); depth > 1 && len(slots) > 0 {
		signs[1], signs[2] = inspect.SignOf(slots[len(slots)/2]), inspect.SignOf(slots[len(slots)-1])
	} else if depth > 1 && v.IsCons() {
		signs[1], signs[2] = inspect.SignOf(v.Car()), inspect.SignOf(v.Cdr())
	}
	return signs
}

func (s *sought) fits(v lisp.Value) bool {
	return s.depth == 0 || v.Kind() == s.signs[0].Kind && glance(v, s.depth) == s.signs
}

// A storeWatcher logs what may have put a value under a key of some kind of object.
type storeWatcher struct {
	r *recorder
	sought
	kind       lisp.Kind
	key        lisp.Value
	wantsBirth bool

	makers  map[lisp.Value]maker
	results map[lisp.Value]history.Site // that callbacks have given to mapcar
}

// A maker says how a primitive's result is new.
type maker int

const (
	makesNothing maker = iota
	makesAll
	makesProperty // it adds to a property list, or changes one
	makesMapping
)

var makers = func() map[string]maker {
	makers := map[string]maker{"put": makesProperty, "plist-put": makesProperty, "mapcar": makesMapping}
	for _, name := range []string{
		"cons", "list", "make-list", "append", "copy-sequence", "copy-alist", "reverse", "take", "vector", "make-vector", "vconcat",
		"record", "make-record", "make-closure", "make-byte-code", "make-hash-table", "copy-hash-table",
		"concat", "substring", "format", "make-string", "string", "buffer-substring", "buffer-substring-no-properties",
	} {
		makers[name] = makesAll
	}
	return makers
}()

func (w *storeWatcher) goal() history.Goal {
	w.makers, w.results = map[lisp.Value]maker{}, map[lisp.Value]history.Site{}
	g := history.NewSurvey(nil)
	g.Probe = &vm.Probe{Called: w.called, Left: w.left}
	if w.kind == lisp.KindCons || w.kind == lisp.KindString {
		g.Probe.Made = w.made
	}
	if !w.wantsBirth {
		g.Changing = func(c *lisp.Change) {
			if c.Object.Kind() == w.kind && (c.Key == w.key || w.kind == lisp.KindHashTable) && w.fits(c.New) {
				w.r.add(*c)
			}
		}
	}
	return g
}

func (w *storeWatcher) made(op bytecode.Op, v lisp.Value) {
	switch {
	case op == bytecode.Cons:
		if c := w.birth(v, nil); c != nil {
			c.operand = w.key.Int()
		}
	case v.Kind() == w.kind && makers[op.Function()] == makesAll:
		for i := 0; v.IsTrue(); i, v = i+1, v.Cdr() {
			if c := w.birth(v, nil); c != nil && w.key == inspect.CarKey {
				c.operand = i
			}
		}
	}
}

// birth logs that an object has been made, if it fits.
func (w *storeWatcher) birth(object lisp.Value, operands func() []lisp.Value) *change {
	if object.Kind() != w.kind {
		return nil
	}
	v, _ := inspect.ValueAt(w.r.h.Program().M, object, w.key)
	if !w.fits(v) {
		return nil
	}
	c := w.r.add(lisp.Change{Object: object, Key: w.key, New: v})
	if c != nil {
		if c.born = true; operands != nil {
			c.operands = operands()
		}
	}
	return c
}

// births logs a new object or list, short of a tail that it shares with an argument.
func (w *storeWatcher) births(v lisp.Value, f vm.Frame, then func(*change)) {
	var kept []lisp.Value
	operands := func() []lisp.Value {
		if kept == nil {
			kept = append([]lisp.Value{f.Callee}, f.Args...)
		}
		return kept
	}
	if v.Is(lisp.KindFunc) && w.kind == lisp.KindVector {
		v = v.Slots()[lisp.FuncConstants]
	}
	var cycle lisp.Cycle
	for ; v.IsTrue() && (len(f.Args) == 0 || v != f.Args[len(f.Args)-1]) && !(v.IsCons() && cycle.Meets(v)); v = v.Cdr() {
		if c := w.birth(v, operands); c != nil && then != nil {
			then(c)
		}
	}
}

// called sees to the list of a function's &rest arguments.
func (w *storeWatcher) called(_ lisp.Value, code *vm.Code, args []lisp.Value) {
	if code == nil || w.kind != lisp.KindCons || len(args) == 0 || code.Depths()[0] == 0 {
		return
	}
	m := w.r.h.Program().M
	f := m.Frame(m.Depth() - 1)
	const restBit = 128
	if f.Func.Slots()[lisp.FuncArgs].Int()&restBit != 0 {
		w.births(f.Stack[len(f.Stack)-1], f, func(c *change) {
			// The caller's instruction has other operands if it went through apply.
			if c.site = w.r.h.SiteBelow(m.Depth() - 1); c.site.Depth != m.Depth()-1 {
				c.operands = nil
			}
		})
	}
}

func (w *storeWatcher) makerOf(callee lisp.Value) maker {
	kind, known := w.makers[callee]
	if !known {
		if def, _ := w.r.h.Program().M.Indirect(callee); def.Subr() != nil {
			kind = makers[def.Subr().Name]
		}
		w.makers[callee] = kind
	}
	return kind
}

func (w *storeWatcher) left(v lisp.Value, unwinding bool) {
	m := w.r.h.Program().M
	top := m.Depth() - 1
	if unwinding {
		return
	}
	if w.kind == lisp.KindCons && !w.wantsBirth && top > 0 && w.fits(v) {
		if below := m.Frame(top - 1); below.Kind == vm.PrimitiveFrame && w.makerOf(below.Callee) == makesMapping {
			w.results[v] = w.r.h.Site()
		}
	}
	f := m.Frame(top)
	if f.Kind != vm.PrimitiveFrame {
		return
	}
	switch w.makerOf(f.Callee) {
	case makesAll:
		w.births(v, f, nil)
	case makesMapping:
		w.births(v, f, func(c *change) {
			if site, ok := w.results[c.New]; ok && w.key == inspect.CarKey {
				c.site, c.operands = site, nil
			}
		})
		clear(w.results)
	case makesProperty:
		if s := m.AsSymbol(f.Args[0]); s != nil && f.Args[0].IsTrue() {
			v = m.Cell(s, lisp.PlistCell)
		}
		if !w.wantsBirth {
			w.birth(m.PlistMember(v, f.Args[1]).Cdr(), nil)
		}
	}
}
