package text

// markerTree is a treap of markers in the order of their positions. Each holds only
// its distance from its parent, so one step moves a whole subtree.
type markerTree struct{ root *Marker }

func (m *Marker) rank() uint32 { return scatter(m.serial) }

// scatter makes a rank of a serial number, which keeps a tree balanced.
func scatter(serial uint32) uint32 {
	x := serial * 0x9E3779B1
	x = (x ^ x>>15) * 0x85EBCA6B
	return x ^ x>>13
}

// add enters a marker whose offset is its position.
func (t *markerTree) add(m *Marker) {
	m.tree = t
	link := &t.root
	for *link != nil {
		m.parent = *link
		if m.offset -= m.parent.offset; m.offset < 0 {
			link = &m.parent.left
		} else {
			link = &m.parent.right
		}
	}
	*link = m
	for m.parent != nil && m.rank() > m.parent.rank() {
		t.lift(m)
	}
}

func (t *markerTree) remove(m *Marker) {
	for m.left != nil || m.right != nil {
		if m.right == nil || m.left != nil && m.left.rank() > m.right.rank() {
			t.lift(m.left)
		} else {
			t.lift(m.right)
		}
	}
	*t.linkTo(m) = nil
	m.parent, m.tree = nil, nil
}

func (t *markerTree) linkTo(m *Marker) **Marker {
	switch {
	case m.parent == nil:
		return &t.root
	case m.parent.left == m:
		return &m.parent.left
	}
	return &m.parent.right
}

// lift rotates m above its parent.
func (t *markerTree) lift(m *Marker) {
	parent := m.parent
	*t.linkTo(parent) = m
	var inner *Marker
	if parent.left == m {
		inner, parent.left, m.right = m.right, m.right, parent
	} else {
		inner, parent.right, m.left = m.left, m.left, parent
	}
	if inner != nil {
		inner.parent, inner.offset = parent, inner.offset+m.offset
	}
	m.parent, parent.parent = parent.parent, m
	m.offset, parent.offset = m.offset+parent.offset, -m.offset
}

// shift moves the markers at and after a position.
func (t *markerTree) shift(from, delta int) {
	pos, carried := 0, 0
	for m := t.root; m != nil; {
		if pos += m.offset; pos >= from {
			m.offset += delta - carried
			m, carried = m.left, delta
		} else {
			m.offset -= carried
			m, carried = m.right, 0
		}
	}
}

// collect appends the markers under m from one position to another, both included.
// The parent of m is at base.
func (m *Marker) collect(markers []*Marker, base, from, to int) []*Marker {
	if m == nil {
		return markers
	}
	pos := base + m.offset
	if from <= pos {
		markers = m.left.collect(markers, pos, from, to)
	}
	if from <= pos && pos <= to {
		markers = append(markers, m)
	}
	if pos <= to {
		markers = m.right.collect(markers, pos, from, to)
	}
	return markers
}
