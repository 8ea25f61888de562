package regex

// holds tests an anchor at pos.
func (m *Matcher) holds(a anchor, pos int) bool {
	first, last := pos == 0, pos == len(m.Text)
	switch a {
	case lineStart:
		return first || m.Text[pos-1] == '\n'
	case lineEnd:
		return last || m.Text[pos] == '\n'
	case textStart:
		return first
	case textEnd:
		return last
	case atPoint:
		return pos == m.Point
	case wordEdge, notWordEdge:
		return (first || last || m.atWordEdge(pos)) == (a == wordEdge)
	case wordStart:
		return pos < m.Limit && m.syntaxOf(pos) == Word && (first || m.atWordEdge(pos))
	case wordEnd:
		return !first && m.syntaxOf(m.previous(pos)) == Word && (last || m.atWordEdge(pos))
	case symbolStart:
		return pos < m.Limit && m.inSymbol(pos) && (first || !m.inSymbol(m.previous(pos)))
	default:
		return !first && m.inSymbol(m.previous(pos)) && (last || !m.inSymbol(pos))
	}
}

// atWordEdge tells whether a word starts or ends at pos, inside the text.
func (m *Matcher) atWordEdge(pos int) bool {
	previous := m.previous(pos)
	before, _ := m.charAt(previous)
	after, _ := m.charAt(pos)
	inWord := m.syntaxAt(before, previous) == Word
	if inWord != (m.syntaxAt(after, pos) == Word) {
		return true
	}
	return inWord && max(before, after) > 0xFF && m.Context.SplitsWords(before, after)
}

func (m *Matcher) inSymbol(pos int) bool {
	class := m.syntaxOf(pos)
	return class == Word || class == Symbol
}

func (m *Matcher) syntaxOf(pos int) Syntax {
	c, _ := m.charAt(pos)
	return m.syntaxAt(c, pos)
}

func (m *Matcher) syntaxAt(c rune, pos int) Syntax {
	class := m.Context.SyntaxAt(c, pos)
	if class == SyntaxPending {
		m.pending, m.fuel = true, 0
	}
	return class
}
