package regex

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"elcdbg/vm/lisp"
)

const (
	// maxStack is a little above what Emacs allows; a match here never takes
	// more entries than it does there.
	maxStack = 280_000
	// pollInterval is the work done between polls, in bytes and choices.
	pollInterval = 1 << 16
)

type entryKind uint8

const (
	// Choices to come back to.
	resume     entryKind = iota // go to the target of instruction n at pos
	shorten                     // give back the end of run n, down to other
	lengthen                    // extend lazy run n from pos
	turnOfLoop                  // only marks that lazy loop n began a turn at pos
	// Changes to undo.
	oldGroup   // group n was from pos to other
	oldCounter // counter n was pos
)

type entry struct {
	kind       entryKind
	n          int32
	pos, other int
}

func (m *Matcher) push(kind entryKind, n, pos, other int) {
	m.stack = append(m.stack, entry{kind, int32(n), pos, other})
}

// attempt tries to match at start. After a failure no group is left set.
func (m *Matcher) attempt(start int) (bool, error) {
	m.stack, m.longest = m.stack[:0], m.longest[:0]
	m.groups[0] = start
	found, err := m.run(start)
	switch {
	case m.pending:
		return false, ErrSyntaxPending
	case !found && err == nil && len(m.longest) > 0:
		copy(m.groups, m.longest)
		return true, nil
	}
	return found, err
}

// run is the interpreter. A case that matches continues the loop; one that
// fails falls out of the switch, to backtrack.
func (m *Matcher) run(pos int) (bool, error) {
	program, text := m.re.program, m.Text[:m.Limit]
	for pc := 0; ; {
		in := &program[pc]
		pc++
		switch in.op {
		case opMatch:
			if m.accept(pos) {
				return true, nil
			}
		case opBytes:
			if pos < len(text) && text[pos] == in.bytes[0] &&
				(len(in.bytes) == 1 || bytes.HasPrefix(text[pos:], in.bytes)) {
				pos += len(in.bytes)
				continue
			}
		case opFolded:
			if pos = m.folded(in.chars, pos); pos >= 0 {
				continue
			}
		case opSet:
			if width := m.step(in.set, pos); width > 0 {
				pos += width
				continue
			}
		case opRun, opWholeRun:
			var shortest int
			if shortest, pos = m.span(in, pos); pos >= 0 {
				if in.op == opRun && pos > shortest {
					m.push(shorten, pc-1, pos, shortest)
				}
				continue
			}
		case opLazyRun:
			if pos = m.extend(pc-1, pos); pos >= 0 {
				continue
			}
		case opAnchor:
			if m.holds(in.anchor, pos) {
				continue
			}
		case opBackref:
			if pos = m.again(in.n, pos); pos >= 0 {
				continue
			}
		case opOpen:
			group := m.groups[2*in.n:][:2]
			m.push(oldGroup, in.n, group[0], group[1])
			group[0], group[1] = pos, -1
			continue
		case opClose:
			m.groups[2*in.n+1] = pos
			continue
		case opJump:
			pc = in.target
			if m.fuel--; m.fuel < 0 || len(m.stack) > maxStack {
				if err := m.refuel(); err != nil {
					return false, err
				}
				text = m.Text[:m.Limit]
			}
			continue
		case opFork:
			if !in.ahead.admits(m.Text, pos) {
				pc = in.target
			} else if in.aside.admits(m.Text, pos) {
				m.push(resume, pc-1, pos, 0)
			}
			continue
		case opLoop:
			pc = m.turn(pc-1, pos)
			continue
		case opLazyLoop:
			if !m.visited(turnOfLoop, pc-1, pos) {
				m.push(resume, pc-1, pos, 0)
			}
			continue
		case opCountZero:
			m.setCounter(in.n, 0)
			continue
		case opCount:
			pc = m.countedTurn(pc-1, pos)
			continue
		}
		if m.fuel--; m.fuel < 0 || len(m.stack) > maxStack {
			if err := m.refuel(); err != nil {
				return false, err
			}
			text = m.Text[:m.Limit]
		}
		if pc, pos = m.backtrack(); pc < 0 {
			return false, nil
		}
	}
}

func (m *Matcher) refuel() error {
	switch {
	case m.pending:
		return ErrSyntaxPending
	case len(m.stack) > maxStack:
		return ErrStackOverflow
	}
	m.fuel = pollInterval
	return m.Context.Poll()
}

// accept records a match that ends at pos, and tells whether it is final.
func (m *Matcher) accept(pos int) bool {
	m.groups[1] = pos
	if !m.re.Longest || pos == m.Limit {
		return true
	}
	if len(m.longest) == 0 || pos > m.longest[1] {
		m.longest = append(m.longest[:0], m.groups...)
	}
	return false
}

