package srcmap

import (
	"slices"
	"strconv"

	"elcdbg/disasm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// A variable is one binding in the source. Variables go by their number, from 1.
type variable struct {
	name     string // "" if the symbol is uninterned
	outer    int    // the one bound before it
	shown    bool   // no macro made up the name
	assigned bool
	dynamic  bool
	alias    int        // one that has the same value all through this one's scope
	literal  lisp.Value // a list of its initial value, if that is the same in any heap
}

// A place is the stack slot or the constant that holds a variable.
type place struct {
	variable, index int
	boxed           bool
}

// Where says where the value of a Local is to be found.
type Where int

// The places of a value. Each comment says what Local.Index is.
const (
	Nowhere   Where = iota // the optimiser has dropped it, or the closure has not captured it
	InSlot                 // the stack slot, from the bottom
	Captured               // the index among the function's constants
	Passed                 // the number of the argument, whose slot has been reused
	SameSlot               // the slot of another variable, which stands in for it
	Invariant              // the index of the constant that stands in for it, or -1 for Local.Value
)

// Local is a lexical variable as of one instruction.
type Local struct {
	Name  string
	Where Where
	Index int
	// Boxed says that the place holds a list, whose car is the value.
	Boxed bool
	Value lisp.Value
}

// Locals returns the variables that the source can name at an instruction,
// outermost first.
func (c *Code) Locals(i int) (locals []Local) {
	hidden := map[string]bool{"": true}
	for id := c.rows[i].scope; id > 0; id = c.variables[id-1].outer {
		v := c.variables[id-1]
		if !hidden[v.name] && v.shown && !v.dynamic {
			local := c.locate(id, c.placesAt(i))
			local.Name = v.name
			locals = append(locals, local)
		}
		hidden[v.name] = true
	}
	slices.Reverse(locals)
	return locals
}

// VariableUsed names the variable whose slot an instruction reads or assigns, or is "".
func (c *Code) VariableUsed(i int) string {
	line := c.lines()[i]
	if line.Op != bytecode.Dup && line.Op != bytecode.StackRef && (line.Op != bytecode.StackSet || !c.rows[i].assigns) {
		return ""
	}
	for _, p := range c.placesAt(i) {
		if v := c.variables[p.variable-1]; p.index == line.Depth-1-int(line.Operand) && v.shown {
			return v.name
		}
	}
	return ""
}

// Captures names the variables that a closure has among its constants, by index.
func (c *Code) Captures() map[int]string {
	names := map[int]string{}
	for _, p := range c.constants {
		if v := c.variables[p.variable-1]; v.shown && c.isPlaceholder(p.index) {
			names[p.index] = v.name
		}
	}
	return names
}

func (c *Code) isPlaceholder(index int) bool {
	return c.function.Constants[index].Name() == "V"+strconv.Itoa(index)
}

func (c *Code) locate(id int, slots []place) Local {
	find := func(places []place) (place, bool) {
		i := slices.IndexFunc(places, func(p place) bool { return p.variable == id })
		if i < 0 {
			return place{}, false
		}
		return places[i], true
	}
	v := c.variables[id-1]
	if p, ok := find(slots); ok {
		return Local{Where: InSlot, Index: p.index, Boxed: p.boxed}
	}
	if p, ok := find(c.constants); ok && c.isPlaceholder(p.index) {
		return Local{Where: Captured, Index: p.index, Boxed: p.boxed}
	} else if ok {
		return Local{Where: Invariant, Index: p.index}
	}
	if p, ok := find(c.arguments); ok && (p.boxed || !v.assigned) {
		return Local{Where: Passed, Index: p.index, Boxed: p.boxed}
	}
	switch {
	case v.assigned:
	case v.literal.IsCons():
		return Local{Where: Invariant, Index: -1, Value: v.literal.Car()}
	case v.alias > 0:
		return standIn(c.locate(v.alias, slots))
	}
	return Local{}
}

// standIn returns the place of a variable that was bound to another and dropped.
func standIn(other Local) Local {
	switch {
	case other.Boxed: // Any call may have changed it since.
		return Local{}
	case other.Where == InSlot:
		other.Where = SameSlot
	case other.Where == Captured:
		other.Where = Invariant
	}
	return other
}

// placesAt returns the slots that hold variables before an instruction. The
// compiler's word is taken where the peephole pass has left the stack as it
// was. Elsewhere a slot keeps its variable only if it does so on every way there.
func (c *Code) placesAt(i int) []place {
	if c.live != nil {
		return c.live[i]
	}
	c.live = make([][]place, len(c.rows))
	seen := make([]bool, len(c.rows))
	var todo []int
	reach := func(i int, places []place) {
		switch {
		case c.isAsEmitted(i):
			places = c.rows[i].places
		case seen[i]:
			places = common(places, c.live[i])
		default:
			places = common(places, c.rows[i].places)
		}
		places = below(places, c.lines()[i].Depth)
		if !seen[i] || len(places) < len(c.live[i]) {
			c.live[i], seen[i], todo = places, true, append(todo, i)
		}
	}
	for reach(0, c.arguments); len(todo) > 0; {
		i := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		after := surviving(c.live[i], c.lines()[i], c.rows[i].assigns)
		for _, next := range c.successors(i) {
			reach(next, after)
		}
	}
	return c.live[i]
}

// isAsEmitted reports whether the slots are as the compiler meant them to be. An
// equal depth is no proof where the pass deletes what it finds before: at the end
// of a scope, and before a return.
func (c *Code) isAsEmitted(i int) bool {
	lines := c.lines()
	switch line := lines[i]; line.Op {
	case bytecode.Discard, bytecode.DiscardN, bytecode.DiscardNPreserveTOS, bytecode.Return:
		return false
	case bytecode.Dup, bytecode.StackRef:
	default:
		if line.Pops() == 0 && i+1 < len(lines) && lines[i+1].Op == bytecode.Return {
			return false
		}
	}
	return c.rows[i].depth == lines[i].Depth
}

// surviving returns the places that an instruction neither pops nor overwrites.
func surviving(places []place, line disasm.Line, assigns bool) []place {
	depth := line.Depth - line.Pops()
	switch line.Op {
	case bytecode.Dup, bytecode.StackRef:
		depth = line.Depth
	case bytecode.StackSet:
		if target := line.Depth - 1 - int(line.Operand); !assigns {
			places = only(places, func(p place) bool { return p.index != target })
		}
		depth = line.Depth - 1
	}
	return below(places, depth)
}

func only(places []place, keep func(place) bool) []place {
	drop := func(p place) bool { return !keep(p) }
	if !slices.ContainsFunc(places, drop) {
		return places
	}
	return slices.DeleteFunc(slices.Clone(places), drop)
}

func below(places []place, depth int) []place {
	return only(places, func(p place) bool { return p.index < depth })
}

func common(a, b []place) []place {
	return only(a, func(p place) bool { return slices.Contains(b, p) })
}
