package tui

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"syscall"

	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/internal/debug/command"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// model is the root: it routes input to the panes and the prompt, and jobs to the worker.
type model struct {
	worker *worker
	theme  *theme
	scene  *scene // nil until the file has loaded

	width, height int
	panes         *panes
	settingsFile  string // or "" if they are not kept
	focus         *pane
	zoomed        bool
	pages         []*pane // each covers the main view, and the pages before it
	picker        *picker
	visible       []*pane
	trail         []visit // the functions that the user has followed links to

	prompt     *prompt
	history    []string
	search     *regexp.Regexp // whose matches are marked
	lastSearch string
	count      int
	messages   []span   // for the footer, until the next key
	notices    []string // the last of all that there have been

	awaited <-chan struct{} // the check whose end will be heard of

	job     *job
	queue   []tea.Msg // input that waits for the job
	cmds    []tea.Cmd
	failure error
}

// A job is work on the session that is under way.
type job struct {
	then        func(error) // runs in Update, with the new scene
	ticks       int
	asking      bool
	interrupted bool
}

// A lineMsg is a command from the command line.
type lineMsg string

func newModel(config session.Config, commands []string, remarks io.Reader, t *theme) *model {
	m := &model{worker: newWorker(config, remarks), theme: t, panes: newPanes()}
	m.focus = m.panes.code
	for _, line := range commands {
		m.queue = append(m.queue, lineMsg(line))
	}
	return m
}

func (m *model) Init() tea.Cmd {
	var functions []view.Function
	m.try(func(s *session.Session) error {
		err := s.Start()
		if err == nil && s.Stop().Reason == view.Ready {
			functions = s.Functions()
		}
		return err
	}, func(err error) {
		if err != nil {
			m.quit(err)
			return
		}
		if n := len(m.scene.Breakpoints); n > 0 {
			m.say(faint, "%d breakpoint%s set; B lists them", n, choose(n == 1, " is", "s are"))
		}
		m.sayFindings()
		if len(functions) > 0 {
			m.openPicker(functions)
		}
		m.offerCalls()
	})
	return m.flush()
}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
	case tea.KeyMsg:
		for _, key := range splitKeys(msg) {
			if !m.urgentKey(key) {
				m.queue = append(m.queue, key)
			}
			m.drain()
		}
	case tea.MouseMsg:
		if !m.slow() && msg.Action == tea.MouseActionPress {
			m.queue = append(m.queue, msg)
		}
	case syscall.Signal:
		if msg == syscall.SIGINT && m.slow() {
			m.interrupt()
		} else {
			m.quit(killedBy(msg))
		}
	case tickMsg:
		// An interrupt that came just before the motion began was not heard.
		if m.job.ticks++; m.job.interrupted {
			m.worker.Session.Interrupt()
		}
		m.cmds = append(m.cmds, m.worker.wait)
	case askMsg:
		m.askForProgram(string(msg))
	case checkedMsg:
		m.queue = append(m.queue, msg)
	case doneMsg:
		m.finish(msg)
	}
	if m.drain(); m.job == nil {
		m.refreshPreview()
	}
	return m, m.flush()
}

func (m *model) flush() tea.Cmd {
	cmd := tea.Batch(m.cmds...)
	m.cmds = nil
	return cmd
}

// drain handles the input that waits, until some of it starts a job.
func (m *model) drain() {
	for m.arrange(); len(m.queue) > 0 && (m.job == nil && m.scene != nil || m.job != nil && m.job.asking); m.arrange() {
		i := 0
		if m.job != nil {
			// Commands from the command line wait until the program has its answer.
			if i = slices.IndexFunc(m.queue, isFromUser); i < 0 {
				return
			}
		}
		msg := m.queue[i]
		if i == 0 {
			m.queue = m.queue[1:]
		} else {
			m.queue = slices.Delete(m.queue, i, i+1)
		}
		switch msg := msg.(type) {
		case tea.KeyMsg:
			m.key(msg)
		case tea.MouseMsg:
			m.mouse(msg)
		case lineMsg:
			m.execute(string(msg))
		case checkedMsg:
			m.showLateFindings()
		}
	}
}

func isFromUser(msg tea.Msg) bool {
	_, isKey := msg.(tea.KeyMsg)
	_, isMouse := msg.(tea.MouseMsg)
	return isKey || isMouse
}

// try starts a job, and gives its error to then.
func (m *model) try(work func(*session.Session) error, then func(error)) {
	m.job = &job{then: then}
	m.worker.start(work, m.browsing())
	m.cmds = append(m.cmds, m.worker.wait)
}

