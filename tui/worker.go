package tui

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/internal/debug/session"
	"elcdbg/vm"
)

// A worker runs one job at a time on the session, away from Update, so that keys
// and signals are heard while the machine runs. It is the session's vm.Host.
type worker struct {
	session *session.Session
	events  chan tea.Msg
	answers chan *string
	closed  chan struct{}
	idle    chan struct{} // closed when the last job has ended

	mutex   sync.Mutex
	printed []byte

	// These belong to the job.
	remarks io.Reader
	notices []string
	log     []string
	started bool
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
	tick        = 100 * time.Millisecond
	noticesKept = 100
	logKept     = 2000
)

func newWorker(config session.Config, remarks io.Reader) *worker {
	w := &worker{events: make(chan tea.Msg, 1), answers: make(chan *string, 1), closed: make(chan struct{}), remarks: remarks}
	config.Host, config.Log = w, func(line string) { w.log = appendKept(w.log, line, logKept) }
	config.Busy = func(line string) { w.Write(vm.Stderr, []byte("\n"+line)) }
	w.session = session.New(config)
	return w
}

// appendKept never writes over the lines that a scene holds.
func appendKept(list []string, line string, kept int) []string {
	return append(list[max(0, len(list)+1-kept):], line)
}

// start runs a job, and then takes a snapshot, with the listing that browsed names.
func (w *worker) start(job func(*session.Session) error, browsed string) {
	idle := make(chan struct{})
	w.idle, w.printed = idle, nil
	go func() {
		defer close(idle)
		var done doneMsg
		done.err = guard(func() error { return job(w.session) })
		if w.started = w.started || done.err == nil; w.started {
			if err := guard(func() error { done.scene = w.look(browsed); return nil }); err != nil {
				done.err = err
			}
		}
		remarks, _ := io.ReadAll(w.remarks)
		for line := range strings.Lines(string(remarks)) {
			w.Notice(strings.TrimPrefix(strings.TrimSpace(line), "elcdbg: "))
		}
		done.notices, w.notices = w.notices, nil
		w.events <- done
	}()
}

func (w *worker) look(browsed string) *scene {
	s := &scene{checking: w.session.CheckUnderWay(), Snapshot: w.session.Snapshot(), log: w.log}
	if browsed != "" {
		// If the function has gone, the running code is shown again.
		s.browsed, _ = w.session.Listing(browsed)
	}
	return s
}

// guard turns a panic into an error. Here, it would leave the terminal raw.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("elcdbg has a bug: %v", cause)
		}
	}()
	return f()
}

// wait is the tea.Cmd that hears from the job.
func (w *worker) wait() tea.Msg {
	select {
	case msg := <-w.events:
		return msg
	case <-time.After(tick):
		return tickMsg{}
	}
}

// close ends the session, unless a job will not stop.
func (w *worker) close() {
	close(w.closed)
	for tries := 0; w.idle != nil && tries < 10; tries++ {
		w.session.Interrupt()
		select {
		case <-w.idle:
			w.session.Close()
			return
		case <-w.events:
		case <-time.After(tick):
		}
	}
}

// Write keeps only the last line of output, since the snapshots have the rest.
func (w *worker) Write(_ vm.Stream, text []byte) {
	const kept = 512
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.printed = append(w.printed[max(0, len(w.printed)-kept):], text[max(0, len(text)-kept):]...)
}

// lastLine is the last that the job has printed.
func (w *worker) lastLine() string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	text := strings.TrimRight(strings.ToValidUTF8(string(w.printed), ""), "\n")
	return text[strings.LastIndexByte(text, '\n')+1:]
}

func (w *worker) Notice(text string) { w.notices = appendKept(w.notices, text, noticesKept) }

func (w *worker) Ask(prompt string) (string, bool) {
	w.events <- askMsg(prompt)
	select {
	case answer := <-w.answers:
		if answer != nil {
			return *answer, true
		}
	case <-w.closed:
	}
	return "", false
}
