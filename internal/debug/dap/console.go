package dap

import (
	"strings"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/debug/command"
	"elcdbg/internal/debug/view"
)

// commandMark starts a line of the console that is a command of the debugger's.
const commandMark = ":"

func (s *server) evaluate(r request) {
	var a protocol.EvaluateArguments
	inConsole := decode(r, &a) == nil && (a.Context == "repl" || a.Context == "")
	line, isCommand := strings.CutPrefix(strings.TrimSpace(a.Expression), commandMark)
	switch {
	case inConsole && s.asking:
		s.answer(&a.Expression)
		s.respond(r, protocol.EvaluateResponseBody{}, nil)
	case a.Context != "repl" || !isCommand:
		query((*debuggee).evaluate)(s, r)
	case s.accept(r, &a, false):
		s.execute(r, a.FrameId, line)
	}
}

// execute queues a command. If that moves the run, the client is told as of any motion.
func (s *server) execute(r request, frameID int, line string) {
	var result command.Result
	var events report
	s.waiting = append(s.waiting, &job{
		work: func(d *debuggee) error {
			frame, err := d.frameOf(frameID)
			if !d.begun {
				return errRunning
			}
			// A client shows the innermost frame where the session has chosen a better one.
			if _, selected := d.Depth(); err == nil && frame > selected {
				err = d.Select(frame)
			}
			if err != nil {
				return err
			}
			if result, err = command.Execute(d.Session, line); result.Moved {
				result.Text = command.Describe(d.Session)
				d.reset()
				events, _ = d.reportOn(func(*debuggee) error { return nil })
				events = events.withoutRemarks()
			}
			return err
		},
		done: func(err error) {
			s.respond(r, protocol.EvaluateResponseBody{Result: result.Text}, err)
			if s.tell(events, nil); result.Quit {
				s.drop()
				s.event("terminated", nil)
			}
		},
	})
}

func (events report) withoutRemarks() (rest report) {
	for _, e := range events {
		if e.name != "output" {
			rest = append(rest, e)
		}
	}
	return rest
}

func (d *debuggee) evaluate(a protocol.EvaluateArguments) (body protocol.EvaluateResponseBody, err error) {
	frame, err := d.frameOf(a.FrameId)
	if err != nil {
		return body, err
	}
	err = d.inFrame(frame, func() error {
		ref := view.Ref{Area: view.InExpr, Text: a.Expression}
		part, err := d.Part(ref)
		v := d.variable(frame, ref, part)
		body = protocol.EvaluateResponseBody{Result: v.Value, Type: v.Type, VariablesReference: v.VariablesReference, IndexedVariables: v.IndexedVariables}
		if err == nil && (a.Context == "clipboard" || a.Context == "repl" && part.Size == 0) {
			body.Result, err = d.Whole(ref)
		}
		return err
	})
	return body, err
}

func (d *debuggee) completions(a protocol.CompletionsArguments) (body protocol.CompletionsResponseBody, err error) {
	const most = 1000
	body.Targets = []protocol.CompletionItem{}
	frame, err := d.frameOf(a.FrameId)
	if err != nil {
		return body, err
	}
	lines := strings.Split(a.Text, "\n")
	typed := d.before(lines[min(max(d.ourLine(a.Line), 1), len(lines))-1], a.Column)
	line, isCommand := strings.CutPrefix(typed, commandMark)
	if !isCommand {
		line = "print " + typed
	}
	err = d.inFrame(frame, func() error {
		word := line[command.WordStart(line):]
		found := command.Complete(d.Session, line)
		end := d.theirColumn(typed, len(typed))
		start := d.theirColumn(typed, len([]rune(typed))-len([]rune(word)))
		for _, completed := range found[:min(len(found), most)] {
			body.Targets = append(body.Targets, protocol.CompletionItem{Label: completed[len(line)-len(word):], Start: start, Length: end - start})
		}
		return nil
	})
	return body, err
}
