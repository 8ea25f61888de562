package tui

import (
	"fmt"
	"slices"
	"strings"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// A valuePage shows a value as a tree.
type valuePage struct {
	name   string
	ref    view.Ref
	nodes  []view.Node
	folded map[string]bool // by path, where the user has chosen
}

// inspect opens a value: as a tree if it has parts, and else whole.
func (m *model) inspect(name string, ref view.Ref) {
	v := &valuePage{name: name, ref: ref, folded: map[string]bool{}}
	v.load(m, func() {
		if v.nodes[0].Foldable {
			m.openPage(newPane(v.table))
		} else {
			v.showWhole(m, 0)
		}
	})
}

func (v *valuePage) load(m *model, then func()) {
	var nodes []view.Node
	m.do(func(s *session.Session) (err error) {
		nodes, err = s.Tree(v.ref, func(n view.Node) bool {
			folded, chosen := v.folded[n.Path]
			return choose(chosen, !folded, n.Depth == 0)
		})
		return err
	}, func() {
		if v.nodes = nodes; then != nil {
			then()
		}
	})
}

func (v *valuePage) showWhole(m *model, i int) {
	node, ref := v.nodes[i], v.ref
	if !node.More {
		ref.Path = node.Path
	}
	m.fetchWhole(v.name+ref.Path, ref, firstBytes, func(whole wholeValue) { m.openPage(whole.page()) })
}

// firstBytes is as much of a value as is printed with no wait.
const firstBytes = 4 << 20

// A wholeValue is all of one in print, or else its start.
type wholeValue struct {
	name, text string
	ref        view.Ref
	cut        bool
}

func (m *model) fetchWhole(name string, ref view.Ref, limit int, then func(wholeValue)) {
	whole := wholeValue{name: name, ref: ref}
	m.do(func(s *session.Session) (err error) {
		whole.text, whole.cut, err = s.WholeUpTo(ref, limit)
		return err
	}, func() { then(whole) })
}

// print shows the value of an expression: in the footer if it is short, else on a page.
func (m *model) print(expr string) {
	ref := view.Ref{Area: view.InExpr, Text: expr}
	m.fetchWhole(expr, ref, firstBytes, func(whole wholeValue) {
		switch {
		case strings.HasPrefix(whole.text, "(keymap "):
			m.inspect(expr, ref)
		case m.fitsFooter(whole.text):
			m.say(strong, "%s", whole.text)
		default:
			m.openPage(whole.page())
		}
	})
}

func (w wholeValue) page() *pane {
	return cachedPage(func(width int) table {
		t := choppedTable(w.text, width)
		if len(w.text) < hugeText {
			t = textTable("", valueRows(w.text, width))
		}
		t.title, t.detail, t.hints = "Value", w.name, []hint{{"W", "who changed this"}}
		t.blame = func(m *model, _ int) { m.blamePart(w.ref) }
		if w.cut {
			t.detail += fmt.Sprintf(" · the first %d MB", (len(w.text)+1<<19)>>20)
			t.hints, t.key = append(t.hints, hint{"m", "more"}), w.key
		}
		return t
	})
}

func (w wholeValue) key(m *model, _ int, key string) bool {
	if p := m.active(); key == "m" {
		m.fetchWhole(w.name, w.ref, 4*len(w.text), func(more wholeValue) { p.build = more.page().build })
	}
	return key == "m"
}

func (v *valuePage) blame(m *model, i int) {
	if ref := v.ref; !v.nodes[i].More {
		ref.Path = v.nodes[i].Path
		m.blamePart(ref)
	}
}

func (v *valuePage) fold(m *model, i int, folded bool) {
	v.folded[v.nodes[i].Path] = folded
	v.load(m, nil)
}

func (v *valuePage) table(_ *scene, width int) table {
	nodes := v.nodes
	return table{
		title: "Value", detail: v.name, length: len(nodes),
		hints: []hint{{"enter", "unfold, or blame"}, {"W", "who changed this"}, {"v", "print whole"}}, blame: v.blame,
		row: func(i int) row {
			n := nodes[i]
			r := row{
				{text: spaces(2 * n.Depth)}, {choose(n.Open, "▾ ", choose(n.Foldable, "▸ ", "  ")), accent},
				{n.Label + when(n.Label != "", ": "), flow}, valueSpan(n.Value, false),
			}
			return spread(r, row{{when(n.Same > 0, fmt.Sprintf("eq #%d ", n.Same)), changed}, {n.Type, faint}}, width)
		},
		open: func(m *model, i int) {
			if nodes[i].Foldable {
				v.fold(m, i, nodes[i].Open)
			} else {
				v.blame(m, i)
			}
		},
		key: func(m *model, i int, key string) bool {
			switch n := nodes[i]; {
			case key == "v":
				v.showWhole(m, i)
			case !slices.Contains([]string{"left", "h", "right", "l"}, key):
				return false
			case key == "right" || key == "l":
				v.fold(m, i, false)
			case n.Open:
				v.fold(m, i, true)
			default:
				for i > 0 && nodes[i].Depth >= n.Depth {
					i--
				}
				m.active().moveTo(i)
			}
			return true
		},
	}
}
