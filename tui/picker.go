package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// A picker is the list of a package's functions, with a preview of one.
type picker struct {
	all, matches []view.Function
	filter       string
	list         *pane

	preview   *pane
	previewed string // the name that code and problem are about
	code      *view.Code
	problem   error
}

func (m *model) picking() bool { return m.picker != nil && m.active() == m.picker.list }

func (m *model) pick() {
	var functions []view.Function
	m.do(func(s *session.Session) error {
		functions = s.Functions()
		return nil
	}, func() { m.openPicker(functions) })
}

// openPicker starts on the function that was picked last.
func (m *model) openPicker(functions []view.Function) {
	// What can be called is what most people look for.
	slices.SortStableFunc(functions, func(a, b view.Function) int { return choose(a.Callable, 0, 1) - choose(b.Callable, 0, 1) })
	k := &picker{all: functions, matches: functions}
	k.list, k.preview = newPane(k.table), newPane(k.previewTable)
	if last := m.picker; last != nil {
		k.list.moveTo(slices.IndexFunc(functions, func(f view.Function) bool { return f.Name == last.previewed }))
	}
	m.picker, m.pages = k, []*pane{k.list}
}

func (k *picker) arrange(l *layout, b box) {
	if b.width < 60 {
		l.put(k.list, b)
		return
	}
	left, right := b.splitAt(b.width / 2)
	l.put(k.list, left)
	l.put(k.preview, right)
}

// refreshPreview fetches the code under the picker's cursor, if that has moved.
func (m *model) refreshPreview() {
	k := m.picker
	if !m.picking() || len(k.matches) == 0 || k.matches[k.list.cursor].Name == k.previewed {
		return
	}
	k.previewed = k.matches[k.list.cursor].Name
	name := k.previewed
	var code *view.Code
	m.try(func(s *session.Session) (err error) {
		code, err = s.Listing(name)
		return err
	}, func(err error) { k.code, k.problem, k.preview.builtFor, k.preview.homing = code, err, 0, true })
}

// setFilter keeps the names that have all its words, the best matches first.
func (k *picker) setFilter(filter string) {
	words := strings.Fields(strings.ToLower(filter))
	k.filter, k.matches = filter, slices.DeleteFunc(slices.Clone(k.all), func(f view.Function) bool {
		name := strings.ToLower(f.Name)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(name, word) })
	})
	rank := func(f view.Function) int {
		return slices.Index([]bool{strings.EqualFold(f.Name, strings.TrimSpace(filter)), f.Callable && strings.HasPrefix(f.Name, filter), f.Callable, true}, true)
	}
	if len(words) > 0 {
		slices.SortStableFunc(k.matches, func(a, b view.Function) int { return cmp.Or(rank(a)-rank(b), len(a.Name)-len(b.Name)) })
	}
	k.list.builtFor, k.list.homing, k.preview.builtFor = 0, true, 0
}

func (k *picker) table(s *scene, width int) table {
	matches := k.matches
	t := table{
		title: "Functions", detail: grouped(len(k.all)), length: len(matches),
		empty: choose(len(k.all) == 0, "the file defines none; :call EXPR evaluates anything", "no name matches"),
		hints: []hint{{"enter", "call"}, {"/", "filter"}, {"b", "break"}, {"tab", "read the code"}, {":", "command"}},
		row: func(i int) row {
			f := matches[i]
			mark := view.Unmarked
			for _, b := range s.Breakpoints {
				if b.Name == f.Name && (b.Kind == breakpoints.Entry || b.Kind == breakpoints.Address) {
					mark = max(mark, choose(b.Disabled, view.MarkDisabled, view.MarkEnabled))
				}
			}
			r := row{breakMark(mark), gap, {f.Name, plain}, gap, {f.Signature, faint}}
			return spread(r, row{{choose(f.Command, "command", when(f.Kind != "function", f.Kind)), flow}}, width)
		},
		open:   func(m *model, i int) { m.askForArguments(matches[i]) },
		toggle: func(m *model, i int) { m.toggle(placeSpec(matches[i].Name, 0), func() { k.previewed = "" }) },
		key:    k.key,
	}
	if k.filter != "" {
		t.detail = fmt.Sprintf("%s of %s with %q", grouped(len(matches)), t.detail, k.filter)
	}
	return t
}

