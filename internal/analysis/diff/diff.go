// Package diff compares two builds of a file: their code, function by function,
// and their runs, call by call.
package diff

import (
	"fmt"
	"slices"

	"elcdbg/disasm"
	"elcdbg/internal/base/near"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Result is how two builds differ. Shifted pcs, labels, the order of constants,
// doc strings, the names of lexical arguments and the numbers of gensyms and
// lambdas are no differences.
type Result struct {
	// Pairs holds every function of both builds once, changed or not, in the order
	// of the new file.
	Pairs []*Pair
	// Forms lays out the top-level forms that were not compiled, such as a plain
	// defvar. It is nil if they are alike.
	Forms []Row
}

// Pair is a function in both builds. A change inside a lambda belongs to the
// lambda's own Pair, not to its parent's.
type Pair struct {
	// Old is nil for a function that was added, and New for one that was removed.
	Old, New *loader.Function
	// Traits are the changes other than to instructions.
	Traits []Trait
	// Rows lays out all the instructions of both. It is nil if they are alike, or
	// if only one build has the function.
	Rows []Row
}

// Trait is a changed kind, argument list, interactive spec or stack depth.
type Trait struct {
	Name string `json:"name"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

const stackTrait = "stack"

// Changed reports whether the builds differ in this function.
func (p *Pair) Changed() bool {
	return p.Old == nil || p.New == nil || p.Traits != nil || p.Rows != nil
}

// Function returns the new function, or the old one if it was removed.
func (p *Pair) Function() *loader.Function {
	if p.New == nil {
		return p.Old
	}
	return p.New
}

// Files compares two builds. Each may have a heap of its own.
func Files(before, after *loader.Contents) *Result {
	atoms := lisp.NewHeap(latestVersion)
	c := comparison{newBuild(before, atoms), newBuild(after, atoms)}
	pairUp(c.before, c.after)

	// A removed function goes after the last survivor that stood before it.
	removed := map[*routine][]*Pair{}
	var survivor *routine
	for _, r := range c.before.routines {
		if r.partner != nil {
			survivor = r.partner
		} else {
			removed[survivor] = append(removed[survivor], &Pair{Old: r.Function})
		}
	}
	result := &Result{Pairs: removed[nil], Forms: c.rows((*build).formLines)}
	for _, r := range c.after.routines {
		result.Pairs = append(append(result.Pairs, c.pair(r.partner, r)), removed[r]...)
	}
	return result
}

type comparison struct{ before, after *build }

// spellers returns a pair under which nested code is spelt as its partner is.
func (c comparison) spellers() (before, after *speller) {
	return c.before.speller(c.before.digest), c.after.speller(func(r *routine) string {
		if r.partner != nil {
			return r.partner.digest
		}
		return r.digest
	})
}

func (c comparison) rows(lines func(*build, *speller) []line) []Row {
	before, after := c.spellers()
	return align(lines(c.before, before), lines(c.after, after)).rows(func() [2][]line {
		return [2][]line{lines(c.before, c.before.speller(byName)), lines(c.after, c.after.speller(byName))}
	})
}

func (c comparison) pair(a, b *routine) *Pair {
	if a == nil {
		return &Pair{New: b.Function}
	}
	p := &Pair{Old: a.Function, New: b.Function}
	if a.digest != b.digest {
		p.Traits = c.traits(a, b)
		p.Rows = c.rows(func(side *build, s *speller) []line {
			if side == c.before {
				return linesOf(a, s)
			}
			return linesOf(b, s)
		})
	}
	return p
}

func (c comparison) traits(a, b *routine) (changes []Trait) {
	before, after := c.spellers()
	x, y := traitsOf(a, before), traitsOf(b, after)
	oldShown, newShown := traitsOf(a, c.before.speller(byName)), traitsOf(b, c.after.speller(byName))
	if x.kind != y.kind {
		changes = append(changes, Trait{"kind", x.kind, y.kind})
	}
	if x.args != y.args {
		changes = append(changes, Trait{"arguments", signature(a.Code, a.Doc(), x), signature(b.Code, b.Doc(), y)})
	}
	if x.interactive != y.interactive {
		changes = append(changes, Trait{"interactive", oldShown.interactive, newShown.interactive})
	}
	if x.stack != y.stack {
		changes = append(changes, Trait{stackTrait, x.stack, y.stack})
	}
	return changes
}

func signature(code disasm.Code, doc string, t traits) string {
	if code.Args.IsFixnum() {
		return code.Signature(doc)
	}
	return t.args
}

// Keep narrows the result to some functions and the code in them. No names keep all.
func (r *Result) Keep(names []string) error {
	if names == nil {
		return nil
	}
	var all []string
	wanted, found := map[*Pair]bool{}, map[string]bool{}
	for _, pair := range r.Pairs {
		for _, f := range []*loader.Function{pair.Old, pair.New} {
			if f != nil {
				all = append(all, f.Name)
			}
			for ; f != nil; f = f.Parent {
				for _, name := range names {
					if f.Name == name || f.Symbol.IsTrue() && f.Symbol.Name() == name {
						wanted[pair], found[name] = true, true
					}
				}
			}
		}
	}
	for _, name := range names {
		if !found[name] {
			return fmt.Errorf("neither build has a function %s%s", name, near.Suggestion(name, all))
		}
	}
	r.Pairs, r.Forms = slices.DeleteFunc(r.Pairs, func(p *Pair) bool { return !wanted[p] }), nil
	return nil
}
