package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/command"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// A prompt reads a line on the last row of the screen.
type prompt struct {
	input         textinput.Model
	label, suffix string
	placeholder   string
	note          string // shown above it

	submit func(text string)
	cancel func()
	edited func(text string)
	// overList is set if the arrows move in the active pane, rather than in history.
	overList bool

	// head is what a command line has before the text, if the text is part of one.
	// Then there are completion and history.
	head      *string
	history   []string
	recalled  int // rows back in history
	draft     string
	choices   []string
	nextShown int // the index in choices of the one that tab gives next
}

// promptMetaKeys move by words, delete words and go through history.
var promptMetaKeys = strings.Fields("alt+b alt+f alt+d alt+n alt+p alt+left alt+right alt+backspace alt+delete")

func (m *model) openPrompt(p *prompt, text string) {
	p.input = textinput.New()
	p.input.Cursor.SetMode(cursor.CursorHide)
	p.input.KeyMap.Paste.Unbind() // it would start a program
	p.input.Focus()
	p.set(text)
	m.prompt = p
}

func (p *prompt) set(text string) {
	p.input.SetValue(text)
	p.input.CursorEnd()
}

func (m *model) openCommandPrompt(text string) {
	m.openPrompt(&prompt{
		label: ":", head: new(""), history: m.history, placeholder: "a command; tab completes",
		submit: func(line string) {
			if line = strings.TrimSpace(line); line == "" {
				return
			}
			m.remember(line)
			switch name, args, _ := strings.Cut(line, " "); {
			case name == "inspect" && args != "":
				m.inspect(args, view.Ref{Area: view.InExpr, Text: args})
			case line == "help":
				m.openPage(newPane(helpTable))
			default:
				m.execute(line)
			}
		},
	}, text)
}

func (m *model) remember(line string) {
	m.history = append(slices.DeleteFunc(m.history, func(old string) bool { return old == line }), line)
}

// askForProgram puts a minibuffer prompt to the user.
func (m *model) askForProgram(question string) {
	answer := func(text *string) {
		m.job.asking = false
		m.worker.Answer(text)
		m.cmds = append(m.cmds, m.worker.wait)
	}
	m.job.asking = true
	// All but the last line of a question, or all of a long one, goes above.
	above, label := "", question
	if cells(question) > m.width*2/3 || strings.Contains(question, "\n") {
		above, label = "\n"+strings.TrimSpace(question), "> "
	}
	m.openPrompt(&prompt{
		label: label, note: "The program asks. Enter answers; esc gives no answer." + above,
		submit: func(text string) { answer(&text) }, cancel: func() { answer(nil) },
	}, "")
}

func (m *model) promptKey(msg tea.KeyMsg) {
	p, name := m.prompt, msg.String()
	if name != "tab" && name != "shift+tab" {
		p.choices = nil
	}
	switch name {
	case "enter":
		m.prompt = nil
		p.submit(p.input.Value())
	case "esc", "ctrl+c", "ctrl+g":
		if m.prompt = nil; p.cancel != nil {
			p.cancel()
		}
	case "up", "ctrl+p", "alt+p":
		m.promptMove(-1)
	case "down", "ctrl+n", "alt+n":
		m.promptMove(1)
	case "tab":
		m.complete(1)
	case "shift+tab":
		m.complete(-1)
	default:
		if msg.Paste {
			// Byte-code from a backtrace has control characters, which Lisp can read as escapes.
			msg.Runes = []rune(safetext.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(msg.Runes))))
		}
		before := p.input.Value()
		if p.input, _ = p.input.Update(msg); p.edited != nil && p.input.Value() != before {
			p.edited(p.input.Value())
		}
	}
}

func (m *model) promptMove(by int) {
	p := m.prompt
	if p.overList {
		m.active().moveBy(by)
		return
	}
	if p.recalled == 0 {
		p.draft = p.input.Value()
	}
	if p.recalled = max(0, min(p.recalled-by, len(p.history))); p.recalled == 0 {
		p.set(p.draft)
	} else {
		p.set(p.history[len(p.history)-p.recalled])
	}
}

// complete finishes the word before the cursor as far as it can, and then goes
// through the choices.
func (m *model) complete(by int) {
	p := m.prompt
	if p.head == nil {
		return
	}
	text := []rune(p.input.Value())
	before, after := string(text[:p.input.Position()]), string(text[p.input.Position():])
	put := func(start string) {
		p.set(start + after)
		p.input.SetCursor(len([]rune(start)))
	}
	if n := len(p.choices); n > 0 {
		p.nextShown = (max(p.nextShown, choose(by < 0, 0, -1)) + by + n) % n
		put(p.choices[p.nextShown])
		return
	}
	var lines []string
	m.do(func(s *session.Session) error {
		lines = command.Complete(s, *p.head+before)
		return nil
	}, func() {
		for i, line := range lines {
			lines[i] = strings.TrimPrefix(line, *p.head)
		}
		switch len(lines) {
		case 0:
			m.say(faint, "nothing completes that")
		case 1:
			put(lines[0] + when(after == "" && *p.head == "" && !strings.Contains(lines[0], " "), " "))
		default:
			p.choices, p.nextShown = lines, -1
			put(commonPrefix(lines[0], lines[len(lines)-1]))
		}
	})
}

func commonPrefix(a, b string) string {
	for i, c := range a {
		if !strings.HasPrefix(b[i:], string(c)) {
			return a[:i]
		}
	}
	return a
}

// choiceRow lists the completions from the present one on.
func (p *prompt) choiceRow(width int) row {
	var r row
	first := max(0, p.nextShown-1)
	for i, line := range p.choices[first:min(len(p.choices), first+width)] {
		word := line[strings.LastIndexAny(line, " ('")+1:]
		r = append(r, span{word, choose(first+i == p.nextShown, inverse, plain)}, span{text: "  "})
	}
	return spread(r, row{{grouped(len(p.choices)) + " choices", faint}}, width)
}

func (p *prompt) draw(width int) row {
	text, at := []rune(p.input.Value()), p.input.Position()
	before := row{{p.label, accent}, {string(text[:at]), plain}}
	rest := span{string(text[at:]), plain}
	if len(text) == 0 {
		rest = span{p.placeholder, faint}
	}
	under := []rune(rest.text + when(rest.text == "", " "))
	r := join(before, row{{string(under[0]), inverse}, {string(under[1:]), rest.style}, {p.suffix, accent}})
	return r.from(before.width() + 3 - width)
}
