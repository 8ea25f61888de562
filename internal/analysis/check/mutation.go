package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
	"elcdbg/internal/analysis/check/outline"
	"elcdbg/vm/lisp"
)

// reach says how much of an object a function changes.
type reach uint8

const (
	head      reach = iota // the object itself: the first cons of a list
	spine                  // any cons of a list
	reordered              // any cons of a list of two or more, or any element of a vector
	filtered               // the conses before the elements that it removes
)

// mutation is a change that a function makes to one of its arguments.
type mutation struct {
	by    string
	reach reach
}

// mutators gives the argument that each of Emacs's destructive functions changes.
var mutators = map[string]struct {
	position int
	reach    reach
}{
	"setcar": {0, head}, "setcdr": {0, head}, "aset": {0, head}, "fillarray": {0, head}, "store-substring": {0, head},
	"clear-string": {0, head}, "puthash": {2, head}, "remhash": {1, head}, "clrhash": {0, head},
	"put-text-property": {4, head}, "add-text-properties": {3, head}, "set-text-properties": {3, head},
	"add-face-text-property": {4, head}, "remove-text-properties": {3, head},
	"nconc": {0, spine}, "nreverse": {0, reordered}, "sort": {0, reordered}, "cl-sort": {0, reordered}, "cl-stable-sort": {0, reordered},
	"plist-put": {0, spine}, "lax-plist-put": {0, spine}, "nbutlast": {0, spine}, "ntake": {1, spine},
	"cl-fill": {0, head}, "cl-replace": {0, head}, "cl-nreconc": {0, spine}, "cl-nsubstitute": {2, filtered},
	"delq": {1, filtered}, "delete": {1, filtered}, "delete-dups": {0, filtered}, "delete-consecutive-dups": {0, filtered},
	"assq-delete-all": {1, filtered}, "rassq-delete-all": {1, filtered}, "assoc-delete-all": {1, filtered},
}

// selectors gives the argument of which each function returns a part.
var selectors = map[string]int{
	"car": 0, "cdr": 0, "car-safe": 0, "cdr-safe": 0, "last": 0, "aref": 0, "elt": 0, "plist-get": 0, "plist-member": 0,
	"nth": 1, "nthcdr": 1, "memq": 1, "member": 1, "assq": 1, "assoc": 1, "rassq": 1, "rassoc": 1, "alist-get": 1,
}

// constant is a literal that can be changed.
type constant struct {
	text string
	// kind is that of the literal, and length how many conses it has, up to 2.
	kind   lisp.Kind
	length int
	// certain says that no path leads to another value.
	certain bool
	// part says that the value is some element or tail of the literal.
	part bool
	// tail says that the value is a fresh list that ends in the literal.
	tail bool
	// sifted says that a predicate was asked about the value, and may have kept the literal away.
	sifted bool
}

// handoff is a constant that crosses from one function to another, which the
// other may change.
type handoff struct {
	use
	// Either the function name is given the constant as its argument at position,
	position int
	constant *constant
	// or what it returns undergoes the mutation.
	mutation mutation
}

func isMutable(v lisp.Value) bool {
	return v.IsCons() || v.Is(lisp.KindHashTable) || v.Is(lisp.KindBoolVector) || v.IsString() && v.Str().Len() > 0 ||
		(v.Is(lisp.KindVector) || v.Is(lisp.KindRecord)) && len(v.Slots()) > 0
}

// origin is a value that another may be, or may share structure with.
type origin struct {
	*flow.Value
	tail   bool // the other is a fresh list that ends in this
	part   bool // the other is a part of this
	merged bool // on other paths, the other is something else
}

func (o origin) trace(depth int, yield func(origin)) {
	for choice := range o.Value.Choices {
		next := origin{choice, o.tail, o.part, o.merged || o.Kind == flow.Either || o.Arg(0).Kind == flow.Either && o.Kind == flow.Variable}
		position, selects := selectors[choice.Name]
		switch {
		case choice.Kind != flow.Result || depth == 0:
			yield(next)
		case selects && !o.tail:
			next.Value, next.part = choice.Arg(position), true
			next.trace(depth-1, yield)
		case (choice.Name == "cons" || choice.Name == "append") && !o.part:
			next.Value, next.tail = choice.Arg(len(choice.Args)-1), true
			next.trace(depth-1, yield)
		default:
			yield(next)
		}
	}
}

// farthestOrigin is how many calls trace looks back through.
const farthestOrigin = 3

// constantIn returns a literal that v may be or share structure with, or nil.
func (s *scanner) constantIn(v *flow.Value) (found *constant) {
	origin{Value: v}.trace(farthestOrigin, func(o origin) {
		if literal := o.Literal; o.Kind == flow.Literal && isMutable(literal) && (found == nil || found.tail && !o.tail) {
			found = &constant{text: s.preview(literal), kind: literal.Kind(), length: 1, certain: !o.merged, part: o.part, tail: o.tail}
			found.sifted = o.merged && s.examined[v]
			if literal.Cdr().IsCons() {
				found.length++
			}
		}
	})
	return found
}

func (s *scanner) preview(v lisp.Value) string { return s.contents.Heap.Preview(v, 40) }

