// Package dap serves the Debug Adapter Protocol: a front end, like the screen, on a
// session and its runner.
package dap

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync/atomic"
	"time"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/debug/session"
)

// A Launcher returns the configuration that a command line of the debugger asks for,
// in a working folder if that is not "". Remarks are for the user.
type Launcher func(dir string, args []string, remarks io.Writer) (session.Config, error)

// server takes requests, and has them carried out one at a time as jobs. Only a job
// touches the debuggee.
type server struct {
	*wire
	launcher Launcher
	client   client
	launched launch
	runner   *session.Runner // nil until a launch
	debuggee *debuggee

	job     *job // in progress
	waiting []*job
	threads []protocol.Thread // as of the last job
	asking  bool              // the program waits for an answer
	// terminated says that the client knows the session to be over.
	terminated, ended bool
}

// A job is work on the session.
type job struct {
	work func(*debuggee) error
	// done, if set, is told of the outcome.
	done func(err error)

	moves     bool // it runs the program, for any time
	resumable bool // it can be stopped and taken up again with no harm
	stopping  bool
	arrived   atomic.Bool // its motion has ended, and the rest must not be interrupted
	resume    bool        // it is being stopped only to make way for others

	started  time.Time
	progress string // the id of its progress events, once it has any
}

const (
	tick        = 100 * time.Millisecond
	slow        = 500 * time.Millisecond
	mostWaiting = 1000
)

// Serve speaks to one client, until that disconnects or goes away.
func Serve(in io.Reader, out io.Writer, launcher Launcher) error {
	s := &server{wire: &wire{out: out, gone: make(chan struct{})}, launcher: launcher, client: usualClient}
	requests, done, readErr := make(chan request), make(chan struct{}), make(chan error, 1)
	go func() { readErr <- read(in, requests, done) }()
	defer close(done)
	defer s.drop()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for !s.ended {
		var events chan any
		if s.runner != nil {
			events = s.runner.Events
		}
		select {
		case r := <-requests:
			s.dispatch(r)
		case e := <-events:
			s.hear(e)
		case <-ticker.C:
			s.watch()
		case err := <-readErr:
			return err
		case <-s.gone:
			return nil
		}
		s.next()
	}
	return nil
}

// event sends terminated only once, as a client may answer it with terminate.
func (s *server) event(name string, body any) {
	if name != "terminated" || !s.terminated {
		s.wire.event(name, body)
	}
	s.terminated = s.terminated || name == "terminated"
}

// drop ends the session, if there is one.
func (s *server) drop() {
	if s.runner != nil {
		s.runner.Close()
		s.endProgress()
	}
	for _, j := range s.waiting {
		if j.done != nil {
			j.done(errNoSession)
		}
	}
	s.runner, s.job, s.waiting, s.asking = nil, nil, nil, false
}

var errNoSession = errors.New("nothing is being debugged; send launch or attach first")

// A handler sees to it that a request gets its response.
type handler func(s *server, r request)

func (s *server) dispatch(r request) {
	switch handle := handlers[r.Command]; {
	case r.Type == "response": // to no request of ours
	case r.malformed != nil:
		s.respond(r, nil, fmt.Errorf("that message is no request: %w", r.malformed))
	case handle == nil:
		s.respond(r, nil, fmt.Errorf("the request %.40q is not supported", r.Command))
	default:
		handle(s, r)
	}
}

func decode(r request, arguments any) error {
	if len(r.Arguments) == 0 {
		return nil
	}
	if err := json.Unmarshal(r.Arguments, arguments); err != nil {
		return fmt.Errorf("bad arguments for %s: %w", r.Command, err)
	}
	return nil
}

// running reports whether a motion is under way or about to be.
func (s *server) running() bool {
	for _, j := range s.waiting {
		if j.moves {
			return true
		}
	}
	return s.job != nil && s.job.moves
}

