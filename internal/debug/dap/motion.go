package dap

import (
	"slices"
	"strings"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/debug/session"
	"elcdbg/internal/debug/view"
)

// debuggee is the session, with what the client has been told of it. It belongs to the job.
type debuggee struct {
	*session.Session
	client
	launched launch
	begun    bool
	// These say how the motion in progress is to be reported.
	entering, leaving bool

	handles
	listings
	breaks
}

func newDebuggee(s *session.Session, c client, l launch) *debuggee {
	return &debuggee{Session: s, client: c, launched: l, breaks: breaks{uncaught: true, groups: map[string][]int{}, told: map[int]string{}}}
}

// A report is the events that tell of a motion.
type report []event

type event struct {
	name string
	body any
}

// motion returns the handler of a request that moves by lines where there are some.
func motion(byLine, byInstruction func(*session.Session) error) handler {
	return func(s *server, r request) {
		var arguments struct{ Granularity string }
		if !s.accept(r, &arguments, false) {
			return
		}
		s.respond(r, nil, nil)
		s.move(func(d *debuggee) error {
			if !d.begun {
				return d.begin()
			}
			_, selected := d.Depth()
			if sites := d.Sites(selected, 1); arguments.Granularity == "instruction" || len(sites) == 0 || sites[0].Path == "" {
				return byInstruction(d.Session)
			}
			return byLine(d.Session)
		}, false)
	}
}

func (s *server) onwards(r request) {
	if s.accept(r, &struct{}{}, false) {
		s.respond(r, protocol.ContinueResponseBody{AllThreadsContinued: true}, nil)
		s.move((*debuggee).onwards, true)
	}
}

func (s *server) pause(r request) {
	if s.accept(r, &struct{}{}, true) {
		s.respond(r, nil, nil)
		s.interrupt()
	}
}

// move queues a motion, which ends in events.
func (s *server) move(motion func(*debuggee) error, resumable bool) {
	var events report
	var interrupted bool
	j := &job{moves: true, resumable: resumable}
	j.work = func(d *debuggee) (err error) {
		d.reset()
		events, err = d.reportOn(func(d *debuggee) error {
			defer j.arrived.Store(true)
			return motion(d)
		})
		interrupted = d.Stop().Reason == view.Interrupted
		return err
	}
	j.done = func(err error) {
		if j.resume && interrupted {
			s.move((*debuggee).onwards, true)
			return
		}
		s.tell(events, err)
	}
	s.waiting = append(s.waiting, j)
}

func (s *server) tell(events report, err error) {
	if err != nil && s.runner != nil {
		s.Notice(err.Error())
	}
	for _, e := range events {
		s.event(e.name, e.body)
	}
}

func (d *debuggee) begin() error {
	if !d.begun {
		d.begun = true
		d.Begin(!d.launched.StopOnEntry || d.launched.NoDebug)
		d.entering = d.launched.StopOnEntry
	}
	return d.passErrors()
}

func (d *debuggee) restart() error {
	if !d.begun {
		return d.begin()
	}
	d.forgetListings()
	if err := d.Restart(); err != nil {
		return err
	}
	d.entering = d.launched.StopOnEntry
	return d.passErrors()
}

// onwards continues. The end of a run is a stop, from which one can go back, so only
// going on from there ends the session.
func (d *debuggee) onwards() error {
	if !d.begun {
		return d.begin()
	}
	if d.leaving = d.Ended(); d.leaving {
		return nil
	}
	if err := d.Continue(); err != nil {
		return err
	}
	return d.passErrors()
}

// passErrors lets an error unwind the run, if the client does not want to stop at it.
func (d *debuggee) passErrors() (err error) {
	for err == nil && (!d.uncaught || d.launched.NoDebug) && d.Stop().Reason == view.Failed && !d.Ended() {
		err = d.Continue()
	}
	return err
}

var reasons = map[view.Reason]string{
	view.Ready: "entry", view.Stepped: "step", view.AtBreak: "breakpoint", view.AtWatch: "data breakpoint", view.Interrupted: "pause",
	view.Failed: "exception", view.Unsupported: "exception", view.AtLimit: "exception", view.Finished: "finished",
}

// reportOn makes a motion, and says where it has ended, even if it failed.
func (d *debuggee) reportOn(motion func(*debuggee) error) (events report, err error) {
	d.entering, d.leaving = false, false
	err = motion(d)
	stop := d.Stop()
	if d.leaving || d.launched.NoDebug && stop.Reason != view.Interrupted {
		status := 1
		if stop.Reason == view.Finished || stop.Reason == view.Ready {
			status = 0
		}
		if !d.leaving {
			events = append(events, remark(stop.Summary))
		}
		return append(events, event{"exited", protocol.ExitedEventBody{ExitCode: status}}, event{"terminated", nil}), err
	}
	body := protocol.StoppedEventBody{
		Reason: reasons[stop.Reason], Description: stop.Summary, ThreadId: d.currentThread(), AllThreadsStopped: true, HitBreakpointIds: stop.Breaks,
	}
	if d.entering && stop.Reason == view.Stepped {
		body.Reason = "entry"
	} else if stop.Reason == view.AtBreak {
		body.Reason = d.reasonOf(stop.Breaks)
	}
	lines := stop.Notes
	if stop.Reason == view.Finished || stop.Reason == view.Ready {
		lines = slices.Insert(lines, 0, stop.Summary)
	}
	if len(lines) > 0 {
		events = append(events, remark(strings.Join(lines, "\n")))
	}
	// The client will ask for these frames, and should not have to wait for their maps then.
	const shown = 20
	d.Sites(0, shown)
	return append(append(events, d.changedBreakpoints()...), event{"stopped", body}), err
}
