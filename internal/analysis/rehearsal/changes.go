package rehearsal

import (
	"cmp"
	"maps"
	"slices"

	"elcdbg/vm/lisp"
)

// changes is what the loading of a source has done, apart from loading other files.
type changes struct {
	// pending holds the value that each variable had before it was set or bound.
	pending map[*lisp.Symbol]lisp.Value
	// causes is the first change of each state by a macro of the user's or, failing that, by a form that defines it.
	causes  map[State]Cause
	defined map[State]bool
	// mutated holds the objects that were changed in place.
	mutated    map[lisp.Value]Cause
	settings   map[State][]setting
	properties map[string]bool
}

// setting is a value that a top-level form gave to a state.
type setting struct {
	form  int
	value description
}

// outcome is a state that the source has changed, and how it ended up.
type outcome struct {
	Cause
	State
	isNew        bool
	value, other description
}

func newChanges() changes {
	return changes{
		pending: map[*lisp.Symbol]lisp.Value{}, causes: map[State]Cause{}, defined: map[State]bool{},
		mutated: map[lisp.Value]Cause{}, settings: map[State][]setting{},
	}
}

// blame returns the cause of what is being done, unless it is Emacs's own business.
func (w *watcher) blame() (cause Cause, ok bool) {
	if len(w.scopes) == 0 {
		return Cause{Form: w.form}, w.form > 0
	}
	return w.cause(), w.isUsers(w.top())
}

func (w *watcher) changing(c *lisp.Change) {
	if c.Object.IsNil() || w.isAway() {
		return
	}
	cause, ok := w.blame()
	switch symbol := w.m.Symbol(c.Object); {
	case !ok:
	case symbol == nil:
		if earlier, seen := w.mutated[c.Object]; !seen || earlier.Macro == "" && cause.Macro != "" {
			w.mutated[c.Object] = cause
		}
	case !symbol.Has(lisp.Interned):
	case c.Key == lisp.Int(int(lisp.ValueCell)):
		if _, seen := w.pending[symbol]; !seen {
			w.pending[symbol] = c.Old
		}
	case c.Key == lisp.Int(int(lisp.FunctionCell)) && cause.Macro != "":
		w.changed(State{Kind: Function, Name: symbol.Name()}, cause)
	}
}

func (w *watcher) changed(state State, cause Cause) {
	if w.causes[state].Macro == "" {
		w.causes[state] = cause
	}
}

func (w *watcher) putting(symbol, property, v lisp.Value) {
	state := State{Property, symbol.Name(), property.Name()}
	if cause, ok := w.blame(); !ok || state.Property == "" || !symbol.IsSymbol() || !w.m.Symbol(symbol).Has(lisp.Interned) {
		return
	} else if cause.Macro != "" {
		w.changed(state, cause)
	} else {
		w.set(state, v)
	}
}

func (w *watcher) set(state State, v lisp.Value) {
	if list := w.settings[state]; len(list) > 0 && list[len(list)-1].form == w.form {
		w.settings[state] = list[:len(list)-1]
	}
	w.settings[state] = append(w.settings[state], setting{w.form, describer{w.m, w.source}.describe(v)})
}

// ledgers are the variables in which Emacs keeps track of what is loaded and defined.
var ledgers = []string{"features", "load-history", "current-load-list", "load-path", "values", "gensym-counter", "cl--gensym-counter", "last-coding-system-used"}

// settle gives the variables that have changed, and were not just bound, to the scope that is about to end.
func (w *watcher) settle() {
	if len(w.pending) == 0 {
		return
	}
	cause, _ := w.blame()
	for symbol, old := range w.pending {
		state, v := State{Kind: Variable, Name: symbol.Name()}, w.m.ValueIn(symbol, nil)
		if v == old || v.IsMissing() || w.m.IsLetBound(symbol) || slices.Contains(ledgers, state.Name) {
			continue
		}
		if cause.Macro == "" {
			w.set(state, v)
		}
		if w.defined[state] = w.defined[state] || old == lisp.Unbound; cause.Macro != "" || old == lisp.Unbound {
			w.changed(state, cause)
		}
	}
	clear(w.pending)
}

// outcomes describes each state that a macro has changed, or that the file has defined.
func (w *watcher) outcomes() (list []outcome) {
	w.settle()
	d := describer{w.m, w.source}
	for _, symbol := range w.m.Obarray().Symbols() {
		if v := *symbol.Raw(lisp.ValueCell); !v.IsMissing() && !v.IsSymbol() && !slices.Contains(ledgers, symbol.Name()) {
			patience := farthestPart
			state := State{Kind: Variable, Name: symbol.Name()}
			if cause, found := w.mutationIn(v, 0, &patience); found && cause.Macro != "" {
				w.changed(state, cause)
			} else if found && (w.settings[state] == nil || w.settings[state][len(w.settings[state])-1].form < cause.Form) {
				w.settings[state] = append(w.settings[state], setting{cause.Form, d.describe(v)})
			}
		}
	}
	for _, state := range slices.SortedFunc(maps.Keys(w.causes), func(a, b State) int {
		return cmp.Or(cmp.Compare(w.causes[a].Form, w.causes[b].Form), cmp.Compare(a.String(), b.String()))
	}) {
		list = append(list, outcome{Cause: w.causes[state], State: state, isNew: w.defined[state], value: d.describe(d.valueOf(state))})
	}
	return list
}

const (
	// farthestPart and deepestPart bound the search of one value for what was changed in place.
	farthestPart = 2000
	deepestPart  = 4
)

// mutationIn returns the cause of a change to some part of v. That of a macro comes first.
func (w *watcher) mutationIn(v lisp.Value, depth int, patience *int) (cause Cause, found bool) {
	look := func(c Cause, ok bool) {
		if ok && (!found || cause.Macro == "" && c.Macro != "") {
			cause, found = c, true
		}
	}
	within := func(part lisp.Value) {
		if *patience--; depth < deepestPart && *patience > 0 && part.Kind() >= lisp.KindCons {
			look(w.mutationIn(part, depth+1, patience))
		}
	}
	for ; v.IsCons() && *patience > 0; v = v.Cdr() {
		c, ok := w.mutated[v]
		look(c, ok)
		within(v.Car())
	}
	c, ok := w.mutated[v]
	if look(c, ok); v.Is(lisp.KindVector) || v.Is(lisp.KindRecord) {
		for _, part := range v.Slots()[:min(len(v.Slots()), max(*patience, 0))] {
			within(part)
		}
	}
	return cause, found
}

// setProperties returns the names of the properties that top-level forms put.
func (w *watcher) setProperties() map[string]bool {
	if w.properties == nil {
		w.properties = map[string]bool{}
		for state := range w.settings {
			w.properties[state.Property] = state.Kind == Property
		}
	}
	return w.properties
}
