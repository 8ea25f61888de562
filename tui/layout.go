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

// panes are those of the main view.
type panes struct {
	code, stack, frames, constants, bindings, jumps *pane
	displays, buffer, output, log, breakpoints      *pane
	source, locals, stages                          *pane

	hideSource, showStages bool
}

func newPanes() panes {
	return panes{
		code: newPane(codeTable), stack: newPane(stackTable), frames: newPane(framesTable),
		constants: newPane(constantsTable), bindings: newPane(bindingsTable), jumps: newPane(jumpsTable),
		displays: newPane(displaysTable), buffer: newPane(bufferTable), output: newPane(outputTable),
		log: newPane(logTable), breakpoints: newPane(breakpointsTable),
		source: newPane(sourceTable), locals: newPane(localsTable), stages: newPane(stagesTable),
	}
}

// all lists the panes in the order that tab visits them.
func (p *panes) all() []*pane {
	return []*pane{
		p.code, p.stages, p.source, p.stack, p.locals, p.displays, p.frames, p.constants, p.bindings, p.jumps,
		p.buffer, p.output, p.log, p.breakpoints,
	}
}

// followCode sends home the panes that describe the code on show.
func (p *panes) followCode() { p.constants.homing, p.jumps.homing, p.source.homing = true, true, true }

// present lists the panes that have a reason to be there.
func (p *panes) present(s *scene) []*pane {
	absent := map[*pane]bool{
		p.displays: len(s.Displays) == 0, p.buffer: s.Buffer == nil,
		p.log: len(s.log) == 0, p.breakpoints: len(s.Breakpoints) == 0,
		p.source: !s.Mapping || p.hideSource, p.locals: !s.Mapping || p.hideSource, p.stages: !p.showStages,
	}
	return slices.DeleteFunc(p.all(), func(p *pane) bool { return absent[p] })
}

// A share is a pane's claim on a column: its least height, and its weight in what
// is left over. Heights do not follow contents, so that stepping moves no border.
type share struct {
	pane          *pane
	least, weight int
}

// A layout gives panes their boxes.
type layout struct {
	*panes
	scene  *scene
	focus  *pane
	placed []*pane
}

func (l *layout) put(p *pane, b box) {
	p.place(l.scene, b)
	l.placed = append(l.placed, p)
}

// column stacks panes. The last that do not fit are left out, unless one has the focus.
func (l *layout) column(b box, shares ...share) {
	present := l.present(l.scene)
	shares = slices.DeleteFunc(shares, func(s share) bool { return !slices.Contains(present, s.pane) })
	spare, weights := b.height, 0
	for _, s := range shares {
		spare, weights = spare-s.least, weights+s.weight
	}
	for i := len(shares) - 1; spare < 0 && len(shares) > 1; i-- {
		if s := shares[i]; s.pane != l.focus {
			spare, weights = spare+s.least, weights-s.weight
			shares = slices.Delete(shares, i, i+1)
		}
	}
	for i, s := range shares {
		extra := spare * s.weight / max(1, weights)
		spare, weights = spare-extra, weights-s.weight
		var top box
		top, b = b.splitBelow(choose(i == len(shares)-1, b.height, s.least+extra))
		l.put(s.pane, top)
	}
}

// lines claims just the room for n rows, within reason.
func lines(p *pane, n, most int) share { return share{p, frameHeight + min(n, most), 0} }

func (l *layout) bufferShare() share {
	if b := l.scene.Buffer; b != nil && b.Size > 0 {
		return share{l.buffer, 5, 1}
	}
	return lines(l.buffer, 1, 1)
}

func (l *layout) showsSource() bool { return slices.Contains(l.present(l.scene), l.source) }

func (l *layout) arrange(b box) {
	switch {
	case l.showStages && b.width >= 60 && b.height >= 12:
		l.besideStages(b)
	case b.width >= 120 && b.height >= 18:
		l.wide(b)
	case b.width >= 60 && b.height >= 12:
		l.standard(b)
	default:
		l.small(b)
	}
}

// besideStages has the stages at the right, and the code over one other pane.
func (l *layout) besideStages(b box) {
	left, right := b.splitAt(b.width * 45 / 100)
	l.column(left, share{l.code, 7, 3}, share{choose(l.focus == l.code || l.focus == l.stages, l.stack, l.focus), 4, 1})
	l.put(l.stages, right)
}

// wide has the code at the left, and two columns beside it.
func (l *layout) wide(b box) {
	left, rest := b.splitAt(b.width * choose(l.showsSource(), 48, 40) / 100)
	middle, right := rest.splitAt(rest.width * 54 / 100)
	l.column(left, share{l.code, 8, 3}, share{l.source, 7, 3}, l.bufferShare())
	l.column(middle, share{l.stack, 6, 4}, share{l.locals, 4, 2}, lines(l.displays, len(l.scene.Displays), b.height/8),
		share{l.bindings, 4, 2}, share{l.frames, 4, 3})
	l.column(right, share{l.constants, 4, 3}, share{l.jumps, 4, 2}, share{l.output, 4, 2}, share{l.log, 4, 2},
		lines(l.breakpoints, len(l.scene.Breakpoints), b.height/8))
}

// standard has two columns, so that values have some width, over a strip of three panes.
func (l *layout) standard(b box) {
	top, strip := b.splitBelow(b.height - max(4, (b.height+2)/4))
	left, right := top.splitAt(b.width * choose(showsLimple(l.scene) || l.showsSource(), 64, 53) / 100)
	l.column(left, share{l.code, 7, 3}, share{l.source, 7, 3}, l.bufferShare())
	shares := []share{{l.stack, 6, 3}, lines(l.displays, len(l.scene.Displays), b.height/8), {l.frames, 3, 2}, {l.log, 3, 1}, {l.locals, 4, 2}}
	if l.scene.Output != "" || l.focus == l.output || top.height >= 20 {
		shares = append(shares, share{l.output, 3, 1})
	}
	if l.focus == l.breakpoints {
		shares = append(shares, share{l.breakpoints, 4, 1})
	}
	l.column(right, shares...)
	first, rest := strip.splitAt(b.width * 30 / 100)
	second, third := rest.splitAt(rest.width / 2)
	l.put(l.constants, first)
	l.put(l.bindings, second)
	l.put(l.jumps, third)
}

// small has the code and one other pane, or just the one with the focus.
func (l *layout) small(b box) {
	other := choose(l.focus == l.code, l.stack, l.focus)
	if b.width < 60 {
		l.column(b, share{l.code, 5, 3}, share{other, 4, 2})
		return
	}
	left, right := b.splitAt(b.width * 53 / 100)
	l.put(l.code, left)
	l.put(other, right)
}
