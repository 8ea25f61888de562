package session

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"elcdbg/vm"
)

// A Runner runs one job at a time on a session, on another goroutine, so that a front
// end can hear its user while the machine runs. It is the session's vm.Host.
type Runner struct {
	// Session is for jobs. Anyone else may call only its Interrupt and Progress.
	Session *Session
	// Events has one Done for each job, and before it any Prompts, each of which waits
	// for Answer.
	Events chan any

	output  vm.Host
	answers chan *string
	closed  chan struct{}
	idle    chan struct{} // closed when the last job has ended

	mutex   sync.Mutex
	printed []byte

	// These belong to the job.
	notices []string
	started bool
}

// Done ends a job.
type Done struct {
	// Seen is what look returned. It is nil if the session could not start.
	Seen    any
	Notices []string
	Err     error
}

// Prompt is a question of the program's.
type Prompt string

const noticesKept = 100

// NewRunner returns a Runner whose first job must be Start. The Host of config, if
// any, gets the program's output, but neither notices nor prompts.
func NewRunner(config Config) *Runner {
	r := &Runner{Events: make(chan any, 1), output: config.Host, answers: make(chan *string, 1), closed: make(chan struct{})}
	if config.Host = r; config.Busy == nil {
		config.Busy = func(line string) { r.keep([]byte("\n" + line)) }
	}
	r.Session = New(config)
	return r
}

// Go starts a job and then, once the session has started, look. The last job must be Done.
func (r *Runner) Go(job func(*Session) error, look func(*Session) any) {
	idle := make(chan struct{})
	r.idle, r.printed = idle, nil
	go func() {
		defer close(idle)
		var done Done
		done.Err = guard(func() error { return job(r.Session) })
		if r.started = r.started || done.Err == nil; r.started {
			if err := guard(func() error { done.Seen = look(r.Session); return nil }); err != nil {
				done.Err = err
			}
		}
		done.Notices, r.notices = r.notices, nil
		r.Events <- done
	}()
}

// guard turns a panic into an error. Here, it could leave a terminal raw.
func guard(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("elcdbg has a bug: %v", cause)
		}
	}()
	return f()
}

// Answer answers a Prompt, or with nil declines to.
func (r *Runner) Answer(text *string) { r.answers <- text }

// Close ends the session, unless a job will not stop.
func (r *Runner) Close() {
	close(r.closed)
	for tries := 0; r.idle != nil && tries < 10; tries++ {
		r.Session.Interrupt()
		select {
		case <-r.idle:
			r.Session.Close()
			return
		case <-r.Events:
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// Write implements vm.Host.
func (r *Runner) Write(stream vm.Stream, text []byte) {
	if r.keep(text); r.output != nil {
		r.output.Write(stream, text)
	}
}

// keep keeps only the last line of output, since the snapshots have the rest.
func (r *Runner) keep(text []byte) {
	const kept = 512
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.printed = append(r.printed[max(0, len(r.printed)-kept):], text[max(0, len(text)-kept):]...)
}

// LastLine is the last that the job has printed, or what it is busy with.
func (r *Runner) LastLine() string {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	text := strings.TrimRight(strings.ToValidUTF8(string(r.printed), ""), "\n")
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// Notice implements vm.Host. Only the job may call it.
func (r *Runner) Notice(text string) {
	r.notices = append(r.notices[max(0, len(r.notices)+1-noticesKept):], text)
}

// Ask implements vm.Host.
func (r *Runner) Ask(prompt string) (string, bool) {
	r.Events <- Prompt(prompt)
	select {
	case answer := <-r.answers:
		if answer != nil {
			return *answer, true
		}
	case <-r.closed:
	}
	return "", false
}