// backtrack returns to the latest open choice; pc is -1 if there is none.
func (m *Matcher) backtrack() (pc, pos int) {
	for len(m.stack) > 0 {
		e := m.stack[len(m.stack)-1]
		m.stack = m.stack[:len(m.stack)-1]
		n := int(e.n)
		switch e.kind {
		case oldGroup:
			m.groups[2*n], m.groups[2*n+1] = e.pos, e.other
		case oldCounter:
			m.counters[n] = e.pos
		case resume:
			in := &m.re.program[n]
			if in.op == opLazyLoop {
				m.push(turnOfLoop, n, e.pos, 0)
			}
			return in.target, e.pos
		case shorten:
			ahead := &m.re.program[n].ahead
			for pos = e.pos; pos > e.other; {
				if pos = m.previous(pos); ahead.has(m.Text[pos]) {
					m.push(shorten, n, pos, e.other)
					return n + 1, pos
				}
			}
		case lengthen:
			if width := m.step(m.re.program[n].set, e.pos); width > 0 {
				if pos = m.extend(n, e.pos+width); pos >= 0 {
					return n + 1, pos
				}
			}
		}
	}
	return -1, 0
}

// visited tells whether instruction pc has left an entry of the given kind
// since the match last advanced.
func (m *Matcher) visited(kind entryKind, pc, pos int) bool {
	for _, e := range slices.Backward(m.stack) {
		m.fuel--
		switch {
		case e.kind >= oldGroup:
		case e.pos != pos:
			return false
		case e.kind == kind && int(e.n) == pc:
			return true
		}
	}
	return false
}

// turn starts another turn of the greedy loop at pc, unless the last one was
// empty. It returns the next instruction.
func (m *Matcher) turn(pc, pos int) int {
	if m.visited(resume, pc, pos) {
		return m.re.program[pc].target
	}
	m.push(resume, pc, pos, 0)
	return pc + 1
}

func (m *Matcher) countedTurn(pc, pos int) int {
	in := &m.re.program[pc]
	count, next := m.counters[in.n], pc+1
	switch {
	case count >= in.max:
		return in.target
	case count >= in.min:
		next = m.turn(pc, pos)
	}
	if count < in.min || in.max != unbounded {
		m.setCounter(in.n, count+1)
	}
	return next
}

func (m *Matcher) setCounter(n, value int) {
	m.push(oldCounter, n, m.counters[n], 0)
	m.counters[n] = value
}

func (m *Matcher) charAt(pos int) (c rune, width int) {
	switch b := m.Text[pos]; {
	case b < utf8.RuneSelf:
		return rune(b), 1
	case !m.re.Multibyte:
		return lisp.ByteToChar(b), 1
	}
	return lisp.DecodeChar(m.Text[pos:])
}

// step returns the width of the character at pos if it is in s, or else zero.
func (m *Matcher) step(s *set, pos int) int {
	if pos >= m.Limit {
		return 0
	}
	if v := s.table[m.Text[pos]]; v != ask {
		return int(v)
	}
	return m.member(s, pos)
}

// span returns the ends of the shortest and of the longest match of a run, or
// -1 for both.
func (m *Matcher) span(in *inst, pos int) (shortest, longest int) {
	s, start := in.set, pos
	for range in.min {
		width := m.step(s, pos)
		if width == 0 {
			return -1, -1
		}
		pos += width
	}
	shortest = pos
	text := m.Text[:m.Limit]
	for left := in.max - in.min; left > 0 && pos < len(text); left-- {
		v := s.table[text[pos]]
		if v == yes {
			pos++
			continue
		}
		if v == no {
			break
		}
		width := m.member(s, pos)
		if width == 0 {
			break
		}
		pos += width
	}
	m.fuel -= pos - start
	return shortest, pos
}

// extend lengthens the lazy run at pc to the first position, from pos on, where
// the rest of the pattern has a chance. It returns that position, or -1.
func (m *Matcher) extend(pc, pos int) int {
	in := &m.re.program[pc]
	for !in.ahead.admits(m.Text, pos) {
		width := m.step(in.set, pos)
		if width == 0 {
			return -1
		}
		pos += width
		m.fuel--
	}
	m.push(lengthen, pc, pos, 0)
	return pos
}

// folded returns the end of chars if they are at pos in any case, or else -1.
func (m *Matcher) folded(chars []rune, pos int) int {
	fold, text := m.re.Fold, m.Text[:m.Limit]
	for _, want := range chars {
		if pos >= len(text) {
			return -1
		}
		c, width := rune(text[pos]), 1
		if c >= utf8.RuneSelf {
			c, width = m.charAt(pos)
		}
		if fold.apply(c) != want {
			return -1
		}
		pos += width
		m.fuel--
	}
	return pos
}

// again returns the end of the text of a group if it recurs at pos, or else -1.
func (m *Matcher) again(group, pos int) int {
	from, to := m.groups[2*group], m.groups[2*group+1]
	if from < 0 || to < 0 {
		return -1
	}
	for fold := m.re.Fold; from < to; m.fuel-- {
		if pos >= m.Limit {
			return -1
		}
		want, skip := m.charAt(from)
		c, width := m.charAt(pos)
		if c != want && (fold == nil || fold.apply(c) != fold.apply(want)) {
			return -1
		}
		from, pos = from+skip, pos+width
	}
	return pos
}