// do starts a job. If it fails, the user is told; if not, then runs.
func (m *model) do(work func(*session.Session) error, then func()) {
	m.try(work, func(err error) {
		if err != nil {
			m.complain(err)
		} else if then != nil {
			then()
		}
	})
}

func (m *model) finish(done doneMsg) {
	then := m.job.then
	m.job = nil
	if done.scene != nil {
		if m.scene != nil && showsLimple(m.scene) != showsLimple(done.scene) {
			m.panes.code.homing = true
		}
		if m.scene != nil && m.scene.Run != done.scene.Run {
			m.panes.answer, m.panes.printed = nil, false
		}
		m.scene, m.panes.printed = done.scene, m.panes.printed || done.scene.Output != ""
		m.invalidate()
		m.awaitFindings()
	}
	then(done.err)
	m.notify(done.notices)
}

// invalidate has every table made afresh.
func (m *model) invalidate() {
	for _, p := range append(m.panes.all(), m.pages...) {
		p.builtFor = 0
	}
}

// slow reports whether a job has run for long enough to be shown.
func (m *model) slow() bool { return m.job != nil && m.job.ticks > 0 && !m.job.asking }

func (m *model) interrupt() {
	m.queue, m.job.interrupted = nil, true
	m.worker.Session.Interrupt()
}

func (m *model) quit(failure error) {
	m.queue, m.failure = nil, failure
	m.cmds = append(m.cmds, tea.Quit)
}

// execute runs a debugger command.
func (m *model) execute(line string) { m.executeThen(line, m.complain) }

func (m *model) executeThen(line string, failed func(error)) {
	if expr, ok := command.Printed(line); ok {
		m.print(expr)
		return
	}
	var result command.Result
	m.try(func(s *session.Session) (err error) {
		result, err = command.Execute(s, line)
		return err
	}, func(err error) {
		switch {
		case result.Quit:
			m.quit(nil)
		case result.Moved:
			m.moved()
		}
		if result.Listing != nil {
			m.showAnswer(result.Listing)
		} else {
			m.showText(line, result.Text)
		}
		if err != nil {
			failed(err)
		}
	})
}

// moved brings every pane to the present.
func (m *model) moved() {
	m.pages, m.trail, m.scene.browsed, m.search = nil, nil, nil, nil
	for _, p := range m.panes.all() {
		p.homing = p.homing || p != m.panes.stages && p != m.panes.moments // which are read while stepping
	}
	if m.scene.Stop.Reason == view.Ready && m.scene.File != "" && len(m.scene.Stop.Notes) == 0 {
		m.pick()
	}
	m.offerCalls()
}

// active returns the pane that keys go to.
func (m *model) active() *pane {
	if len(m.pages) > 0 {
		return m.pages[len(m.pages)-1]
	}
	return m.focus
}

// arrange gives the panes in view their boxes.
func (m *model) arrange() {
	if m.scene == nil {
		return
	}
	if !slices.Contains(m.panes.present(m.scene), m.focus) {
		m.focus, m.zoomed = m.panes.code, m.zoomed && m.focus != m.panes.moments
	}
	// The footer tells of the row at the cursor, which is only known once panes are placed.
	footer := m.footerHeight()
	if m.place(footer); m.footerHeight() != footer {
		m.place(m.footerHeight())
	}
}

func (m *model) place(footer int) {
	l := layout{panes: m.panes, scene: m.scene, focus: m.focus}
	body := box{0, 1, max(m.width, frameWidth+1), max(m.height-1-footer, frameHeight+1)}
	switch {
	case m.picking():
		m.picker.arrange(&l, body)
	case len(m.pages) > 0 || m.zoomed:
		l.put(m.active(), body)
	default:
		l.arrange(body)
	}
	m.visible = l.placed
}

func (m *model) View() string {
	if m.width == 0 || m.height == 0 {
		return ""
	}
	screen := make([]row, m.height)
	screen[0] = m.header().fit(m.width)
	// Panes are in order from left to right on each row.
	for _, p := range m.visible {
		for i, r := range p.draw(p == m.active(), m.search) {
			if y := p.box.y + i; y < m.height {
				screen[y] = append(screen[y], r...)
			}
		}
	}
	footer := m.footer()
	for i, r := range footer {
		screen[m.height-len(footer)+i] = r.fit(m.width)
	}
	var out strings.Builder
	for y, r := range screen {
		out.WriteString(when(y > 0, "\n"))
		m.theme.write(&out, choose(m.width <= frameWidth, row{}, r))
	}
	return out.String()
}
