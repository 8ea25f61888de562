package regex

import (
	"math"
	"slices"
)

const (
	maxPattern = 1 << 17 // characters
	maxDepth   = 4000    // of the tree
	maxCount   = 65535   // in an interval
	maxGroup   = 255     // groups with higher numbers match, but record nothing
	unbounded  = math.MaxInt32
)

type nodeKind uint8

const (
	nodeChar nodeKind = iota
	nodeSet
	nodeAnchor
	nodeBackref
	nodeSequence
	nodeChoice
	nodeGroup
	nodeRepeat
)

// anchor is a test of a position.
type anchor uint8

const (
	anywhere anchor = iota
	lineStart
	lineEnd
	textStart
	textEnd
	atPoint
	wordEdge
	notWordEdge
	wordStart
	wordEnd
	symbolStart
	symbolEnd
)

type node struct {
	kind     nodeKind
	anchor   anchor
	lazy     bool
	char     rune
	number   int // of a group
	min, max int
	set      *set
	children []*node

	depth    int
	nullable bool
	first    lookahead
}

type parser struct {
	Options
	input          []rune
	pos            int
	spaces         []rune
	spacesEnd      int   // input before this offset came from spaces
	groups         int   // the highest number so far
	open           []int // numbers of the enclosing groups; 0 if shy
	usesCategories bool
}

// branch is one alternative, while it is being read.
type branch struct {
	items []*node
	// operand is the index of the first item that a repetition would apply
	// to, or -1 where a repetition character is literal.
	operand int
}

func (b *branch) add(n *node) {
	b.operand = len(b.items)
	b.items = append(b.items, n)
}

func (p *parser) parse() (*node, error) {
	tree, err := p.choice()
	switch {
	case err != nil:
		return nil, err
	case p.more():
		return nil, errCloseGroup
	}
	return tree, nil
}

func (p *parser) more() bool { return p.pos < len(p.input) }

func (p *parser) next() rune {
	p.pos++
	return p.input[p.pos-1]
}

// sees tells whether the ASCII text s comes next.
func (p *parser) sees(s string) bool {
	for i, c := range s {
		if p.pos+i >= len(p.input) || p.input[p.pos+i] != c {
			return false
		}
	}
	return true
}

func (p *parser) accept(s string) bool {
	seen := p.sees(s)
	if seen {
		p.pos += len(s)
	}
	return seen
}

func (p *parser) atBranchEnd() bool { return !p.more() || p.sees(`\|`) || p.sees(`\)`) }

func (p *parser) atOperator() bool { return p.sees("*") || p.sees("+") || p.sees("?") }

func (p *parser) atRepetition() bool { return p.atOperator() || p.sees(`\{`) }

// parent makes a node over children, unless one child can stand for it.
func parent(kind nodeKind, children ...*node) *node {
	if len(children) == 1 && (kind == nodeSequence || kind == nodeChoice) {
		return children[0]
	}
	n := &node{kind: kind, children: children}
	for _, child := range children {
		n.depth = max(n.depth, child.depth+1)
	}
	return n
}

func (p *parser) choice() (*node, error) {
	var branches []*node
	for {
		b := branch{operand: -1}
		for p.expandSpaces(); !p.atBranchEnd(); p.expandSpaces() {
			if err := p.item(&b); err != nil {
				return nil, err
			}
			if len(p.input) > maxPattern || b.items[len(b.items)-1].depth > maxDepth {
				return nil, errTooBig
			}
		}
		branches = addBranch(branches, parent(nodeSequence, b.items...))
		if !p.accept(`\|`) {
			return parent(nodeChoice, branches...), nil
		}
	}
}

// addBranch appends an alternative. The likes of \sw\|\s_ become one set.
func addBranch(branches []*node, n *node) []*node {
	oneSyntax := func(n *node) bool { return n.kind == nodeSet && n.set.kind == bySyntax && !n.set.negated }
	if last := len(branches) - 1; last >= 0 && oneSyntax(branches[last]) && oneSyntax(n) {
		branches[last].set.syntaxes |= n.set.syntaxes
		return branches
	}
	return append(branches, n)
}

// expandSpaces splices in the replacement for a run of spaces that comes next,
// unless a repetition follows the run.
func (p *parser) expandSpaces() {
	if p.spaces == nil || p.pos < p.spacesEnd || !p.sees(" ") {
		return
	}
	start := p.pos
	for p.sees(" ") {
		p.pos++
	}
	if !p.atRepetition() {
		p.input = slices.Concat(p.input[:start], p.spaces, p.input[p.pos:])
		p.spacesEnd = start + len(p.spaces)
	}
	p.pos = start
}

func (p *parser) item(b *branch) error {
	if b.operand >= 0 && p.atOperator() {
		p.operators(b)
		return nil
	}
	switch c := p.next(); {
	case c == '\\':
		return p.escape(b)
	case c == '[':
		return p.bracket(b)
	case c == '.':
		p.addSet(b, &set{negated: true, spans: []span{{'\n', '\n'}}})
	case c == '^' && len(b.items) == 0:
		b.items = append(b.items, &node{kind: nodeAnchor, anchor: lineStart})
	case c == '$' && p.atBranchEnd():
		p.addAnchor(b, lineEnd)
	default:
		p.addChar(b, c)
	}
	return nil
}

func (p *parser) addChar(b *branch, c rune) {
	// A run of characters is one operand, which shows after a weak anchor.
	if last := len(b.items) - 1; last >= 0 && b.items[last].kind == nodeChar && !p.atRepetition() {
		b.items = append(b.items, &node{char: c})
		return
	}
	b.add(&node{char: c})
}

