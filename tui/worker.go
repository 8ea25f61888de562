package tui

import (
	"io"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/internal/debug/session"
)

// A worker makes messages of what a session's jobs report.
type worker struct {
	*session.Runner
	// These belong to the job.
	remarks io.Reader
	log     []string
}

// The worker's messages.
type (
	// doneMsg ends a job. It has no scene if the session could not start.
	doneMsg struct {
		scene   *scene
		notices []string
		err     error
	}
	// askMsg is a prompt of the program's, which waits for an answer.
	askMsg string
	// tickMsg says that the job is still running.
	tickMsg struct{}
)

const (
	tick    = 100 * time.Millisecond
	logKept = 2000
)

func newWorker(config session.Config, remarks io.Reader) *worker {
	w := &worker{remarks: remarks}
	// This never writes over the lines that a scene holds.
	config.Log = func(line string) { w.log = append(w.log[max(0, len(w.log)+1-logKept):], line) }
	w.Runner = session.NewRunner(config)
	return w
}

// start runs a job, and then takes a snapshot, with the listing that browsed names.
func (w *worker) start(job func(*session.Session) error, browsed string) {
	w.Go(func(s *session.Session) error {
		defer w.passOnRemarks()
		return job(s)
	}, func(s *session.Session) any {
		defer w.passOnRemarks()
		seen := &scene{checking: s.CheckUnderWay(), Snapshot: s.Snapshot(), log: w.log}
		if browsed != "" {
			// If the function has gone, the running code is shown again.
			seen.browsed, _ = s.Listing(browsed)
		}
		return seen
	})
}

func (w *worker) passOnRemarks() {
	remarks, _ := io.ReadAll(w.remarks)
	for line := range strings.Lines(string(remarks)) {
		w.Notice(strings.TrimPrefix(strings.TrimSpace(line), "elcdbg: "))
	}
}

// wait is the tea.Cmd that hears from the job.
func (w *worker) wait() tea.Msg {
	select {
	case event := <-w.Events:
		if prompt, ok := event.(session.Prompt); ok {
			return askMsg(prompt)
		}
		done := event.(session.Done)
		seen, _ := done.Seen.(*scene)
		return doneMsg{seen, done.Notices, done.Err}
	case <-time.After(tick):
		return tickMsg{}
	}
}
