package buffers

import "elcdbg/vm"

// An edit replaces a stretch of the old text by one of the new.
type edit struct{ from, to, newFrom, newTo int }

// comparison is Myers's search for the fewest edits, from both ends at once.
// Libraries break its ties in other ways, and the choice shows in where markers
// end up.
type comparison struct {
	m        *vm.Machine
	old, new []rune
	edits    []edit
	// ahead and behind give, by diagonal, how far each search has got in the old text.
	ahead, behind []int
}

func compareTexts(m *vm.Machine, old, new []rune) ([]edit, error) {
	size := len(old) + len(new) + 3
	c := comparison{m: m, old: old, new: new, ahead: make([]int, size), behind: make([]int, size)}
	err := c.divide(edit{0, len(old), 0, len(new)})
	return c.edits, err
}

func (c *comparison) divide(e edit) error {
	for e.from < e.to && e.newFrom < e.newTo && c.old[e.from] == c.new[e.newFrom] {
		e.from, e.newFrom = e.from+1, e.newFrom+1
	}
	for e.from < e.to && e.newFrom < e.newTo && c.old[e.to-1] == c.new[e.newTo-1] {
		e.to, e.newTo = e.to-1, e.newTo-1
	}
	switch last := len(c.edits) - 1; {
	case e.from < e.to && e.newFrom < e.newTo:
		x, y, err := c.middle(e)
		if err == nil {
			err = c.divide(edit{e.from, x, e.newFrom, y})
		}
		if err != nil {
			return err
		}
		return c.divide(edit{x, e.to, y, e.newTo})
	case last >= 0 && c.edits[last].to == e.from && c.edits[last].newTo == e.newFrom:
		c.edits[last].to, c.edits[last].newTo = e.to, e.newTo
	case e.from < e.to || e.newFrom < e.newTo:
		c.edits = append(c.edits, e)
	}
	return nil
}

// A front is the diagonals, every other one, that a search has reached.
type front struct {
	reach     []int
	low, high int
}

// spread takes one more edit into account. Beyond the ends lies what is never chosen.
func (f *front) spread(lowest, highest, never int) {
	if f.low++; f.low-1 > lowest {
		f.low -= 2
		f.reach[f.low-1] = never
	}
	if f.high--; f.high+1 < highest {
		f.high += 2
		f.reach[f.high+1] = never
	}
}

func (f *front) has(diagonal int) bool { return f.low <= diagonal && diagonal <= f.high }

// middle returns the place in each text where the two searches meet.
func (c *comparison) middle(e edit) (x, y int, err error) {
	shift := len(c.new) + 1 // keeps diagonals positive
	first, last := e.from-e.newFrom+shift, e.to-e.newTo+shift
	lowest, highest, odd := e.from-e.newTo+shift, e.to-e.newFrom+shift, (first-last)%2 != 0
	ahead, behind := front{c.ahead, first, first}, front{c.behind, last, last}
	c.ahead[first], c.behind[last] = e.from, e.to
	for ; err == nil; err = c.m.Spend(1 + (ahead.high-ahead.low)/16) {
		ahead.spread(lowest, highest, -2)
		for d := ahead.high; d >= ahead.low; d -= 2 {
			x = max(c.ahead[d-1]+1, c.ahead[d+1])
			for y = x - d + shift; x < e.to && y < e.newTo && c.old[x] == c.new[y]; {
				x, y = x+1, y+1
			}
			if c.ahead[d] = x; odd && behind.has(d) && c.behind[d] <= x {
				return x, y, nil
			}
		}
		behind.spread(lowest, highest, len(c.old)+2)
		for d := behind.high; d >= behind.low; d -= 2 {
			x = min(c.behind[d-1], c.behind[d+1]-1)
			for y = x - d + shift; x > e.from && y > e.newFrom && c.old[x-1] == c.new[y-1]; {
				x, y = x-1, y-1
			}
			if c.behind[d] = x; !odd && ahead.has(d) && x <= c.ahead[d] {
				return x, y, nil
			}
		}
	}
	return 0, 0, err
}