// changes reports whether a mutation gets as far as the constant, and how surely.
func (m mutation) changes(c *constant) (Severity, bool) {
	single := c.kind == lisp.KindCons && c.length == 1 && !c.part
	switch {
	case c.sifted:
		return Hint, true
	case m.reach == head:
		return Warning.unless(c.part && !c.certain), !c.tail
	case c.kind != lisp.KindCons && m.reach != reordered,
		single && (m.reach == filtered || m.reach == reordered && !c.tail && c.certain):
		return "", false
	case m.reach == filtered: // only if the element is there
		return Warning.unless(c.tail || !c.certain || strings.HasSuffix(m.by, "dups")), true
	}
	return Warning.unless((c.part || c.tail) && !c.certain || single && m.reach == reordered && !c.tail), true
}

func (s *scanner) noteMutation(step flow.Step) {
	v := step.Value
	how, mutates := mutators[v.Name]
	switch {
	case v.Name == "nconc":
		for _, list := range v.Args[:max(0, len(v.Args)-1)] {
			s.mutated(step, list, mutation{v.Name, spine})
		}
	case v.Name == "sort" && len(v.Args) != 2: // with keywords, it makes a copy
	case mutates:
		s.mutated(step, v.Arg(how.position), mutation{v.Name, how.reach})
	case step.Callee != nil && v.Name != "":
		for i, arg := range v.Args {
			// Strings are passed all the time, and next to never changed.
			if arg.Kind == flow.Literal && (arg.Literal.IsString() || !isMutable(arg.Literal)) || arg.Kind == flow.Argument {
				continue
			}
			if c := s.constantIn(arg); c != nil && c.kind != lisp.KindString {
				s.handoffs = append(s.handoffs, handoff{use: s.use(v.Name, step), position: i, constant: c})
			}
		}
	}
}

func (s *scanner) mutated(step flow.Step, object *flow.Value, m mutation) {
	origin{Value: object}.trace(farthestOrigin, func(o origin) {
		switch {
		case o.part || o.tail && (m.reach == head || m.reach == filtered):
		case o.Kind == flow.Argument && step.Guards == nil && !s.examined[o.Value]:
			if s.self.mutates == nil {
				s.self.mutates = map[int]mutation{}
			}
			s.self.mutates[o.Index] = m
		case o.Kind == flow.Result && o.Name != "":
			s.handoffs = append(s.handoffs, handoff{use: s.use(o.Name, step), mutation: m})
		}
	})
	c := s.constantIn(object)
	if c == nil || s.spoilt[c.text] {
		return
	}
	if severity, changes := m.changes(c); changes {
		s.spoilt[c.text] = severity == Warning
		// Code that runs once has no later call to spoil.
		at := s.use(m.by, step).place(outline.Compared, 0)
		s.report(at, mutatedConstant, severity.unless(s.in.loadTime || isSameEachTime(step.Value)), "%s changes the constant %s%s", m.by, c.text, mutationAdvice(c))
	}
}

// isSameEachTime reports whether a call takes properties from a string, or gives it fixed ones.
func isSameEachTime(call *flow.Value) bool {
	switch call.Name {
	case "put-text-property":
		return isFixed(call.Arg(2), farthestOrigin) && isFixed(call.Arg(3), farthestOrigin)
	case "add-text-properties", "set-text-properties":
		return isFixed(call.Arg(2), farthestOrigin)
	}
	return call.Name == "remove-text-properties"
}

func isFixed(v *flow.Value, depth int) bool {
	return v.Kind == flow.Literal || depth > 0 && (v.Calls("list") || v.Calls("cons")) &&
		!slices.ContainsFunc(v.Args, func(arg *flow.Value) bool { return !isFixed(arg, depth-1) })
}

var constructors = map[lisp.Kind]string{
	lisp.KindCons: "list", lisp.KindVector: "vector", lisp.KindString: "concat", lisp.KindHashTable: "make-hash-table",
}

func mutationAdvice(c *constant) string {
	return ", which is part of the code, so the next call starts from the changed value. " +
		fmt.Sprintf("Build it afresh with %s, or pass it through copy-sequence or copy-tree.",
			cmp.Or(constructors[c.kind], "its constructor"))
}

func (s *scanner) noteReturn(v *flow.Value) {
	s.escape(v)
	s.noteAccessor(v)
	s.self.probes = s.self.probes || probing(v)
	c := s.constantIn(v)
	if c != nil && s.self.returns == nil {
		s.self.returns = c
	}
	s.self.varies = s.self.varies || v.Kind != flow.Literal && (c == nil || !c.certain)
}

func (j *judge) checkHandoffs() {
	for _, h := range j.handoffs {
		list, _ := j.definitions(h.name)
		meanings := j.meanings(list)
		i := slices.IndexFunc(meanings, func(d *definition) bool { return d.library != nil })
		if i < 0 {
			continue
		}
		at := h.place(outline.Named, 0)
		if m, mutates := meanings[i].mutates[h.position]; mutates && h.constant != nil {
			if severity, changes := m.changes(h.constant); changes {
				j.report(at, mutatedConstant, severity.unless(h.in.loadTime || m.reach == filtered), "%s uses %s on its argument, and so changes the constant %s%s",
					h.name, m.by, h.constant.text, mutationAdvice(h.constant))
			}
		} else if c := meanings[i].returns; c != nil && h.constant == nil {
			if severity, changes := h.mutation.changes(c); changes {
				j.report(at, mutatedConstant, severity.unless(h.in.loadTime || meanings[i].varies), "%s changes what %s returns, the constant %s%s",
					h.mutation.by, h.name, c.text, mutationAdvice(c))
			}
		}
	}
}
