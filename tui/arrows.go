package tui

import (
	"cmp"
	"slices"
)

// A link is a jump from one row to another.
type link struct {
	from, to int
	next     bool // it is about to be taken
}

// An arrow joins all the jumps to one instruction. Its numbers are rows.
type arrow struct {
	to          int
	from        []int
	first, last int
	next        int // the row whose jump is about to be taken, or -1
}

// arrows is what is drawn beside a listing.
type arrows struct {
	lanes [][]arrow    // innermost first
	stubs map[int]span // by row: the ends of those that found no lane
}

// newArrows takes links in the order of their targets, and gives short arrows the
// inner lanes.
func newArrows(links []link, most int) arrows {
	var all []arrow
	for _, l := range links {
		from, to := l.from, l.to
		if len(all) == 0 || all[len(all)-1].to != to {
			all = append(all, arrow{to: to, first: to, last: to, next: -1})
		}
		a := &all[len(all)-1]
		a.from, a.first, a.last = append(a.from, from), min(a.first, from), max(a.last, from)
		if l.next {
			a.next = from
		}
	}
	slices.SortStableFunc(all, func(a, b arrow) int { return cmp.Compare(a.last-a.first, b.last-b.first) })
	drawn := arrows{stubs: map[int]span{}}
	for _, a := range all {
		if !drawn.lay(a, most) {
			drawn.stubs[a.to] = span{"▸", choose(a.next >= 0, good, faint)}
			for _, from := range a.from {
				drawn.stubs[from] = span{choose(from < a.to, "↓", "↑"), choose(from == a.next, good, faint)}
			}
		}
	}
	return drawn
}

// lay puts an arrow in the innermost lane that is free all along it, if there is one.
func (d *arrows) lay(a arrow, most int) bool {
	for n := range most {
		if n == len(d.lanes) {
			d.lanes = append(d.lanes, nil)
		}
		if i := reaching(d.lanes[n], a.first); i == len(d.lanes[n]) || d.lanes[n][i].first > a.last {
			d.lanes[n] = slices.Insert(d.lanes[n], i, a)
			return true
		}
	}
	return false
}

// reaching returns the index of a lane's first arrow that does not end above a row.
func reaching(lane []arrow, at int) int {
	i, _ := slices.BinarySearchFunc(lane, at, func(a arrow, at int) int { return a.last - at })
	return i
}

func (d arrows) row(at int) row {
	if len(d.lanes) == 0 {
		return row{gap}
	}
	var r row
	// across is the line from an outer lane towards the instruction.
	across, tip := gap, gap
	for _, lane := range slices.Backward(d.lanes) {
		i := reaching(lane, at)
		if i == len(lane) || lane[i].first > at {
			r = append(r, across)
			continue
		}
		a := lane[i]
		look := choose(a.next >= 0 && at >= min(a.next, a.to) && at <= max(a.next, a.to), good, faint)
		if at != a.to && !slices.Contains(a.from, at) {
			r = append(r, span{choose(across == gap, "│", "┼"), look})
			continue
		}
		corners := choose(across == gap, []string{"╭", "├", "╰"}, []string{"┬", "┼", "┴"})
		r = append(r, span{corners[choose(at == a.first, 0, choose(at == a.last, 2, 1))], look})
		across = span{"─", choose(at == a.next || at == a.to, look, faint)}
		if at == a.to {
			tip = span{"▸", look}
		} else if tip == gap {
			tip = across
		}
	}
	if stub, ok := d.stubs[at]; ok && tip == gap {
		tip = stub
	}
	return append(r, tip, gap)
}
