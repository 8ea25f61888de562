package dap

import (
	"fmt"
	"slices"
	"strings"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/view"
)

func remark(text string) event {
	return event{"output", protocol.OutputEventBody{Category: "console", Output: safetext.Lines(text) + "\n"}}
}

func (d *debuggee) listThreads() (list []protocol.Thread) {
	threads := d.Threads()
	for i, t := range threads {
		if list = append(list, protocol.Thread{Id: i + 1, Name: safetext.Line(t.Name)}); i == 0 {
			list[i].Name = "main"
		}
	}
	return list
}

func (d *debuggee) currentThread() int {
	return 1 + max(0, slices.IndexFunc(d.Threads(), func(t view.Thread) bool { return t.Current }))
}

func (d *debuggee) stackTrace(a protocol.StackTraceArguments) (body protocol.StackTraceResponseBody, err error) {
	body.StackFrames = []protocol.StackFrame{}
	if threads := d.Threads(); a.ThreadId < 1 || a.ThreadId > len(threads) {
		return body, fmt.Errorf("there is no thread %d", a.ThreadId)
	} else if t := threads[a.ThreadId-1]; !t.Current {
		return d.labels(t.Frames, a), nil
	}
	if body.TotalFrames, _ = d.Depth(); body.TotalFrames == 0 {
		// A client needs a frame to show the result in.
		return d.labels([]string{d.Stop().Summary}, a), nil
	}
	start, end := page(a.StartFrame, a.Levels, body.TotalFrames)
	for i, site := range d.Sites(start, end-start) {
		body.StackFrames = append(body.StackFrames, d.stackFrame(start+i, site))
	}
	return body, nil
}

// page returns the bounds of count things from start, of total; a count of 0 is all.
func page(start, count, total int) (from, to int) {
	if from = min(max(start, 0), total); count <= 0 {
		return from, total
	}
	return from, from + min(count, total-from)
}

// labels returns frames that are only names.
func (d *debuggee) labels(names []string, a protocol.StackTraceArguments) protocol.StackTraceResponseBody {
	body := protocol.StackTraceResponseBody{StackFrames: []protocol.StackFrame{}, TotalFrames: len(names)}
	start, end := page(a.StartFrame, a.Levels, len(names))
	for _, name := range names[start:end] {
		body.StackFrames = append(body.StackFrames, protocol.StackFrame{
			Id: d.number(handle{frame: noFrame}), Name: safetext.Line(name), PresentationHint: "subtle",
		})
	}
	return body
}

func (d *debuggee) stackFrame(n int, site view.Site) protocol.StackFrame {
	frame := protocol.StackFrame{Id: d.number(handle{frame: n}), Name: safetext.Line(site.Name)}
	if site.Kind != view.Compiled {
		frame.PresentationHint = "subtle"
		return frame
	}
	frame.InstructionPointerReference = address(d.listingOf(site.Name), site.PC)
	if form := site.Form; site.Path != "" {
		frame.Source, frame.Line, frame.EndLine = d.sourceFile(site.Path, site.Lines), d.theirLine(form.Line), d.theirLine(form.EndLine)
		frame.Column, frame.EndColumn = d.theirColumn(site.Lines[form.Line-1], form.Column), d.theirColumn(site.Lines[form.EndLine-1], form.EndColumn)
	} else {
		frame.Source, frame.Line, frame.Column = d.listingSource(site.Name), d.theirLine(lineOfInstruction(site.Index)), d.theirColumn("", 0)
	}
	return frame
}

func (d *debuggee) exceptionInfo(protocol.ExceptionInfoArguments) (body protocol.ExceptionInfoResponseBody, err error) {
	stop, state := d.Stop(), d.State()
	body = protocol.ExceptionInfoResponseBody{ExceptionId: string(stop.Reason), Description: stop.Summary, BreakMode: "unhandled"}
	if stop.Reason == view.AtBreak && d.reasonOf(stop.Breaks) == "exception" {
		body.ExceptionId, body.Description, body.BreakMode = "throw", strings.Join(stop.Notes, "\n"), "always"
	} else if reasons[stop.Reason] != "exception" {
		return body, fmt.Errorf("the program has not stopped at an error, but at: %s", stop.Summary)
	}
	if condition, ok := strings.CutPrefix(state.Error, "("); ok {
		body.ExceptionId = condition[:strings.IndexAny(condition+" ", " )")]
	}
	body.Details = &protocol.ExceptionDetails{
		TypeName: body.ExceptionId, Message: strings.Join(append([]string{stop.Summary}, stop.Notes...), "\n"), StackTrace: strings.Join(state.Frames, "\n"),
	}
	return body, nil
}
