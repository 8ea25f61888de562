package diff

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"elcdbg/disasm"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// build is one side of a comparison.
type build struct {
	*loader.Contents
	atoms    *lisp.Heap
	routines []*routine
	byObject map[lisp.Value]*routine
}

// routine is a function of a build.
type routine struct {
	*loader.Function
	listing *disasm.Listing
	partner *routine
	// digest is the same for two routines only if they and their lambdas are alike.
	digest string
	// features are the keys of the lines, sorted, with nested code left anonymous.
	features []string
}

// line is an instruction, or a case of a switch. Lines of equal text are alike,
// if their targets correspond.
type line struct {
	pc      int
	op      string
	operand string
	note    string
	target  int // the index of the line that it jumps to, or none
}

const (
	none = -1
	// caseOp is indented to stand under its switch.
	caseOp = "  case"
)

func (l line) key() string { return l.op + " " + l.operand }

func newBuild(contents *loader.Contents, atoms *lisp.Heap) *build {
	b := &build{Contents: contents, atoms: atoms, byObject: map[lisp.Value]*routine{}}
	for _, f := range contents.Functions {
		r := &routine{Function: f, listing: disasm.List(f.Code, contents.Version)}
		b.routines, b.byObject[f.Object] = append(b.routines, r), r
	}
	return b
}

// speller returns one that spells the nested code of the build with name.
func (b *build) speller(name func(*routine) string) *speller {
	return newSpeller(b.atoms, b.Name, noLimit, func(v lisp.Value) string {
		if r := b.byObject[v]; r != nil {
			return "<" + name(r) + ">"
		}
		return ""
	})
}

func byName(r *routine) string { return r.Name }

func anonymous(*routine) string { return "code" }

func (b *build) digest(r *routine) string {
	if r.digest == "" {
		r.digest = "itself" // for code that is among its own constants
		s, sum := b.speller(b.digest), sha256.New()
		fmt.Fprintln(sum, traitsOf(r, s))
		for _, l := range linesOf(r, s) {
			fmt.Fprintln(sum, l.key(), l.target)
		}
		r.digest = fmt.Sprintf("%x", sum.Sum(nil))
	}
	return r.digest
}

func (b *build) features(r *routine) []string {
	if r.features == nil {
		r.features = keys(linesOf(r, b.speller(anonymous)))
		slices.Sort(r.features)
	}
	return r.features
}

func keys(lines []line) []string {
	list := make([]string, len(lines))
	for i, l := range lines {
		list[i] = l.key()
	}
	return list
}

// traits is what a function has besides its instructions.
type traits struct{ kind, args, interactive, stack string }

func traitsOf(r *routine, s *speller) traits {
	// The names of lexical arguments are only documentation.
	t := traits{kind: string(r.Kind), args: r.Signature(""), interactive: "none", stack: strconv.Itoa(r.MaxDepth)}
	if r.Args.IsCons() {
		t.args = s.spell(r.Args) + ", bound dynamically"
	}
	if slots := r.Object.Slots(); len(slots) > lisp.FuncInteractive {
		t.interactive = s.spell(slots[lisp.FuncInteractive])
	}
	return t
}

// linesOf spells the code of r with no trace of where its constants and labels lie.
func linesOf(r *routine, s *speller) []line {
	l, args := r.listing, r.ArgNames(r.Doc())
	lines, first := make([]line, 0, len(l.Lines)), make([]int, len(l.Lines))
	spelt := map[lisp.Value]string{}
	constant := func(v lisp.Value) string {
		if spelt[v] == "" {
			spelt[v] = s.spell(v)
		}
		return spelt[v]
	}
	for i, in := range l.Lines {
		next := line{pc: int(in.PC), op: in.Op.String(), target: none}
		switch v, isConstant := l.Constant(i); {
		case l.IsTable(i):
			next.operand = "table " + constant(v.HashTable().Test())
		case isConstant:
			next.operand = constant(v)
		case in.Op != bytecode.Switch && in.Jumps != nil:
			next.target = in.Jumps[0].To
		default:
			next.operand = l.Operand(s.heap, i, noLimit)
		}
		if in.Arg > 0 {
			next.note = args[in.Arg-1]
		} else if in.Callee.IsSymbol() && in.Callee.IsTrue() {
			next.note = constant(in.Callee)
		}
		first[i], lines = len(lines), append(lines, next)
		if in.Op == bytecode.Switch {
			lines = append(lines, casesOf(in, constant)...)
		}
	}
	for i := range lines {
		if lines[i].target != none {
			lines[i].target = first[lines[i].target]
		}
	}
	if l.Fault != nil && l.Fault.Kind == bytecode.Truncated {
		lines = append(lines, line{pc: l.Fault.PC, op: "FAULT", operand: l.Fault.Message, target: none})
	}
	return lines
}

// casesOf lists the table of a switch in the order of its targets, as the order
// of a hash table means nothing.
func casesOf(in disasm.Line, spell func(lisp.Value) string) (cases []line) {
	for _, edge := range in.Jumps {
		cases = append(cases, line{pc: int(in.PC), op: caseOp, operand: spell(edge.Key), target: edge.To})
	}
	slices.SortFunc(cases, func(a, b line) int { return cmp.Or(a.target-b.target, cmp.Compare(a.operand, b.operand)) })
	return cases
}

var symDefalias = lisp.Known("defalias")

// formLines spells the top-level forms that are more than a function or its
// definition. A line's pc is the offset of its form in the file.
func (b *build) formLines(s *speller) (lines []line) {
	for _, form := range b.Forms {
		if b.byObject[form.Value] == nil && !b.onlyDefines(form.Value) {
			s.forget()
			lines = append(lines, line{pc: form.Offset, operand: s.spell(form.Value), target: none})
		}
	}
	return lines
}

func (b *build) onlyDefines(form lisp.Value) bool {
	value := form.Nth(2)
	// A macro is '(macro . CODE) or (cons 'macro CODE).
	return form.Car() == symDefalias && slices.ContainsFunc(
		[]lisp.Value{value, value.Nth(1).Cdr(), value.Nth(2)},
		func(v lisp.Value) bool { return b.byObject[v] != nil && b.byObject[v].Symbol.IsTrue() })
}
