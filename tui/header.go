package tui

import (
	"strings"

	"github.com/charmbracelet/bubbles/spinner"

	"elcdbg/internal/debug/view"
)

// header names the file, says why the run is paused, and shows where it is.
func (m *model) header() row {
	if m.scene == nil {
		return row{gap, {"elcdbg", accent}}
	}
	s := m.scene
	name := row{gap, {choose(s.File == "", "elcdbg", s.File), strong}}
	if m.width >= 76 {
		name = append(name, span{" · " + choose(s.Emacs == "", "no Emacs", "Emacs "+s.Emacs), faint})
	}
	status, position := m.status(), join(row{gap}, findingRemark(s.Findings), m.position())
	room := m.width - position.width()
	if name.width()+2+status.width() >= room {
		name = name[:2].cut(max(room/4, room-3-status.width()))
	}
	if name.width() < min(8, 1+cells(s.File)) {
		return join(status.fit(room), position)
	}
	return join(join(name, row{gap, gap}, status).fit(room), position)
}

func (m *model) status() row {
	stop := m.scene.Stop
	badge := func(text string, s style) row {
		return row{{" " + text + " ", s}, {when(stop.Loading, " while loading") + when(stop.Within != "" && m.job == nil, " in "+stop.Within), plain}}
	}
	switch {
	case m.job != nil && m.job.asking:
		return badge("waiting for an answer", here)
	case m.slow():
		return badge("running", goodBadge)
	}
	switch stop.Reason {
	case view.Stepped:
		return badge("paused", here)
	case view.AtBreak, view.AtWatch:
		return append(badge("paused", here), span{" at " + stop.Summary, plain})
	case view.Ready:
		return badge("loaded", here)
	case view.Finished:
		return badge("finished", goodBadge)
	}
	return badge(string(stop.Reason), badBadge)
}

// position is the clock and, after going back, its place in the run so far.
func (m *model) position() row {
	at := m.scene.Progress
	if m.scene.Stop.Reason == view.Ready || m.slow() {
		return nil
	}
	r := row{{" step ", faint}, {grouped(at.Clock), strong}, gap}
	if at.Furthest > at.Clock {
		r = append(r, span{"of " + grouped(at.Furthest) + when(!at.Ended, "+") + " ", faint})
	}
	if b, ok := m.timelineBox(); ok {
		r = join(r, bar(at.Clock, at.Furthest, b.width), row{gap})
	}
	return r
}

func (m *model) timelineBox() (box, bool) {
	width, at := m.width/8, m.scene.Progress
	return box{m.width - 1 - width, 0, width, 1}, m.width >= 60 && (at.Furthest > at.Clock || at.Ended && at.Furthest > 0)
}

func bar(done, all int64, width int) row {
	filled := int(float64(width-1) * float64(max(0, min(done, all))) / float64(max(1, all)))
	return row{{strings.Repeat("━", filled) + "●", accent}, {strings.Repeat("─", width-1-filled), faint}}
}

// progress shows how far a long job has got.
func (m *model) progress() row {
	frames, at := spinner.MiniDot.Frames, m.worker.Session.Progress()
	r := row{{frames[m.job.ticks%len(frames)] + " ", accent}}
	switch {
	case m.job.interrupted:
		return append(r, span{"stopping", plain})
	case m.scene == nil && at.Clock == 0:
		return append(r, span{"loading", plain})
	case at.Replaying:
		return join(r, row{{"replaying  ", plain}}, bar(at.Clock, at.Target, max(2, m.width/4)),
			row{{"  step " + grouped(min(at.Clock, at.Target)) + " of " + grouped(at.Target), plain}})
	}
	return append(r, span{"running: step " + grouped(at.Clock), plain})
}
