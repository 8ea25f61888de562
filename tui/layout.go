package tui

import "slices"

// A box is a rectangle of cells.
type box struct{ x, y, width, height int }

func (b box) holds(x, y int) bool {
	return x >= b.x && x < b.x+b.width && y >= b.y && y < b.y+b.height
}

func (b box) splitAt(width int) (left, right box) {
	return box{b.x, b.y, width, b.height}, box{b.x + width, b.y, b.width - width, b.height}
}

func (b box) splitBelow(height int) (top, bottom box) {
	return box{b.x, b.y, b.width, height}, box{b.x, b.y + height, b.width, b.height - height}
}

// A tile is a pane, or else tiles side by side or one over the other. It claims some least
// room among its neighbours, and has a weight in what is left over.
type tile struct {
	pane          *pane
	parts         []tile
	across        bool
	least, weight int
}

// claim returns the tile of a pane. Its least is of what is inside the frame.
func claim(p *pane, least, weight int) tile { return tile{pane: p, least: least, weight: weight} }

func beside(least, weight int, parts ...tile) tile {
	return tile{parts: parts, across: true, least: least, weight: weight}
}

func stacked(least, weight int, parts ...tile) tile {
	return tile{parts: parts, least: least, weight: weight}
}

func (t tile) has(test func(*pane) bool) bool {
	return t.pane != nil && test(t.pane) || slices.ContainsFunc(t.parts, func(part tile) bool { return part.has(test) })
}

// only returns the tile with just some panes, and whether it has any.
func (t tile) only(panes []*pane) (tile, bool) {
	parts := t.parts
	t.parts = nil
	for _, part := range parts {
		if part, any := part.only(panes); any {
			t.parts = append(t.parts, part)
		}
	}
	return t, t.parts != nil || slices.Contains(panes, t.pane)
}

// growth is how much the user has added to a tile in one direction. What they did to a pane
// counts where it first has a neighbour that way.
func (t tile) growth(across bool) (cells int) {
	if t.pane != nil {
		return choose(across, t.pane.Wider, t.pane.Taller)
	}
	for _, part := range choose(t.across == across && len(t.parts) > 1, nil, t.parts) {
		cells += part.growth(across)
	}
	return cells
}

// A layout gives panes their boxes.
type layout struct {
	*panes
	scene  *scene
	focus  *pane
	placed []*pane
}

func (l *layout) put(p *pane, b box) { l.putJoined(p, b, false, false) }

// putJoined places a pane that may share its top or its bottom border with another.
func (l *layout) putJoined(p *pane, b box, above, below bool) {
	p.joinedAbove, p.joinedBelow = above, below
	p.place(l.scene, b)
	l.placed = append(l.placed, p)
}

func (l *layout) arrange(b box) {
	t, _ := l.plan(b).only(l.present(l.scene))
	l.fill(t, b)
}

func (l *layout) fill(t tile, b box) {
	if t.pane != nil {
		l.put(t.pane, b)
		return
	}
	parts, sizes := l.divide(t, choose(t.across, b.width, b.height))
	for i, part := range parts {
		var first box
		if t.across {
			first, b = b.splitAt(sizes[i])
		} else {
			first, b = b.splitBelow(sizes[i])
		}
		if part.pane != nil && !t.across {
			l.putJoined(part.pane, first, i > 0 && joins(parts, i-1), joins(parts, i))
		} else {
			l.fill(part, first)
		}
	}
}

// joins reports whether one of some stacked tiles has the title of the next as its bottom border.
func joins(parts []tile, i int) bool {
	return i+1 < len(parts) && parts[i].pane != nil && parts[i+1].pane != nil
}

// divide shares out some room. The last parts that do not fit are left out, unless one has the focus.
func (l *layout) divide(t tile, room int) (parts []tile, sizes []int) {
	parts = slices.Clone(t.parts)
	for i, part := range parts {
		// A pane with nothing in it keeps its place, and gives up the rest.
		if !part.has(func(p *pane) bool { return !l.isEmpty(p, l.scene) }) {
			parts[i].least, parts[i].weight = choose(t.across, narrowest, 1), 0
		}
	}
	frame := func(i int) int { return choose(t.across, frameWidth, choose(joins(parts, i), 1, frameHeight)) }
	var spare, weights int
	for drop := len(parts) - 1; ; drop-- {
		sizes, spare, weights = make([]int, len(parts)), room, 0
		for i, part := range parts {
			sizes[i] = part.least + frame(i)
			spare, weights = spare-sizes[i], weights+part.weight
		}
		if spare >= 0 || len(parts) == 1 {
			break
		} else if !parts[drop].has(func(p *pane) bool { return p == l.focus }) {
			parts = slices.Delete(parts, drop, drop+1)
		}
	}
	even := weights == 0
	for i, part := range parts {
		weight := choose(even, 1, part.weight)
		extra := spare * weight / max(1, choose(even, len(parts)-i, weights))
		sizes[i], spare, weights = sizes[i]+extra, spare-extra, weights-weight
	}
	for i, part := range parts {
		grow(sizes, i, part.growth(t.across), func(i int) int { return frame(i) + choose(t.across, narrowest, 1) })
	}
	return parts, sizes
}

// narrowest is the least width inside a pane's frame, which leaves room for its title.
const narrowest = 10

// grow changes one of some sizes by cells, at the cost of the largest others or to their gain.
func grow(sizes []int, i, cells int, least func(i int) int) {
	for range max(cells, -cells) {
		other := -1
		for n, size := range sizes {
			if n != i && (other < 0 || size-least(n) > sizes[other]-least(other)) {
				other = n
			}
		}
		from, to := choose(cells > 0, other, i), choose(cells > 0, i, other)
		if other < 0 || sizes[from] <= least(from) {
			return
		}
		sizes[from], sizes[to] = sizes[from]-1, sizes[to]+1
	}
}
