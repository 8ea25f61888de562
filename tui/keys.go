package tui

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/internal/debug/command"
)

// splitKeys parts the keys that were typed so fast that they came as one.
func splitKeys(msg tea.KeyMsg) (keys []tea.KeyMsg) {
	if msg.Type == tea.KeyCtrlJ {
		// This is what enter becomes if it is typed before the terminal is raw.
		msg.Type = tea.KeyEnter
	}
	if msg.Type != tea.KeyRunes || msg.Paste {
		return []tea.KeyMsg{msg}
	}
	for i, c := range msg.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{c}, Alt: msg.Alt && i == 0})
	}
	return keys
}

// urgentKey handles the keys that do not wait for a job.
func (m *model) urgentKey(msg tea.KeyMsg) bool {
	key, _ := command.KeyFor(msg.String())
	switch {
	case key.Action == command.Suspend:
		m.cmds = append(m.cmds, suspend())
	case key.Action == command.Redraw:
		m.cmds = append(m.cmds, tea.ClearScreen)
	case key.Action == command.Interrupt && m.job != nil:
		if m.interrupt(); m.job.asking {
			m.promptKey(msg)
		}
	case key.Line == "quit" && m.slow() && m.scene != nil && m.prompt == nil && !slices.ContainsFunc(m.queue, m.startsTyping):
		m.quit(nil)
	default:
		return false
	}
	return true
}

// startsTyping reports whether the keys after this one may be text.
func (m *model) startsTyping(msg tea.Msg) bool {
	press, _ := msg.(tea.KeyMsg)
	key, _ := command.KeyFor(press.String())
	return m.picking() || slices.Contains([]command.Action{command.Prompt, command.Search, command.Pick, command.Open, command.BlameAtCursor}, key.Action)
}

func (m *model) key(msg tea.KeyMsg) {
	m.messages = nil
	name, p := msg.String(), m.active()
	key, bound := command.KeyFor(name)
	if msg.Alt && !bound && (m.prompt == nil || !slices.Contains(promptMetaKeys, name)) {
		// Escape and another key in quick succession look like this.
		msg.Alt = false
		m.queue = slices.Insert(m.queue, 0, tea.Msg(tea.KeyMsg{Type: tea.KeyEsc}), tea.Msg(msg))
		return
	} else if m.prompt != nil {
		m.promptKey(msg)
		return
	}
	count, counting := m.count, false
	defer func() { m.count = choose(counting, m.count, 0) }()
	switch {
	case msg.Paste:
		m.openCommandPrompt("")
		m.promptKey(msg)
	case p.key != nil && p.key(m, p.cursor, name):
	case len(m.pages) > 0 && !m.picking() && (name == "q" || name == "?" && p.title == helpTitle):
		m.back()
	case len(m.pages) > 0 && name == " ":
		p.moveBy(p.rows())
	case len(name) == 1 && name[0] >= '0' && name[0] <= '9':
		const most = 1 << 40
		m.count, counting = min(count*10+int(name[0]-'0'), most), true
	case bound:
		m.act(key, count)
	case msg.Type == tea.KeyRunes:
		m.say(faint, "%s does nothing here; ? lists the keys", name)
	}
}

func (m *model) act(key command.Key, count int) {
	p, n := m.active(), max(1, count)
	switch key.Action {
	case command.Run:
		m.execute(key.Counted(count))
	case command.Prompt:
		m.openCommandPrompt(key.Line)
	case command.UntilCursor:
		m.onRow(func(t table) func(*model, int) { return t.runTo })
	case command.BreakAtCursor:
		m.onRow(func(t table) func(*model, int) { return t.toggle })
	case command.BreakOnOpcode:
		m.toggleOpcode()
	case command.OriginAtCursor:
		m.origin()
	case command.BlameAtCursor:
		m.blame()
	case command.ListNotices:
		m.openPage(textPage("Notices", "", cmp.Or(strings.Join(m.notices, "\n"), "none so far")))
	case command.ListBreakpoints:
		m.openPage(newPane(breakpointsTable))
	case command.ToggleSource:
		m.toggleSource()
	case command.ToggleStages:
		m.toggleStages()
	case command.Pick:
		m.pick()
	case command.ShowHelp:
		m.openPage(newPane(helpTable))
	case command.Search:
		m.openSearch()
	case command.SearchAgain:
		m.searchAgain()
	case command.Open:
		if p.open != nil && p.length > 0 {
			p.open(m, p.cursor)
		}
	case command.Close:
		m.back()
	case command.Interrupt:
		m.say(faint, "nothing is running; q quits")
	default:
		m.actOnView(key.Action, n)
	}
}

func (m *model) actOnView(action command.Action, n int) {
	const columns = 4 // for each row
	switch p := m.active(); action {
	case command.NextPane:
		m.cycleFocus(1)
	case command.PreviousPane:
		m.cycleFocus(-1)
	case command.Zoom:
		m.zoomed = !m.zoomed
	case command.HidePane:
		m.hidePane()
	case command.ListPanes:
		m.openPage(newPane(m.panes.table))
	case command.ResetPanes:
		m.resetPanes()
	case command.Taller, command.Shorter:
		m.resizePane(false, choose(action == command.Taller, n, -n))
	case command.Wider, command.Narrower:
		m.resizePane(true, columns*choose(action == command.Wider, n, -n))
	case command.CursorDown:
		p.moveBy(n)
	case command.CursorUp:
		p.moveBy(-n)
	case command.ScrollLeft:
		p.pan(m.scene, -n)
	case command.ScrollRight:
		p.pan(m.scene, n)
	case command.PageDown:
		p.moveBy(n * p.rows())
	case command.PageUp:
		p.moveBy(-n * p.rows())
	case command.CursorFirst:
		p.moveBy(-p.length)
	case command.CursorLast:
		p.moveBy(p.length)
	}
}

// onRow does something at the cursor of the active pane or, if that cannot, of the code.
func (m *model) onRow(action func(table) func(*model, int)) {
	for _, p := range []*pane{m.active(), m.panes.code} {
		if do := action(p.table); do != nil && p.length > 0 && slices.Contains(m.visible, p) {
			do(m, p.cursor)
			return
		}
	}
	m.say(faint, noInstruction)
}

const noInstruction = "the cursor is on no instruction"

func (m *model) cycleFocus(by int) {
	if len(m.pages) == 0 {
		present := m.panes.present(m.scene)
		m.focus = present[(slices.Index(present, m.focus)+by+len(present))%len(present)]
		m.focus.scrolled, m.search = false, nil
	}
}

func (m *model) openPage(p *pane) { m.pages, m.search = append(m.pages, p), nil }

// back undoes the last thing that changed the view.
func (m *model) back() {
	switch {
	case m.search != nil:
		m.search = nil
	case len(m.pages) > 0:
		m.pages = m.pages[:len(m.pages)-1]
	case m.zoomed:
		m.zoomed = false
	case len(m.trail) > 0:
		m.leaveFunction()
	default:
		m.focus, m.panes.code.homing = m.panes.code, true
	}
}
