package check

import (
	"cmp"
	"fmt"
	"slices"

	"elcdbg/internal/check/flow"
	"elcdbg/internal/check/outline"
	"elcdbg/vm/lisp"
)

// reach says how much of an object a function changes.
type reach uint8

const (
	head     reach = iota // the object itself: the first cons of a list
	spine                 // any cons of a list
	filtered              // the conses before the elements that it removes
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
	"nconc": {0, spine}, "nreverse": {0, spine}, "sort": {0, spine}, "cl-sort": {0, spine}, "cl-stable-sort": {0, spine},
	"plist-put": {0, spine}, "lax-plist-put": {0, spine}, "nbutlast": {0, spine}, "ntake": {1, spine},
	"cl-fill": {0, spine}, "cl-replace": {0, spine}, "cl-nreconc": {0, spine}, "cl-nsubstitute": {2, filtered},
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
	// whole says that the value is the literal, on every path.
	whole bool
	// tail says that the value is a fresh list that ends in the literal.
	tail bool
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

// origins yields the values that v may be, or may share structure with. Tail says
// that there are fresh conses before them.
func origins(v *flow.Value, tail bool, depth int, yield func(origin *flow.Value, tail bool)) {
	for choice := range v.Choices {
		position, selects := selectors[choice.Name]
		switch {
		case choice.Kind != flow.Result || depth == 0:
			yield(choice, tail)
		case selects && !tail:
			// A part of a list that is partly fresh may be a fresh part.
			origins(choice.Arg(position), false, depth-1, func(origin *flow.Value, fresh bool) {
				if !fresh && origin.Kind == flow.Literal {
					yield(origin, false)
				}
			})
		case choice.Name == "cons" || choice.Name == "append":
			origins(choice.Arg(len(choice.Args)-1), true, depth-1, yield)
		default:
			yield(choice, tail)
		}
	}
}

// farthestOrigin is how many calls origins looks back through.
const farthestOrigin = 3

// constantIn returns a literal that v may be or share structure with, or nil.
func (s *scanner) constantIn(v *flow.Value) (found *constant) {
	origins(v, false, farthestOrigin, func(origin *flow.Value, tail bool) {
		if origin.Kind == flow.Literal && isMutable(origin.Literal) && (found == nil || found.tail && !tail) {
			found = &constant{text: s.preview(origin.Literal), whole: origin == v, tail: tail}
		}
	})
	return found
}

func (s *scanner) preview(v lisp.Value) string { return s.contents.Heap.Preview(v, 40) }

// changes reports whether a mutation gets as far as the constant, and how surely.
func (m mutation) changes(c *constant) (Severity, bool) {
	return Warning.unless(c.tail && m.reach == filtered), !c.tail || m.reach != head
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
			if c := s.constantIn(arg); c != nil && c.text[0] != '"' {
				s.handoffs = append(s.handoffs, handoff{use: s.use(v.Name, step), position: i, constant: c})
			}
		}
	}
}

func (s *scanner) mutated(step flow.Step, object *flow.Value, m mutation) {
	origins(object, false, farthestOrigin, func(origin *flow.Value, tail bool) {
		switch {
		case tail && m.reach != spine:
		case origin.Kind == flow.Argument && step.Guards == nil:
			if s.self.mutates == nil {
				s.self.mutates = map[int]mutation{}
			}
			s.self.mutates[origin.Index] = m
		case origin.Kind == flow.Result && origin.Name != "":
			s.handoffs = append(s.handoffs, handoff{use: s.use(origin.Name, step), mutation: m})
		}
	})
	c := s.constantIn(object)
	if c == nil {
		return
	}
	if severity, changes := m.changes(c); changes {
		// Code that runs once has no later call to spoil.
		at := s.use(m.by, step).place(outline.Compared, 0)
		s.report(at, mutatedConstant, severity.unless(s.in.loadTime), "%s changes the constant %s%s", m.by, c.text, mutationAdvice(c))
	}
}

func mutationAdvice(c *constant) string {
	return ", which is part of the code, so the next call starts from the changed value. " +
		fmt.Sprintf("Build it afresh with %s, or pass it through copy-sequence or copy-tree.",
			cmp.Or(map[byte]string{'(': "list", '[': "vector", '"': "concat"}[c.text[0]], "its constructor"))
}

func (s *scanner) noteReturn(v *flow.Value) {
	s.escape(v)
	s.noteAccessor(v)
	s.self.probes = s.self.probes || probing(v)
	if c := s.constantIn(v); c != nil && (s.self.returns == nil || s.self.returns.tail) {
		s.self.returns = c
	}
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
				j.report(at, mutatedConstant, severity.unless(h.in.loadTime), "%s uses %s on its argument, and so changes the constant %s%s",
					h.name, m.by, h.constant.text, mutationAdvice(h.constant))
			}
		} else if c := meanings[i].returns; c != nil && h.constant == nil {
			if severity, changes := h.mutation.changes(c); changes {
				j.report(at, mutatedConstant, severity.unless(h.in.loadTime), "%s changes what %s returns, the constant %s%s",
					h.mutation.by, h.name, c.text, mutationAdvice(c))
			}
		}
	}
}
