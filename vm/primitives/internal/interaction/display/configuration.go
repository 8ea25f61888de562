package display

import (
	"slices"

	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
	"elcdbg/vm/text"
)

var configurationPrimitives = []primitive{
	onFrame("current-window-configuration", 0, 1, liveFrame, currentConfiguration),
	def("set-window-configuration", 1, 3, setConfiguration),
	script.Def("window-configuration-p", 1, 1, func(_ *script.Run, a []lisp.Value) lisp.Value {
		_, ok := lisp.As[*configuration](a[0])
		return lisp.Bool(ok)
	}),
	def("window-configuration-frame", 1, 1, func(s screen, a []lisp.Value) lisp.Value {
		s.configuration(a[0])
		return s.frame.Value()
	}),
	def("window-configuration-equal-p", 2, 2, compareConfigurations),
	def("compare-window-configurations", 2, 2, compareConfigurations),
}

// configuration is a window configuration. It never changes.
type configuration struct {
	lisp.Handle
	root, selected *window
	current        *text.Buffer
	scrollWindow   lisp.Value
	windows        []savedWindow
}

type savedWindow struct {
	window *window
	layout
	start, point *text.Marker
	parameters   lisp.Value // the persistent ones; one that was absent is just its name
}

var symConfiguration = lisp.Known("window-configuration")

func (*configuration) TypeOf() lisp.Value { return symConfiguration }
func (*configuration) String() string     { return "#<window-configuration>" }

func (s screen) configuration(v lisp.Value) *configuration {
	c, ok := lisp.As[*configuration](v)
	s.Require(ok, "window-configuration-p", v)
	return c
}

func (s screen) allWindows() []*window { return append(s.root.subtree(), s.mini) }

func currentConfiguration(s screen, _ []lisp.Value) lisp.Value {
	c := &configuration{root: s.root, selected: s.selected, current: s.Buffer()}
	c.Init(c)
	if s.Prim("active-minibuffer-window").IsTrue() {
		c.scrollWindow = s.Var("minibuffer-scroll-window")
	}
	for _, w := range s.allWindows() {
		saved := savedWindow{window: w, layout: w.layout}
		if w.live() {
			saved.start = w.buffer.MarkerAt(s.Heap, w.start.Position(), false)
			saved.point = w.buffer.MarkerAt(s.Heap, s.pointOf(w), s.local(w, "window-point-insertion-type").IsTrue())
		}
		for rule := range s.Var("window-persistent-parameters").Items {
			entry := rule.Car()
			if present := s.Assq(entry, w.parameters); present.IsCons() {
				entry = lisp.Cons(entry, present.Cdr())
			}
			if rule.Cdr().IsTrue() {
				saved.parameters = lisp.Cons(entry, saved.parameters)
			}
		}
		c.windows = append(c.windows, saved)
	}
	return c.Value()
}

func setConfiguration(s screen, a []lisp.Value) lisp.Value {
	c := s.configuration(a[0])
	if c == nil {
		return lisp.Nil
	}
	// Point is not restored in the buffer that was current.
	point := c.current.Point()
	if c.selected != s.selected && c.selected.buffer == c.current && s.selected.buffer == c.current {
		point = c.selected.point.Position()
	}
	for _, saved := range c.windows {
		if w := saved.window; w.live() && w != s.mini && w.buffer != saved.buffer && s.Defined("record-window-buffer") {
			s.Lisp("record-window-buffer", w.Value())
		}
	}
	if !s.OK() {
		return lisp.Nil
	}
	orphans := s.restoreTree(c)
	if c.selected.buffer == c.current {
		c.selected.point.Set(s.Heap, c.current, c.current.Clip(point))
	}
	s.enter(c.selected)
	s.resizeFrame(s.size[horizontal], s.size[vertical]-s.frame.topMargin())
	for _, w := range orphans {
		if w.live() && w != s.root {
			s.Lisp("delete-window", w.Value())
		}
	}
	s.selectWindow(s.selected, true)
	if c.current.Live() {
		if s.SetBuffer(c.current); s.selected.buffer != c.current {
			c.current.SetPoint(s.Heap, c.current.Clip(point))
		}
	}
	s.SetVar("minibuffer-scroll-window", c.scrollWindow)
	return lisp.T
}

// restoreTree brings back the saved windows. It returns those that were dedicated
// to a buffer which has since been killed.
func (s screen) restoreTree(c *configuration) (orphans []*window) {
	s.keepPoint()
	type view struct {
		buffer       *text.Buffer
		start, point int
	}
	views := map[*window]view{}
	for _, w := range s.cycle(lisp.T) {
		views[w] = view{w.buffer, w.start.Position(), w.point.Position()}
	}
	s.discard(s.root)
	set(s, &s.root, c.root)
	for _, saved := range c.windows {
		w := saved.window
		set(s, &w.layout, saved.layout)
		for entry := range saved.parameters.Items {
			if entry.IsCons() {
				s.put(&w.parameters, entry.Car(), entry.Cdr())
			} else if s.Assq(entry, w.parameters).IsCons() {
				s.put(&w.parameters, entry, lisp.Nil)
			}
		}
		switch now, shown := views[w]; {
		case saved.buffer == nil:
		case saved.buffer.Live():
			s.attach(w, saved.buffer, saved.start.Position(), saved.point.Position())
		case shown:
			s.attach(w, now.buffer, now.start, now.point)
		default:
			if s.attach(w, s.spareBuffer(), 1, 1); w.dedicated.IsTrue() {
				orphans = append(orphans, w)
			}
			s.Assign(&w.dedicated, lisp.Nil)
		}
	}
	return orphans
}

func compareConfigurations(s screen, a []lisp.Value) lisp.Value {
	x, y := s.configuration(a[0]), s.configuration(a[1])
	sameExtent := func(p, q extent) bool {
		shares := s.Prim("=", p.normal, q.normal).IsTrue()
		p.normal = q.normal
		return shares && p == q
	}
	return lisp.Bool(s.OK() && x.current == y.current && slices.EqualFunc(x.windows, y.windows, func(p, q savedWindow) bool {
		return (p.window == x.selected) == (q.window == y.selected) && p.buffer == q.buffer && len(p.children) == len(q.children) &&
			slices.EqualFunc(p.extent[:], q.extent[:], sameExtent) && p.margins == q.margins && p.dedicated == q.dedicated &&
			p.displayTable == q.displayTable && p.combinationLimit == q.combinationLimit
	}))
}
