package query

import (
	"math"
	"slices"
	"strings"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A Call is one call of a function. Its values are printed as they were then.
type Call struct {
	Clock    int64    `json:"clock"`
	Depth    int      `json:"depth"`
	Function string   `json:"function"`
	Args     []string `json:"args"`
	// One of these is set, unless the call has not ended.
	Value string `json:"value,omitempty"`
	Exit  string `json:"exit,omitempty"`

	site       history.Site
	begin, end history.Moment
	callees    int
	unlisted   int            // of those
	resume     history.Moment // of the first of these
}

// Ended reports whether the call has its Value or its Exit.
func (c *Call) Ended() bool { return c.Value != "" || c.Exit != "" }

// String spells the call and its outcome.
func (c *Call) String() string {
	text := "(" + strings.Join(append([]string{c.Function}, c.Args...), " ") + ")"
	switch {
	case c.Value != "":
		return text + " → " + c.Value
	case c.Exit != "":
		return text + " is left by " + c.Exit
	}
	return text + " has not returned"
}

// Indent returns the space before a call at a depth.
func Indent(depth int) string {
	const deepest = 30
	return strings.Repeat("  ", min(depth, deepest))
}

// A CallLog follows the calls of a run at nearly full speed, and describes those that are wanted.
type CallLog struct {
	// Names, if any, are the only functions that are wanted.
	Names []string
	// Own leaves out those that are not of the file being debugged.
	Own bool
	// Whole has values printed whole, as by prin1.
	Whole bool
	// Wanted is asked of each call of those functions, as it begins. The caller is nil
	// unless that was wanted.
	Wanted func(depth int, caller *Call) bool
	// Begun gets a call that was wanted, and Ended, if set, is told when one has its outcome.
	Begun func(*Call)
	Ended func()

	h      *history.History
	p      *inspect.Program
	open   []opened
	thread int
	parked map[int][]opened
	named  map[*vm.Code]bool
	exit   func() string // describes the latest throw or signal
}

type opened struct {
	frame int
	call  *Call // nil unless it was wanted
}

// Goal returns the goal under which the calls are followed, from where the run is paused.
func (l *CallLog) Goal(h *history.History) history.Goal {
	l.h, l.p, l.named, l.parked = h, h.Program(), map[*vm.Code]bool{}, map[int][]opened{}
	l.exit = func() string { return "a non-local exit" }
	for _, index := range slices.Backward(l.p.Calls()) {
		l.open = append(l.open, opened{frame: index})
	}
	g := history.NewSurvey(func(p *history.Point) {
		if v := p.Value; p.Kind == vm.Signalled {
			l.exit = func() string { return "the error " + l.spell(v) }
		} else if p.Kind == vm.Thrown && len(l.p.M.Frame(p.Depth-1).Args) > 0 {
			tag := l.p.M.Frame(p.Depth - 1).Args[0]
			l.exit = func() string { return "a throw of " + l.spell(v) + " to " + l.spell(tag) }
		}
	})
	g.Observe, g.Probe = vm.Signalled|vm.Thrown, &vm.Probe{Called: l.called, Left: l.left}
	return g
}

func (l *CallLog) spell(v lisp.Value) string {
	if l.Whole {
		return l.p.M.Prin1(v)
	}
	return l.p.PreviewUpTo(v, 2*inspect.BriefPreview)
}

func (l *CallLog) followThread() {
	if thread := l.p.M.Thread(); thread != l.thread {
		l.parked[l.thread] = l.open
		l.thread, l.open = thread, l.parked[thread]
	}
}

func (l *CallLog) isNamed(callee lisp.Value, code *vm.Code) bool {
	if code == nil {
		return !l.Own && (slices.Contains(l.Names, callee.Name()) || callee.Subr() != nil && slices.Contains(l.Names, callee.Subr().Name))
	}
	named, known := l.named[code]
	if !known {
		f := l.p.M.Frame(l.p.M.Depth() - 1).Func
		named = l.Names == nil || slices.ContainsFunc(l.Names, func(name string) bool {
			spec := breakpoints.Spec{Kind: breakpoints.Address, Name: name}
			return l.h.Matcher().Covers(spec, f, code.Instructions()[:min(1, len(code.Instructions()))]) != nil
		})
		named = named && (!l.Own || l.p.IsOwn(f))
		l.named[code] = named
	}
	return named
}

func (l *CallLog) called(callee lisp.Value, code *vm.Code, args []lisp.Value) {
	m := l.p.M
	l.followThread()
	depth, caller := len(l.open), (*Call)(nil)
	l.open = append(l.open, opened{frame: m.Depth() - 1})
	if m.Preparing() || (l.Names != nil || l.Own) && !l.isNamed(callee, code) {
		return
	}
	if depth > 0 && l.open[depth-1].call != nil {
		caller = l.open[depth-1].call
		caller.callees++
	}
	if !l.Wanted(depth, caller) {
		return
	}
	start := l.h.Start()
	c := &Call{Depth: depth, Function: l.p.FrameName(m.Frame(m.Depth() - 1)), Args: make([]string, len(args)), site: siteOfCall(l.h, code)}
	c.Clock, c.begin = max(0, c.site.Clock-start.Clock), history.Moment{Phase: start.Phase, Position: m.Position()}
	for i, arg := range args {
		c.Args[i] = l.spell(arg)
	}
	l.open[depth].call = c
	l.Begun(c)
}

// siteOfCall returns where the arguments of the call that has just begun can be seen.
func siteOfCall(h *history.History, code *vm.Code) history.Site {
	if code != nil {
		return history.Site{Moment: history.InstructionAt(h.Start().Phase, h.Program().M.Clock())}
	}
	site := h.Site()
	if site.Depth == 0 {
		site.Part = history.Whole
	}
	return site
}

func (l *CallLog) left(v lisp.Value, unwinding bool) {
	l.followThread()
	last := len(l.open) - 1
	if last < 0 || l.open[last].frame != l.p.M.Depth()-1 {
		return
	}
	c := l.open[last].call
	if l.open = l.open[:last]; c == nil {
		return
	}
	if c.end = (history.Moment{Phase: c.begin.Phase, Position: l.p.M.Position(), Part: history.Inside}); unwinding {
		c.Exit = l.exit()
	} else {
		c.Value = l.spell(v)
	}
	if l.Ended != nil {
		l.Ended()
	}
}

// Calls asks for a part of the call tree, or for the calls of one function. The zero
// value asks for as much of the whole tree as is fit to be read.
type Calls struct {
	Name string
	// From is the moment of the first call that counts.
	From history.Moment
	// OneLevel asks for none of the callees.
	OneLevel bool

	until history.Moment // of the caller's end, if there is one
	depth int
}

const (
	mostSiblings = 100
	mostRows     = 1000
)

// Answer lists the calls, as far as the run has been.
func (q Calls) Answer(h *history.History) ([]Row, error) {
	end, base := h.End(), h.Start().Clock
	if q.until.Phase == end.Phase && q.until != (history.Moment{}) && q.until.Before(end) {
		end = q.until
	}
	if _, _, err := h.Rewind(q.From, end); err != nil {
		return nil, err
	}
	root, deepest := &Call{Depth: q.depth - 1}, math.MaxInt
	if q.OneLevel {
		deepest = q.depth
	}
	var list []*Call
	l := &CallLog{Begun: func(c *Call) {
		// The tree loses its deepest level rather than its end.
		for list = append(list, c); len(list) > mostRows && q.Name == ""; {
			deepest = slices.MaxFunc(list, func(a, b *Call) int { return a.Depth - b.Depth }).Depth - 1
			list = slices.DeleteFunc(list, func(c *Call) bool { return c.Depth > deepest })
		}
	}}
	room := mostSiblings
	if q.Name != "" {
		l.Names, room = []string{q.Name}, mostRows
	}
	l.Wanted = func(depth int, caller *Call) bool {
		if q.Name == "" && (depth > deepest || depth < q.depth || depth > q.depth && caller == nil) {
			return false
		}
		now := history.Moment{Phase: end.Phase, Position: l.p.M.Position()}
		if now.Before(q.From) || end.Before(now) {
			return false
		} else if q.Name != "" || depth == q.depth {
			caller = root
			caller.callees++
		}
		if caller.callees > room {
			if caller.unlisted++; caller.unlisted == 1 {
				caller.resume = now
			}
		}
		return caller.unlisted == 0
	}
	if err := h.Survey(l.Goal(h), end); err != nil {
		return nil, err
	}
	root.end = q.until
	return q.rows(root, list, base), nil
}

func (q Calls) rows(root *Call, list []*Call, base int64) (rows []Row) {
	path := []*Call{root}
	closeDownTo := func(depth int) {
		for ; len(path) > 0 && path[len(path)-1].Depth >= depth; path = path[:len(path)-1] {
			if c := path[len(path)-1]; c.unlisted > 0 {
				more := &Calls{Name: q.Name, From: c.resume, OneLevel: true, until: c.end, depth: c.Depth + 1}
				rows = append(rows, Row{Clock: c.resume.Clock - base, Depth: more.depth, Text: andMore(c.unlisted, "call"), Rest: more})
			}
		}
	}
	for i, c := range list {
		row := Row{Clock: c.Clock, Text: c.String(), Site: &c.site}
		if q.Name == "" {
			closeDownTo(c.Depth)
			if row.Depth = c.Depth; i+1 < len(list) && list[i+1].Depth > c.Depth {
				path = append(path, c)
			} else {
				row.Folded = c.callees
			}
		}
		if c.callees > 0 || q.Name != "" {
			row.Callees = &Calls{From: c.begin, OneLevel: true, until: c.end, depth: c.Depth + 1}
		}
		rows = append(rows, row)
	}
	closeDownTo(root.Depth)
	return rows
}
