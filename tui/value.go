package tui

import (
	"fmt"
	"slices"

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
	var text string
	m.do(func(s *session.Session) (err error) {
		text, err = s.Whole(ref)
		return err
	}, func() { m.openPage(wholePage(v.name+ref.Path, ref, text)) })
}

// wholePage shows all of a printed value.
func wholePage(name string, ref view.Ref, text string) *pane {
	return cachedPage(func(width int) table {
		t := choppedTable(text, width)
		if len(text) < hugeText {
			t = textTable("", valueRows(text, width))
		}
		t.title, t.detail, t.hints = "Value", name, []hint{{"W", "who changed this"}}
		t.blame = func(m *model, _ int) { m.blamePart(ref) }
		return t
	})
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
