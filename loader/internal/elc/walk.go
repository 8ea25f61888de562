package elc

import (
	"slices"
	"strings"

	"elcdbg/disasm"
	"elcdbg/vm/lisp"
)

// walker finds the code objects in one top-level form.
type walker struct {
	*Index
	offset int
	claims map[lisp.Value]claim
	seen   map[lisp.Value]bool
	path   []lisp.Value // from the form down to the object being walked
}

// place is where the walk is.
type place struct {
	owner  string // what anonymous code here is named after
	role   string // what a byte-code form here is for, if that is known
	parent *Function
	// deferred says that this is inside a function, so runs later if at all.
	deferred bool
}

const (
	topLevelName = "top-level"
	// shortCycle is how far up the path the walk looks for where it is going.
	shortCycle = 4
	// deepForm is a depth that suggests a cycle.
	deepForm = 256
	// longestOwner keeps a huge name from being copied into each of its lambdas'.
	longestOwner = 200
)

func (w *walker) topLevel(form lisp.Value) {
	at := place{owner: topLevelName}
	if subject := subjectOf(form); subject != "" {
		at.owner = subject
	}
	if form.Car() == symDefvar || form.Car() == symDefconst {
		at.role = "value"
	}
	w.walk(form, at)
}

// first reports whether the walk meets v for the first time.
func (w *walker) first(v lisp.Value) bool {
	if w.seen[v] {
		return false
	}
	if w.seen == nil {
		w.seen = map[lisp.Value]bool{}
	}
	w.seen[v] = true
	return true
}

// again reports whether the walk may skip a cons or vector as one that it has
// met. Noting each is slow, so that starts only when there is sign of a cycle or
// of much sharing: a tree has fewer parts than its text has bytes.
func (w *walker) again(v lisp.Value) bool {
	if w.parts++; len(w.path) > deepForm {
		w.parts = max(w.parts, len(w.text))
	}
	return w.parts >= len(w.text) && !w.first(v)
}

func (w *walker) walk(v lisp.Value, at place) {
	kind := v.Kind()
	if kind < lisp.KindCons || kind == lisp.KindString || len(w.path) > 2*lisp.MaxReadDepth ||
		slices.Contains(w.path[max(0, len(w.path)-shortCycle):], v) {
		return
	}
	if c := w.claims[v]; c.owner != "" {
		at.owner = c.owner
	}
	w.path = append(w.path, v)
	switch {
	case kind == lisp.KindCons:
		w.list(v, at)
	case kind == lisp.KindFunc:
		if w.first(v) {
			w.function(v, at)
		}
	case w.again(v):
	case kind == lisp.KindVector || kind == lisp.KindRecord:
		w.parts += len(v.Slots())
		w.all(v.Slots(), at)
	case kind == lisp.KindHashTable:
		w.parts += v.HashTable().Count()
		for key, value := range v.HashTable().All {
			w.walk(key, at)
			w.walk(value, at)
		}
	}
	w.path = w.path[:len(w.path)-1]
}

func (w *walker) all(values []lisp.Value, at place) {
	for _, v := range values {
		if v.Kind() >= lisp.KindCons {
			w.walk(v, at)
		}
	}
}

func (w *walker) list(list lisp.Value, at place) {
	if !at.deferred {
		w.noteDefinition(list)
	}
	if w.fileName.IsTrue() && list.Car() == w.fileName && list.Cdr().IsFixnum() {
		w.checkDoc(list.Cdr().Int(), w.offset)
	}
	var cycle lisp.Cycle
	for ; list.IsCons(); list = list.Cdr() {
		if cycle.Meets(list) {
			return
		}
		code, isCode := disasm.Code{}, false
		if list.Car() == symByteCode {
			code, isCode = disasm.CodeOf(list)
		}
		if isCode && !w.first(list) || !isCode && w.again(list) {
			return
		}
		if isCode {
			at = w.expression(code, at)
		}
		w.walk(list.Car(), at)
	}
	w.walk(list, at)
}

// expression enters a byte-code form, and returns the place inside it.
func (w *walker) expression(code disasm.Code, at place) place {
	f := &Function{Code: code, Kind: Expression}
	switch {
	case at.owner == topLevelName:
		f.Name = w.serial(topLevelName + "-")
	case at.role != "":
		f.Name = at.child(at.role)
	default:
		f.Name = w.serial(at.child("form-"))
	}
	inside := w.enterAt(f, at)
	if at.owner == topLevelName {
		inside.owner = f.Name
	}
	if !at.deferred {
		w.noteCalls(code)
	}
	w.madeClosures(code, inside)
	return inside
}

func (w *walker) function(v lisp.Value, at place) {
	slots := v.Slots()
	code, compiled := disasm.CodeOf(v)
	if compiled {
		c := w.claims[v]
		f := &Function{Code: code, Name: c.name, Kind: c.kind, Symbol: c.symbol}
		if c.name == "" {
			f.Name, f.Kind = w.serial(at.child("lambda-")), Lambda
		}
		if f.Kind != Lambda {
			at.parent = nil
		}
		if at = w.enterAt(f, at); c.name != "" {
			at.owner = f.Name
		}
		w.madeClosures(code, at)
	}
	at.deferred = true
	spec := min(len(slots), lisp.FuncInteractive)
	w.all(slots[:spec], at)
	at.role = "interactive"
	w.all(slots[spec:], at)
}

func (w *walker) enterAt(f *Function, at place) place {
	f.Parent, f.Offset = at.parent, w.offset
	w.enter(f)
	at.parent, at.role = f, ""
	return at
}

func (at place) child(name string) string {
	if len(at.owner) > longestOwner {
		return strings.ToValidUTF8(at.owner[:longestOwner], "") + "/" + name
	}
	return at.owner + "/" + name
}
