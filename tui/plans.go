package tui

import "slices"

// plan chooses where the panes go. Those that are not present take no room.
func (l *layout) plan(b box) tile {
	roomy := b.width >= 60 && b.height >= 12
	switch {
	case !roomy:
		return l.small(b)
	case l.showStages:
		return l.besideStages()
	case l.scene.hasEnded():
		return l.ended(b)
	case b.width >= 120 && b.height >= 24 && l.shows(l.source):
		return l.wideWithSource(b)
	case b.width >= 120 && b.height >= 18:
		return l.wide(b)
	}
	return l.standard(b)
}

func (l *layout) shows(p *pane) bool { return slices.Contains(l.present(l.scene), p) }

// These claim just the room for their rows, within reason.

func (l *layout) displaysTile(b box) tile {
	return claim(l.displays, min(len(l.scene.Displays), b.height/8), 0)
}

func (l *layout) breakpointsTile(b box) tile {
	return claim(l.breakpoints, min(len(l.scene.Breakpoints), b.height/8), 0)
}

// besideStages has the stages at the right, and the code over one other pane.
func (l *layout) besideStages() tile {
	other := choose(l.focus == l.code || l.focus == l.stages, l.stack, l.focus)
	return beside(0, 0, stacked(20, 45, claim(l.code, 5, 3), claim(other, 2, 1)), claim(l.stages, 20, 55))
}

// ended has what came of the run, over its calls.
func (l *layout) ended(b box) tile {
	result := min(noCodeTable(l.scene, b.width-frameWidth).length, b.height/3)
	rest := []tile{
		claim(l.buffer, 1, 2), claim(l.output, 1, 2), l.displaysTile(b), claim(l.log, 1, 1), l.breakpointsTile(b),
	}
	if b.width >= 120 && l.shows(l.moments) && (l.shows(l.output) || l.shows(l.buffer) || l.shows(l.log)) {
		return stacked(0, 0, claim(l.code, result, 0), beside(3, 1, claim(l.moments, 20, 3), stacked(20, 2, rest...)))
	}
	return stacked(0, 0, append([]tile{claim(l.code, result, choose(l.shows(l.moments), 0, 1)), claim(l.moments, 3, 4)}, rest...)...)
}

// wide has the code at the left, and two columns beside it.
func (l *layout) wide(b box) tile {
	return beside(0, 0,
		stacked(narrowest, choose(l.shows(l.source), 60, 46), claim(l.code, 6, 3), claim(l.source, 5, 3), claim(l.buffer, 2, 2), claim(l.moments, 3, 2)),
		stacked(narrowest, 31, claim(l.stack, 4, 4), claim(l.locals, 2, 2), l.displaysTile(b), claim(l.bindings, 2, 2), claim(l.frames, 2, 3)),
		stacked(narrowest, 25, claim(l.constants, 2, 3), claim(l.jumps, 2, 2), claim(l.output, 2, 2), claim(l.log, 2, 2), l.breakpointsTile(b)))
}

// wideWithSource has the machine above, and under it the source with room for whole lines.
func (l *layout) wideWithSource(b box) tile {
	const sourceWidth = 80 + 7 // with its margin
	return stacked(0, 0,
		beside(8, 4, claim(l.code, narrowest, 40),
			stacked(narrowest, 33, claim(l.stack, 4, 3), claim(l.bindings, 1, 1)),
			stacked(narrowest, 27, claim(l.constants, 2, 3), claim(l.jumps, 2, 2))),
		beside(11, 5,
			stacked(min(sourceWidth, b.width*7/10), 1, claim(l.source, 5, 3), claim(l.buffer, 2, 1), claim(l.moments, 3, 2)),
			stacked(narrowest, 9, claim(l.locals, 2, 3), l.displaysTile(b), claim(l.frames, 2, 3), claim(l.output, 2, 2), claim(l.log, 2, 2), l.breakpointsTile(b))))
}

// standard has two columns, so that values have some width, over a strip of three panes.
func (l *layout) standard(b box) tile {
	source := l.shows(l.source)
	left := []tile{claim(l.code, choose(b.height >= 19, 8, 5), 2), claim(l.source, 3, 3)}
	right := []tile{claim(l.stack, 3, 4), l.displaysTile(b), claim(l.locals, 2, 2), claim(l.frames, choose(source, 1, 2), 2)}
	if buffer := claim(l.buffer, 2, 2); source && b.height < 28 {
		right = append(right, buffer)
	} else {
		left = append(left, buffer)
	}
	right = append(right, claim(l.log, 1, 1), claim(l.output, 1, 1))
	if l.focus == l.breakpoints {
		right = append(right, claim(l.breakpoints, 2, 1))
	}
	return stacked(0, 0,
		beside(0, 1, stacked(narrowest, choose(source || showsLimple(l.scene), 68, 54), append(left, claim(l.moments, 3, 2))...),
			stacked(narrowest, choose(source || showsLimple(l.scene), 32, 46), right...)),
		beside(max(2, b.height/choose(source, 8, 4)-choose(source, 0, 2)), 0, claim(l.constants, narrowest, 4), claim(l.bindings, narrowest, 5), claim(l.jumps, narrowest, 5)))
}

// small has the code and one other pane, or just the one with the focus.
func (l *layout) small(b box) tile {
	other := choose(l.focus == l.code, l.stack, l.focus)
	if b.width < 60 {
		return stacked(0, 0, claim(l.code, 3, 3), claim(other, 2, 2))
	}
	return beside(0, 0, claim(l.code, narrowest, 54), claim(other, narrowest, 46))
}
