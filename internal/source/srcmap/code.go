package srcmap

import (
	"slices"

	"elcdbg/disasm"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
)

// Code is the map of one code object. Instructions go by their index.
type Code struct {
	*Map
	function  *loader.Function
	rows      []row
	arguments []place // on entry
	constants []place // which hold for every instruction

	listing *disasm.Listing // see lines
	live    [][]place       // see placesAt
}

// A row is what the compiler knew as it emitted an instruction.
type row struct {
	form    extent
	depth   int // of the stack, or -1 for an instruction that the optimiser made
	scope   int // the innermost variable
	assigns bool
	places  []place
}

func (c *Code) lines() []disasm.Line {
	if c.listing == nil {
		c.listing = disasm.List(c.function.Code, c.built.Version)
	}
	return c.listing.Lines
}

// Span returns the form that an instruction came from, or one that holds that form.
func (c *Code) Span(i int) Span { return c.span(c.rows[i].form) }

// IsStep reports whether an instruction computes something. The others only
// tidy up after a form, so to stop at them would lead back to lines already left.
// In code that has no other kind, the first instruction will do.
func (c *Code) IsStep(i int) bool {
	return computes(c.lines()[i]) || i == 0 && !slices.ContainsFunc(c.lines(), computes)
}

func computes(line disasm.Line) bool {
	switch line.Op {
	case bytecode.Discard, bytecode.DiscardN, bytecode.DiscardNPreserveTOS, bytecode.StackSet, bytecode.VarSet,
		bytecode.VarBind, bytecode.Unbind, bytecode.PopHandler, bytecode.Switch, bytecode.Return:
		return false
	}
	return line.Op.Operand() != bytecode.TargetOperand || line.Op.PushesHandler()
}

// Entries returns the pcs at which the code first gets to a line, by any path.
// A form that goes on to later lines and comes back does not enter twice.
func (c *Code) Entries(line int) (pcs []int) {
	if !slices.ContainsFunc(c.rows, func(r row) bool { return c.span(r.form).Line == line }) {
		return nil
	}
	lines, seen := c.lines(), make([]bool, len(c.rows))
	for todo := []int{0}; len(todo) > 0; {
		i := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; seen[i] {
			continue
		}
		if seen[i] = true; c.Span(i).Line == line && c.IsStep(i) {
			pcs = append(pcs, int(lines[i].PC))
		} else {
			todo = append(todo, c.successors(i)...)
		}
	}
	return pcs
}

func (c *Code) successors(i int) (next []int) {
	lines := c.lines()
	if lines[i].Op.FallsThrough() && i+1 < len(lines) {
		next = append(next, i+1)
	}
	for _, edge := range lines[i].Jumps {
		next = append(next, edge.To)
	}
	return next
}
