package diff

import (
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// Row is a line of two listings laid side by side.
type Row struct {
	// OldPC and NewPC say where the line is in each build; -1 where it is not.
	OldPC, NewPC int
	// Op is a mnemonic, "  case" for an entry of a switch's table, or "" for a
	// top-level form, whose text is then the Operand and whose pc is its offset.
	Op, Operand string
	// Note names the argument or the callee.
	Note string
	// Label, if set, is all that the row holds. Both builds share the labels.
	Label string
}

// Changed reports whether only one build has the row.
func (r Row) Changed() bool { return r.OldPC == none || r.NewPC == none }

// alignment matches the lines of two listings.
type alignment struct {
	lines [2][]line
	// match gives each line's counterpart, or none.
	match [2][]int
	// twin gives each target of a jump the target that it corresponds to, if any.
	twin [2]map[int]int
}

// align matches two lists of lines by their keys.
func align(before, after []line) *alignment {
	a := &alignment{lines: [2][]line{before, after}, twin: [2]map[int]int{{}, {}}}
	for side, lines := range a.lines {
		a.match[side] = make([]int, len(lines))
		for i := range lines {
			a.match[side][i] = none
		}
	}
	a.matchKeys(keys(before), keys(after), 0, 0)
	a.matchJumps()
	return a
}

// matchKeys matches two runs of keys that start at lines i and j. The library
// gives up on the middle after a hundred edits, so what it leaves is tried again.
func (a *alignment) matchKeys(before, after []string, i, j int) {
	x, y := 0, 0
	keep := func(end int) {
		for ; x < end; x, y = x+1, y+1 {
			a.match[0][i+x], a.match[1][j+y] = j+y, i+x
		}
	}
	for _, d := range lcs.DiffLines(before, after) {
		keep(d.Start)
		removed, added := before[d.Start:d.End], after[d.ReplStart:d.ReplEnd]
		if len(removed) > 0 && len(added) > 0 && len(removed) < len(before) {
			a.matchKeys(removed, added, i+d.Start, j+d.ReplStart)
		}
		x, y = d.End, d.ReplEnd
	}
	keep(len(before))
}

// matchJumps parts the matched jumps whose targets do not correspond. Targets
// do if they are matched, or else lie in or just after the same changed stretch.
func (a *alignment) matchJumps() {
	var stretch [2][]int // for each line, the matched lines before it
	for side, match := range a.match {
		count := 0
		for _, other := range match {
			stretch[side] = append(stretch[side], count)
			if other != none {
				count++
			}
		}
	}
	var jumps []int
	for i, j := range a.match[0] {
		if j != none && a.lines[0][i].target != none && a.lines[1][j].target != none {
			jumps = append(jumps, i)
		}
	}
	targets := func(i int) (int, int) { return a.lines[0][i].target, a.lines[1][a.match[0][i]].target }
	for _, i := range jumps {
		if x, y := targets(i); a.match[0][x] == y {
			a.twin[0][x], a.twin[1][y] = y, x
		}
	}
	for _, i := range jumps {
		x, y := targets(i)
		twin, taken := a.twin[0][x]
		if _, alsoTaken := a.twin[1][y]; !taken && !alsoTaken && stretch[0][x] == stretch[1][y] {
			a.twin[0][x], a.twin[1][y] = y, x
		} else if !taken || twin != y {
			a.match[1][a.match[0][i]], a.match[0][i] = none, none
		}
	}
	a.twinMatchedTargets()
}

// twinMatchedTargets lets a line that both builds jump to have one label.
func (a *alignment) twinMatchedTargets() {
	olds, news := a.targets(0), a.targets(1)
	for x, y := range a.match[0] {
		_, taken := a.twin[0][x]
		if _, alsoTaken := a.twin[1][y]; olds[x] && news[y] && !taken && !alsoTaken {
			a.twin[0][x], a.twin[1][y] = y, x
		}
	}
}

func (a *alignment) targets(side int) map[int]bool {
	set := map[int]bool{}
	for _, l := range a.lines[side] {
		if l.target != none {
			set[l.target] = true
		}
	}
	return set
}

// merged returns the indices of the lines side by side, removals before additions.
func (a *alignment) merged() (order [][2]int, changed bool) {
	for i, j := 0, 0; i < len(a.lines[0]) || j < len(a.lines[1]); {
		switch {
		case i < len(a.lines[0]) && a.match[0][i] == none:
			order, changed, i = append(order, [2]int{i, none}), true, i+1
		case j < len(a.lines[1]) && a.match[1][j] == none:
			order, changed, j = append(order, [2]int{none, j}), true, j+1
		default:
			order, i, j = append(order, [2]int{i, j}), i+1, j+1
		}
	}
	return order, changed
}

// labels names the targets of both sides in the order of the rows.
func (a *alignment) labels(order [][2]int) [2]map[int]string {
	labels, targets, count := [2]map[int]string{{}, {}}, [2]map[int]bool{a.targets(0), a.targets(1)}, 0
	for _, at := range order {
		for side, i := range at {
			if targets[side][i] && labels[side][i] == "" {
				count++
				labels[side][i] = "L" + strconv.Itoa(count)
				if twin, ok := a.twin[side][i]; ok {
					labels[1-side][twin] = labels[side][i]
				}
			}
		}
	}
	return labels
}

// rows lays the lines out, or returns nil if none has changed. shown returns the
// same lines as they are to be read.
func (a *alignment) rows(shown func() [2][]line) (rows []Row) {
	order, changed := a.merged()
	if !changed {
		return nil
	}
	labels, lines := a.labels(order), shown()
	var next [2]int // the line of each side that is to come
	laid := map[string]bool{}
	for _, at := range order {
		pcs := [2]int{none, none}
		var row Row
		for side, i := range at {
			if i == none {
				continue
			}
			l := lines[side][i]
			pcs[side], row = l.pc, Row{Op: l.op, Operand: l.operand, Note: l.note}
			if l.target != none {
				row.Operand = strings.TrimSpace(l.operand + " " + labels[side][l.target])
			}
			if label := labels[side][i]; label != "" && !laid[label] {
				// One row serves both sides if the other's target is its next line.
				where := [2]int{none, none}
				where[side] = l.pc
				if other := 1 - side; labels[other][next[other]] == label {
					where[other], laid[label] = lines[other][next[other]].pc, true
				}
				rows = append(rows, Row{OldPC: where[0], NewPC: where[1], Label: label})
			}
		}
		row.OldPC, row.NewPC = pcs[0], pcs[1]
		rows, next = append(rows, row), [2]int{max(next[0], at[0]+1), max(next[1], at[1]+1)}
	}
	return rows
}
