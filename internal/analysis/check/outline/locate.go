package outline

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"elcdbg/vm/lisp"
)

// Role says how a symbol is used at an Anchor.
type Role uint8

// The roles.
const (
	Named    Role = iota // in any way
	Called               // at the head of a form with Count arguments
	Compared             // at the head of a form that has a literal among its arguments
	Let                  // as a variable that is being bound
)

// Anchor describes a place in the source by what compiled code remembers of it.
type Anchor struct {
	// Owner is the name that the top-level form defines, if that is known.
	Owner  string
	Symbol string
	Role   Role
	Count  int
	// Form, if not 0, is the number of the top-level form, which says more than Owner.
	Form int
	// Inner says that the use is in a lambda.
	Inner bool
}

// Locator finds Anchors in a source file.
type Locator struct {
	*Outline
	starts []int                   // of each line
	owners map[string]int          // the offset of the first form of each
	uses   map[string][]occurrence // by symbol
	taken  map[Anchor]int
}

type occurrence struct {
	offset int
	owner  string
	form   lisp.Value // that it is the head of, or nil
	bound  bool
	inner  bool // in a lambda
}

// NewLocator reads text.
func NewLocator(h *lisp.Heap, text []byte) *Locator {
	l := &Locator{
		Outline: read(h, text, lisp.WithPosition), starts: []int{0},
		owners: map[string]int{}, uses: map[string][]occurrence{}, taken: map[Anchor]int{},
	}
	for line := range bytes.Lines(l.text) {
		l.starts = append(l.starts, l.starts[len(l.starts)-1]+len(line))
	}
	for _, top := range l.forms {
		head := top.form.Car().Positioned()
		if head == nil || head.Symbol.Name() == "declare-function" {
			continue
		}
		if _, seen := l.owners[top.owner]; !seen && top.owner != "" {
			l.owners[top.owner] = max(0, head.Pos-len("("))
		}
		l.enter(top)
	}
	return l
}

func (l *Locator) enter(top topLevel) {
	heads, bound, inner := map[lisp.Value]lisp.Value{}, map[lisp.Value]bool{}, map[lisp.Value]bool{}
	for v := range Parts(top.form) {
		if head := v.Car().Positioned(); head != nil {
			heads[v.Car()] = v
			if head.Symbol.Name() == "lambda" && !inner[v] {
				for part := range Parts(v.Cdr()) {
					inner[part] = true
				}
			}
			specs, _ := Binds(lisp.Cons(head.Symbol, v.Cdr()))
			for _, spec := range specs {
				bound[spec], bound[spec.Car()] = true, true
			}
		} else if p := v.Positioned(); p != nil {
			name := p.Symbol.Name()
			l.uses[name] = append(l.uses[name], occurrence{p.Pos, top.owner, heads[v], bound[v], inner[v]})
		}
	}
}

// Find returns the line and column, from 1, that fit an anchor best. Asked again,
// it goes on to the next that fits as well. It returns 0, 0 if none does.
func (l *Locator) Find(a Anchor) (line, column int) {
	start, owned := l.owners[a.Owner]
	end := len(l.text)
	if 0 < a.Form && a.Form <= len(l.forms) {
		top := l.forms[a.Form-1]
		start, end, owned, a.Owner = top.start, top.end, true, top.owner
	}
	var best []int
	if a.Symbol == ownName && owned {
		start += max(0, bytes.Index(l.text[start:end], []byte(ownName)))
	}
	bestScore := 0
	for _, use := range l.uses[a.Symbol] {
		if owned && (use.owner != a.Owner || use.offset < start || use.offset >= end) {
			continue
		}
		score := 4 * use.score(a)
		if score > 0 && use.owner == "" { // code with no owner is in no definition
			score += 2
		}
		if use.inner == a.Inner {
			score++
		}
		switch {
		case score > bestScore:
			best, bestScore = []int{use.offset}, score
		case score == bestScore:
			best = append(best, use.offset)
		}
	}
	if len(best) > 0 {
		start = best[min(l.taken[a], len(best)-1)]
		l.taken[a]++
	} else if !owned {
		return 0, 0
	}
	line, _ = slices.BinarySearch(l.starts, start+1)
	return line, columnOf(l.text[l.starts[line-1]:start])
}

func (use occurrence) score(a Anchor) int {
	args := slices.Collect(use.form.Cdr().Items)
	switch {
	case a.Role == Let && use.bound,
		a.Role == Called && use.form.IsCons() && len(args) == a.Count,
		a.Role == Compared && slices.ContainsFunc(args, isLiteral):
		return 2
	case a.Role == Named:
		return 2 - min(1, len(args))
	case use.form.IsCons():
		return 1
	}
	return 0
}

func isLiteral(v lisp.Value) bool {
	return v.IsString() || v.IsFloat() || v.Is(lisp.KindVector) || nameOf(v.Car()) == "quote" && v.Nth(1).IsCons()
}

// columnOf counts as compilation mode does, with a tab stop every 8 columns.
func columnOf(before []byte) int {
	column := 0
	for part := range bytes.SplitAfterSeq(before, []byte("\t")) {
		if column += utf8.RuneCount(part); bytes.HasSuffix(part, []byte("\t")) {
			column = (column + 7) &^ 7
		}
	}
	return column + 1
}
