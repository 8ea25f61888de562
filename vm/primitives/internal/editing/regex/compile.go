package regex

import "slices"

type opcode uint8

const (
	opMatch     opcode = iota
	opFail             // a character that the subject cannot hold
	opBytes            // match bytes exactly
	opFolded           // match chars, ignoring case
	opSet              // match one character of set
	opRun              // match min to max characters of set, as many as possible
	opWholeRun         // the same, where giving some back cannot help
	opLazyRun          // match any number of characters of set, as few as possible
	opAnchor           // test the position
	opBackref          // match what group n matched
	opOpen             // start group n
	opClose            // end group n
	opJump             // go to target
	opFork             // go on, and on failure go to target
	opLoop             // the same, but go to target if the last turn matched nothing
	opLazyLoop         // the same, but forget target if the last turn matched nothing
	opCountZero        // reset counter n
	opCount            // opLoop, while counter n is between min and max
)

type inst struct {
	op       opcode
	anchor   anchor
	n        int
	target   int
	min, max int
	set      *set
	bytes    []byte
	chars    []rune
	// What can follow when going on, and when going to target. A way that
	// cannot match is neither taken nor remembered.
	ahead, aside lookahead
}

func (re *Regexp) compile(tree *node) {
	re.analyze(tree)
	re.generate(tree, anyByte)
	re.emit(inst{op: opMatch})
	re.planSearch(tree)
}

// compileLiteral makes no tree, so that the text may be of any length.
func compileLiteral(text []rune, options Options) *Regexp {
	re := &Regexp{Options: options, groups: 1}
	head := &node{kind: nodeSequence}
	if len(text) > 0 {
		head = &node{char: text[0]}
		re.literal(text)
	}
	re.emit(inst{op: opMatch})
	re.analyze(head)
	re.planSearch(head)
	return re
}

func (re *Regexp) emit(in inst) int {
	re.program = append(re.program, in)
	return len(re.program) - 1
}

// land makes the next instruction the target of the one at index from.
func (re *Regexp) land(from int) { re.program[from].target = len(re.program) }

// generate emits the code for n; follow describes what comes after it.
func (re *Regexp) generate(n *node, follow lookahead) {
	switch n.kind {
	case nodeChar:
		re.literal([]rune{n.char})
	case nodeSet:
		re.emit(inst{op: opSet, set: n.set})
	case nodeAnchor:
		re.emit(inst{op: opAnchor, anchor: n.anchor})
	case nodeBackref:
		re.emit(inst{op: opBackref, n: n.number})
	case nodeSequence:
		re.sequence(n.children, follow)
	case nodeChoice:
		re.choice(n.children, follow)
	case nodeRepeat:
		re.repeat(n, follow)
	case nodeGroup:
		if n.number > 0 {
			re.emit(inst{op: opOpen, n: n.number})
		}
		re.generate(n.children[0], follow)
		if n.number > 0 {
			re.emit(inst{op: opClose, n: n.number})
		}
	}
}

func (re *Regexp) literal(text []rune) {
	in := inst{op: opBytes}
	cased, possible := false, true
	for _, c := range text {
		var ok bool
		in.bytes, ok = re.encode(in.bytes, c)
		possible = possible && ok
		re.Fold.variants(c, func(v rune) { cased = cased || v != c })
	}
	switch {
	case cased:
		in = inst{op: opFolded}
		for _, c := range text {
			in.chars = append(in.chars, re.Fold.apply(c))
		}
	case !possible:
		in = inst{op: opFail}
	}
	re.emit(in)
}

func (re *Regexp) sequence(items []*node, follow lookahead) {
	follows := make([]lookahead, len(items))
	for i, item := range slices.Backward(items) {
		follows[i] = follow
		follow = item.first.then(follow)
	}
	for i := 0; i < len(items); {
		var text []rune
		for ; i < len(items) && items[i].kind == nodeChar; i++ {
			text = append(text, items[i].char)
		}
		if text != nil {
			re.literal(text)
		} else {
			re.generate(items[i], follows[i])
			i++
		}
	}
}

func (re *Regexp) choice(branches []*node, follow lookahead) {
	last := len(branches) - 1
	later := make([]lookahead, len(branches))
	for i := last; i > 0; i-- {
		later[i-1] = later[i].or(branches[i].first.then(follow))
	}
	var exits []int
	for i, branch := range branches[:last] {
		fork := re.emit(inst{op: opFork, ahead: branch.first.then(follow), aside: later[i]})
		re.generate(branch, follow)
		exits = append(exits, re.emit(inst{op: opJump}))
		re.land(fork)
	}
	re.generate(branches[last], follow)
	for _, exit := range exits {
		re.land(exit)
	}
}

// asSet returns the set that matches what n does, if there is one.
func (re *Regexp) asSet(n *node) *set {
	switch {
	case n.kind == nodeGroup && n.number == 0:
		return re.asSet(n.children[0])
	case n.kind == nodeChar:
		return (&set{spans: []span{{n.char, n.char}}}).finish(re.Options)
	}
	return n.set
}

func (re *Regexp) repeat(n *node, follow lookahead) {
	body := n.children[0]
	s := re.asSet(body)
	switch {
	case n.max == 0:
	case s != nil && !n.lazy:
		op := opWholeRun
		if n.min < n.max && body.first.overlaps(follow) {
			op = opRun
		}
		re.emit(inst{op: op, set: s, min: n.min, max: n.max, ahead: follow})
	case s != nil && n.max == unbounded:
		if n.min == 1 {
			re.emit(inst{op: opSet, set: s})
		}
		re.emit(inst{op: opLazyRun, set: s, ahead: follow})
	case n.lazy && n.max == 1:
		fork := re.emit(inst{op: opFork, ahead: follow, aside: body.first.then(follow)})
		skip := re.emit(inst{op: opJump})
		re.land(fork)
		re.generate(body, follow)
		re.land(skip)
	case n.min == 0 && n.max == 1:
		fork := re.emit(inst{op: opFork, ahead: body.first.then(follow), aside: follow})
		re.generate(body, follow)
		re.land(fork)
	case n.min <= 1 && n.max == unbounded:
		re.loop(n, follow)
	default:
		re.countedLoop(n, follow)
	}
}

// loop emits * or +, greedy or lazy. The test comes after the body, and * enters
// the loop there.
func (re *Regexp) loop(n *node, follow lookahead) {
	body := n.children[0]
	entry := -1
	if n.min == 0 {
		entry = re.emit(inst{op: opJump})
	}
	start := len(re.program)
	again := body.first.then(follow)
	re.generate(body, again.or(follow))
	if entry >= 0 {
		re.land(entry)
	}
	switch {
	case n.lazy && body.nullable:
		re.emit(inst{op: opLazyLoop, target: start})
	case n.lazy:
		re.emit(inst{op: opFork, target: start, ahead: follow, aside: again})
	default:
		test := inst{op: opFork, ahead: again, aside: follow}
		if body.nullable {
			test.op = opLoop
		}
		exit := re.emit(test)
		re.emit(inst{op: opJump, target: start})
		re.land(exit)
	}
}

func (re *Regexp) countedLoop(n *node, follow lookahead) {
	body := n.children[0]
	counter := re.counters
	re.counters++
	re.emit(inst{op: opCountZero, n: counter})
	test := re.emit(inst{op: opCount, n: counter, min: n.min, max: n.max})
	re.generate(body, body.first.then(follow).or(follow))
	re.emit(inst{op: opJump, target: test})
	re.land(test)
}
