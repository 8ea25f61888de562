package diff

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"elcdbg/internal/base/problem"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// watchList returns, for each build, the functions whose calls both must make
// alike. An optimiser is free to inline a defsubst or a lambda, and to pass a
// lambda what it captures.
func watchList(r *Result, everything bool) [2]map[string]watched {
	lists := [2]map[string]watched{{}, {}}
	for _, pair := range r.Pairs {
		f := pair.Function()
		both := pair.Old != nil && pair.New != nil
		inline := f.Inline || both && pair.Old.Inline
		steady := f.Symbol.IsTrue() && !inline || f.Kind == loader.Lambda && both && pair.Old.Signature("") == pair.New.Signature("")
		for side, own := range []*loader.Function{pair.Old, pair.New} {
			if own != nil && (steady || everything) {
				lists[side][own.Name] = watched{f.Name, pair}
			}
		}
	}
	return lists
}

// Parting is how two runs went.
type Parting struct {
	Parted bool `json:"parted"`
	// Shared counts the events that the runs had in common, and Before has the last few.
	Shared int64   `json:"shared"`
	Before []event `json:"before"`
	// Frames names the watched functions that were running, innermost first.
	Frames []string `json:"frames"`
	Old    *event   `json:"old,omitempty"`
	New    *event   `json:"new,omitempty"`
	OldEnd event    `json:"old_end"`
	NewEnd event    `json:"new_end"`

	// Level is the gravest way in which either run ended.
	Level problem.Level `json:"-"`

	// suspect is the changed function nearest to where they part, if there is one.
	suspect *Pair
}

// stepsAfterParting is how long a run is given to end, as a fault may make it loop.
const stepsAfterParting = 200_000_000

// Race runs an expression in two builds, to see where they part.
type Race struct {
	Expr string
	// AllCalls also compares the calls of libraries, primitives and inline functions.
	AllCalls bool
	// Context is how many of the events before the parting are kept.
	Context int
	// Steps and LoadSteps limit each run, as Machine.SetLimit does.
	Steps, LoadSteps int64
	Notice           func(text string)
}

// Run runs the setups of the old build and the new, whose code differs by result.
func (r *Race) Run(ctx context.Context, setups [2]*loader.Setup, result *Result) (*Parting, error) {
	atoms := lisp.NewHeap(latestVersion)
	var rs runners
	for i, own := range watchList(result, r.AllCalls) {
		rs[i] = &runner{setup: setups[i], race: r, own: own, everything: r.AllCalls}
		rs[i].notice = func(text string) { r.Notice([]string{"old: ", "new: "}[i] + text) }
		if err := rs[i].start(atoms); err != nil {
			return nil, err
		}
	}
	defer context.AfterFunc(ctx, rs.interrupt)()
	return rs.race(r.Expr, r.Context), nil
}

type runners [2]*runner

func (rs runners) interrupt() {
	for _, r := range rs {
		r.m.Interrupt()
	}
}

// race runs the builds in step, so that it need keep only the last few events.
func (rs runners) race(expr string, context int) *Parting {
	var next [2]func() (event, bool)
	for side, r := range rs {
		var stop func()
		next[side], stop = iter.Pull(func(yield func(event) bool) { r.events(expr, yield) })
		defer stop()
	}
	p := &Parting{Before: []event{}, Frames: []string{}}
	for {
		a, _ := next[0]()
		b, _ := next[1]()
		if p.Parted = a.Kind != b.Kind || a.Text != b.Text; p.Parted {
			p.Old, p.New = &a, &b
			rs.locate(p)
		}
		if p.Parted || rs[0].end.Kind != "" {
			break
		}
		p.Shared++
		p.Before = append(p.Before, b)
		p.Before = p.Before[max(0, len(p.Before)-context):]
	}
	for side, r := range rs {
		if r.end.Kind == "" {
			r.release(cmp.Or(r.race.Steps, stepsAfterParting))
			next[side]()
		}
	}
	p.OldEnd, p.NewEnd = rs[0].end, rs[1].end
	p.Level = max(rs[0].level, rs[1].level)
	return p
}

func (rs runners) locate(p *Parting) {
	// Up to here the runs agree, so both are in the same calls, unless one has ended.
	calls := rs[1].calls
	for _, c := range slices.Backward(calls) {
		p.Frames = append(p.Frames, c.name)
		if p.suspect == nil && c.pair != nil && c.pair.Changed() {
			p.suspect = c.pair
		}
	}
	p.suspect = cmp.Or(p.suspect, rs[1].lastChanged)
}

func (p printer) parting(run *Parting) {
	p.line("")
	if !run.Parted {
		p.line("The runs agree on %s, and on how they end:", events(run.Shared))
		p.event(" ", run.NewEnd, abridge(run.NewEnd.Text, 0), false)
		return
	}
	if run.Shared == 0 {
		p.line("The runs part at once:")
	} else {
		p.line("The runs part after %s:", events(run.Shared))
	}
	for _, e := range run.Before {
		p.event(" ", e, abridge(e.Text, 0), false)
	}
	p.contrast(*run.Old, *run.New)
	if frames := run.Frames; len(frames) > 0 {
		const most = 8
		if len(frames) > most {
			frames = append(frames[:most:most], "…")
		}
		p.line("  in %s", strings.Join(frames, " < "))
	}
	switch {
	case *run.Old == run.OldEnd && *run.New == run.NewEnd:
	case run.OldEnd == run.NewEnd:
		p.line("")
		p.line("They end alike:")
		p.event(" ", run.NewEnd, abridge(run.NewEnd.Text, 0), false)
	default:
		p.line("")
		p.line("They end with:")
		p.contrast(run.OldEnd, run.NewEnd)
	}
	if run.suspect != nil {
		p.pair(run.suspect)
	}
}

func events(n int64) string {
	if n == 1 {
		return "1 event"
	}
	return fmt.Sprint(n, " events")
}

func (p printer) contrast(a, b event) {
	before, after := abridgeBoth(a.Text, b.Text)
	p.event("-", a, before, true)
	p.event("+", b, after, true)
}

func (p printer) event(mark string, e event, text string, placed bool) {
	if placed && e.Function != "" {
		text = fmt.Sprintf("%-32s  ; at %s+%d, clock %d", text, e.Function, e.PC, e.Clock)
	}
	p.line("%s %-7s %s", mark, e.Kind, text)
}