// accept decodes the arguments of a request that needs a session. If it reports
// false, it has responded.
func (s *server) accept(r request, arguments any, whileRunning bool) bool {
	err := decode(r, arguments)
	switch {
	case err != nil:
	case s.runner == nil:
		err = errNoSession
	case len(s.waiting) >= mostWaiting:
		err = errors.New("too many requests are waiting")
	case s.running() && !whileRunning:
		err = errRunning
	default:
		return true
	}
	s.respond(r, nil, err)
	return false
}

// query returns the handler of a request about a paused program.
func query[A, B any](answer func(*debuggee, A) (B, error)) handler {
	return func(s *server, r request) {
		var arguments A
		if s.accept(r, &arguments, false) {
			s.queue(r, func(d *debuggee) (any, error) {
				if !d.begun {
					return nil, errRunning
				}
				return answer(d, arguments)
			})
		}
	}
}

// setting returns the handler of a request that may come at any time. A run that
// only continues makes way for it; a step has to end first.
func setting[A, B any](answer func(*debuggee, A) (B, error)) handler {
	return func(s *server, r request) {
		var arguments A
		if !s.accept(r, &arguments, true) {
			return
		}
		s.queue(r, func(d *debuggee) (any, error) { return answer(d, arguments) })
		if j := s.job; j != nil && j.resumable && !j.stopping {
			j.stopping, j.resume = true, true
			s.watch()
		}
	}
}

func (s *server) queue(r request, answer func(*debuggee) (any, error)) {
	var body any
	s.waiting = append(s.waiting, &job{
		work: func(d *debuggee) (err error) {
			body, err = answer(d)
			return err
		},
		done: func(err error) { s.respond(r, body, err) },
	})
}

// next starts a job, if one waits and none runs.
func (s *server) next() {
	if s.job != nil || len(s.waiting) == 0 {
		return
	}
	j, d := s.waiting[0], s.debuggee
	s.job, s.waiting, j.started = j, s.waiting[1:], time.Now()
	s.runner.Go(func(*session.Session) error { return j.work(d) }, func(*session.Session) any { return d.listThreads() })
}

func (s *server) hear(event any) {
	switch e := event.(type) {
	case session.Prompt:
		s.asking = true
		s.Notice(string(e) + "(answer in the debug console)")
	case session.Done:
		s.endProgress()
		j := s.job
		if s.job, s.asking = nil, false; e.Seen != nil {
			s.threads = e.Seen.([]protocol.Thread)
		}
		for _, line := range e.Notices {
			s.Notice(line)
		}
		if j.done != nil {
			j.done(e.Err)
		}
		s.flush()
	}
}

// interrupt stops the job in progress, and any motion that has yet to start.
func (s *server) interrupt() {
	for _, j := range s.waiting {
		j.stopping, j.resume = j.moves, false
	}
	if s.job != nil {
		s.job.stopping, s.job.resume = true, false
		s.watch()
	}
	if s.asking {
		s.answer(nil)
	}
}

func (s *server) answer(text *string) {
	s.asking = false
	s.runner.Answer(text)
}

// watch tells of a job that takes long.
func (s *server) watch() {
	s.flush()
	j := s.job
	if j != nil && j.stopping && !j.arrived.Load() {
		s.runner.Session.Interrupt() // A motion forgets what came before its start.
	}
	if j == nil || !s.client.SupportsProgressReporting || time.Since(j.started) < slow {
		return
	}
	message := s.runner.LastLine()
	if at := s.runner.Session.Progress(); j.moves && at.Replaying {
		message = fmt.Sprintf("replaying: step %d of %d", at.Clock, at.Target)
	} else if j.moves {
		message = fmt.Sprintf("step %d", at.Clock)
	}
	if j.progress == "" {
		j.progress = strconv.FormatInt(j.started.UnixNano(), 36)
		s.event("progressStart", protocol.ProgressStartEventBody{ProgressId: j.progress, Title: "elcdbg", Message: message})
	} else if time.Since(j.started)%slow < tick {
		s.event("progressUpdate", protocol.ProgressUpdateEventBody{ProgressId: j.progress, Message: message})
	}
}

func (s *server) endProgress() {
	if s.job != nil && s.job.progress != "" {
		s.event("progressEnd", protocol.ProgressEndEventBody{ProgressId: s.job.progress})
	}
}