// key lets any character that has no use here start the filter.
func (k *picker) key(m *model, i int, key string) bool {
	switch {
	case key == "esc" && k.filter != "":
		k.setFilter("")
	case key == "tab" && len(k.matches) > 0:
		m.visit(k.matches[i].Name, 0, m.complain)
	case key == "/":
		k.openFilter(m, "")
	case utf8.RuneCountInString(key) == 1 && !strings.Contains("jkGbBq?: ", key):
		k.openFilter(m, key)
	default:
		return false
	}
	return true
}

func (k *picker) openFilter(m *model, text string) {
	k.setFilter(text)
	m.openPrompt(&prompt{
		label: "/", placeholder: "part of a name", overList: true, edited: k.setFilter,
		note: "Enter calls the function; esc keeps the filter, for b and tab.",
		submit: func(string) {
			if len(k.matches) > 0 {
				m.askForArguments(k.matches[k.list.cursor])
			}
		},
	}, text)
}

func (k *picker) previewTable(_ *scene, width int) table {
	if k.code == nil || len(k.matches) == 0 {
		if k.problem != nil && len(k.matches) > 0 {
			return textTable(k.previewed, wrap(k.problem.Error(), faint, width))
		}
		return table{title: "Preview"}
	}
	const docRows = 8
	var doc []row
	if text := strings.TrimSpace(k.code.Doc); text != "" {
		// Doc strings are filled for 70 columns.
		first, _, _ := strings.Cut(text, "\n\n")
		doc = append(shorten(wrap(choose(width < 72, strings.ReplaceAll(first, "\n", " "), text), literal, width), docRows, width), nil)
	}
	code := listing(k.code, width)
	return table{
		title: code.title, detail: code.detail, prose: true, length: len(doc) + code.length,
		row: func(i int) row {
			if i < len(doc) {
				return doc[i]
			}
			return code.row(i - len(doc))
		},
	}
}

// askForArguments reads the rest of a call, and starts it.
func (m *model) askForArguments(f view.Function) {
	if f.Call != "" {
		m.remember("call " + f.Call)
		m.focus = m.panes.code
		m.executeThen("call "+f.Call, m.complain)
		return
	}
	if !f.Callable {
		m.visit(f.Name, 0, m.complain)
		m.say(faint, "this %s cannot be called by name; set a breakpoint in it, and call what uses it", f.Kind)
		return
	}
	parameters := strings.TrimSuffix(strings.TrimPrefix(f.Signature, "("), ")")
	head := "call (" + f.Spelling + " "
	p := &prompt{
		label: strings.TrimPrefix(head, "call "), suffix: ")", placeholder: parameters, head: &head,
		note: fmt.Sprintf("Arguments of %s %s, as Lisp: quote lists and symbols.", f.Name, f.Signature),
	}
	if f.Command {
		p.note = f.Name + " is a command: enter calls it interactively." + when(parameters != "", " Or give its arguments, as Lisp.")
	} else if parameters == "" {
		p.note = f.Name + " takes no arguments; enter calls it."
	}
	for _, line := range m.history {
		if args, ok := strings.CutPrefix(line, head); ok {
			p.history = append(p.history, strings.TrimSuffix(args, ")"))
		}
	}
	p.submit = func(args string) {
		if args = strings.TrimSpace(args); args == "" && !f.Command && parameters != "" && parameters[0] != '&' {
			m.prompt = p
			m.say(bad, "%s needs arguments", f.Name)
			return
		}
		line := choose(f.Command && args == "", "call (call-interactively '"+f.Spelling, strings.TrimSpace(head+args)) + ")"
		m.remember(line)
		m.focus = m.panes.code
		m.executeThen(line, func(err error) {
			m.prompt = p
			m.complain(err)
		})
	}
	m.openPrompt(p, "")
}