func (p *parser) addSet(b *branch, s *set) {
	p.usesCategories = p.usesCategories || s.kind == byCategory
	b.add(&node{kind: nodeSet, set: s.finish(p.Options)})
}

func (p *parser) addAnchor(b *branch, a anchor) {
	previous := b.operand
	b.add(&node{kind: nodeAnchor, anchor: a})
	switch {
	case p.WeakAnchors && (a == textStart || a == textEnd || a == wordEdge || a == notWordEdge):
		b.operand = previous
	case a == textStart:
		b.operand = -1
	}
}

// operators reads a run of *, + and ?, which together make one repetition.
func (p *parser) operators(b *branch) {
	least, most, lazy := 1, 1, false
	for first := true; p.atOperator(); first = false {
		switch c := p.next(); {
		case c == '?' && !first:
			lazy = true
		case c == '?':
			least = 0
		case c == '+':
			most = unbounded
		default:
			least, most = 0, unbounded
		}
	}
	b.repeat(least, most, lazy)
}

func (b *branch) repeat(least, most int, lazy bool) {
	n := parent(nodeRepeat, parent(nodeSequence, slices.Clone(b.items[b.operand:])...))
	n.min, n.max, n.lazy = least, most, lazy
	b.items = append(b.items[:b.operand], n)
}

var anchorEscapes = map[rune]anchor{
	'`': textStart, '\'': textEnd, '=': atPoint,
	'b': wordEdge, 'B': notWordEdge, '<': wordStart, '>': wordEnd,
}

func (p *parser) escape(b *branch) error {
	if !p.more() {
		return errBackslash
	}
	switch c := p.next(); c {
	case '(':
		return p.group(b)
	case '{':
		return p.interval(b)
	case 'w', 'W':
		p.addSet(b, &set{kind: bySyntax, negated: c == 'W', syntaxes: 1 << Word})
	case 's', 'S', 'c', 'C', '_':
		return p.escapeWithArgument(b, c)
	case '1', '2', '3', '4', '5', '6', '7', '8', '9':
		number := int(c - '0')
		if number > p.groups || slices.Contains(p.open, number) {
			return errBackref
		}
		b.add(&node{kind: nodeBackref, number: number})
	default:
		if a, ok := anchorEscapes[c]; ok {
			p.addAnchor(b, a)
		} else {
			p.addChar(b, c)
		}
	}
	return nil
}

func (p *parser) escapeWithArgument(b *branch, c rune) error {
	if !p.more() {
		return errPremature
	}
	switch argument := p.next(); {
	case c == 's' || c == 'S':
		p.addSet(b, &set{kind: bySyntax, negated: c == 'S', syntaxes: 1 << SyntaxOf(argument)})
	case c == 'c' || c == 'C':
		p.addSet(b, &set{kind: byCategory, negated: c == 'C', category: argument})
	case argument == '<':
		p.addAnchor(b, symbolStart)
	case argument == '>':
		p.addAnchor(b, symbolEnd)
	default:
		return errInvalid
	}
	return nil
}

func (p *parser) group(b *branch) error {
	number, err := p.groupNumber()
	if err != nil {
		return err
	}
	if len(p.open) > maxDepth {
		return errTooBig
	}
	p.groups = max(p.groups, number)
	p.open = append(p.open, number)
	body, err := p.choice()
	if err != nil {
		return err
	}
	if !p.accept(`\)`) {
		return errOpenGroup
	}
	p.open = p.open[:len(p.open)-1]
	n := parent(nodeGroup, body)
	if number <= maxGroup {
		n.number = number
	}
	b.add(n)
	return nil
}

// groupNumber reads what follows \( and returns 0 for a shy group.
func (p *parser) groupNumber() (int, error) {
	if p.pos+1 >= len(p.input) || !p.accept("?") {
		return p.groups + 1, nil
	}
	if p.sees("0") {
		return 0, errInvalid
	}
	number := p.number(0)
	switch {
	case number >= unbounded:
		return 0, errTooBig
	case !p.more():
		return 0, errPremature
	case !p.accept(":"), number > 0 && slices.Contains(p.open, number):
		return 0, errInvalid
	}
	return number, nil
}

// number reads a decimal number, which saturates at unbounded.
func (p *parser) number(absent int) int {
	start, n := p.pos, 0
	for p.more() && '0' <= p.input[p.pos] && p.input[p.pos] <= '9' {
		n = min(n*10+int(p.next()-'0'), unbounded)
	}
	if p.pos == start {
		return absent
	}
	return n
}

func (p *parser) interval(b *branch) error {
	start := p.pos
	least := p.number(0)
	most := least
	if p.accept(",") {
		most = p.number(-1)
	}
	switch {
	case least > maxCount || most > maxCount:
		return errInterval
	case !p.more():
		return errOpenInterval
	case most >= 0 && most < least, !p.accept(`\`):
		return errInterval
	case !p.more():
		return errBackslash
	case !p.accept("}"):
		return errInterval
	case b.operand < 0:
		p.pos = start
		p.addChar(b, '{')
	case most < 0:
		b.repeat(least, unbounded, false)
	default:
		b.repeat(least, most, false)
	}
	return nil
}

func (p *parser) bracket(b *branch) error {
	s := &set{negated: p.accept("^")}
	for start := p.pos; p.more(); {
		if class, length := ParseClass(p.input[p.pos:]); length > 0 {
			if class == 0 {
				return errClass
			}
			s.classes |= class
			p.pos += length
			continue
		}
		if p.pos > start && p.accept("]") {
			p.addSet(b, s)
			return nil
		}
		from := p.next()
		to := from
		if !p.sees("-]") && p.accept("-") {
			if !p.more() {
				return errPremature
			}
			to = p.next()
		}
		s.add(from, to)
	}
	return errOpenSet
}
