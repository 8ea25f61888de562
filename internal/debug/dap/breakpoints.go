package dap

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	protocol "github.com/google/go-dap"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/view"
)

// breaks is the client's side of the breakpoints. It sets them a group at a time, such
// as all those of a file.
type breaks struct {
	groups   map[string][]int // the session's numbers
	told     map[int]string   // the warning that the client has for each
	uncaught bool             // an error that nothing handles stops the run
}

const (
	uncaughtFilter = "uncaught"
	functionGroup  = "function breakpoint"
	addressGroup   = "instruction breakpoint"
	dataGroup      = "data breakpoint"
	exceptionGroup = "exception"
)

var filters = []protocol.ExceptionBreakpointsFilter{
	{Filter: uncaughtFilter, Label: "Errors that are not handled", Default: true},
	{Filter: string(breakpoints.Signal), Label: "All signals", SupportsCondition: true, ConditionDescription: "an error's name, such as void-variable"},
	{Filter: string(breakpoints.Throw), Label: "All throws", SupportsCondition: true, ConditionDescription: "a catch tag"},
}

// wanted is a breakpoint as the client gives it, or why it cannot be had.
type wanted struct {
	spec                     breakpoints.Spec
	condition, hits, message string
	err                      error
}

var (
	hitCondition = regexp.MustCompile(`^\s*(>=?)?\s*(\d{1,9})\s*$`)
	insertion    = regexp.MustCompile(`\{[^{}]+\}`)
)

func (w wanted) breakpoint() (b breakpoints.Breakpoint, err error) {
	if b.Spec = w.spec; strings.TrimSpace(w.condition) != "" {
		b.If = w.condition
	}
	if parts := hitCondition.FindStringSubmatch(w.hits); parts != nil {
		if b.Hit, _ = strconv.Atoi(parts[2]); parts[1] == ">" {
			b.Hit++
		}
	} else if strings.TrimSpace(w.hits) != "" {
		return b, fmt.Errorf("a hit count is N, >=N or >N, and stops from that hit on; not %.40q", w.hits)
	}
	if w.message != "" {
		b.Log, b.Message = true, logExpression(w.message)
	}
	return b, w.err
}

// logExpression returns Lisp for a message that has expressions in braces.
func logExpression(message string) string {
	text := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%")
	var format []string
	for _, plain := range insertion.Split(message, -1) {
		format = append(format, text.Replace(plain))
	}
	expr := `(format "` + strings.Join(format, "%S") + `"`
	for _, inserted := range insertion.FindAllString(message, -1) {
		expr += " " + inserted[1:len(inserted)-1] + "\n"
	}
	return expr + ")"
}

// replace makes a group what the client wants. One that is there already keeps its count of hits.
func (d *debuggee) replace(group string, list []wanted, describe func(i int, b view.Breakpoint, out *protocol.Breakpoint)) (body protocol.SetBreakpointsResponseBody) {
	body.Breakpoints = make([]protocol.Breakpoint, len(list))
	former := d.groups[group]
	d.groups[group] = nil
	for i, w := range list {
		b, err := w.breakpoint()
		var added view.Breakpoint
		if err == nil && !d.launched.NoDebug {
			added, err = d.AddQuietly(b)
		} else if err == nil {
			err = errors.New("the program runs without debugging")
		}
		if err != nil {
			body.Breakpoints[i].Message = err.Error()
			continue
		}
		d.groups[group], d.told[added.ID] = append(d.groups[group], added.ID), added.Warning
		if body.Breakpoints[i] = describeBreakpoint(added); describe != nil {
			describe(i, added, &body.Breakpoints[i])
		}
	}
	for _, id := range former {
		if d.groupOf(id) == "" {
			delete(d.told, id)
			_ = d.Delete(id) // The user may have deleted it in the console.
		}
	}
	return body
}

func describeBreakpoint(b view.Breakpoint) protocol.Breakpoint {
	return protocol.Breakpoint{Id: b.ID, Verified: b.Warning == "", Message: b.Warning}
}

// groupOf returns a group that has a breakpoint, or "".
func (b *breaks) groupOf(id int) (found string) {
	for group, ids := range b.groups {
		if slices.Contains(ids, id) {
			found = max(found, group)
		}
	}
	return found
}

// reasonOf names the kind of the breakpoints that were hit.
func (d *debuggee) reasonOf(ids []int) string {
	for _, b := range d.Breakpoints() {
		switch group := d.groupOf(b.ID); {
		case !slices.Contains(ids, b.ID):
		case b.Kind == breakpoints.Signal || b.Kind == breakpoints.Throw:
			return exceptionGroup
		case group == functionGroup || group == addressGroup || group == dataGroup:
			return group
		}
	}
	return "breakpoint"
}

// changedBreakpoints tells of those that can fire now, or no longer can.
func (d *debuggee) changedBreakpoints() (events report) {
	for _, b := range d.Breakpoints() {
		if warning, known := d.told[b.ID]; known && warning != b.Warning {
			d.told[b.ID] = b.Warning
			events = append(events, event{"breakpoint", protocol.BreakpointEventBody{Reason: "changed", Breakpoint: describeBreakpoint(b)}})
		}
	}
	return events
}

func (d *debuggee) setLineBreakpoints(a protocol.SetBreakpointsArguments) (protocol.SetBreakpointsResponseBody, error) {
	if a.Breakpoints == nil {
		for _, line := range a.Lines {
			a.Breakpoints = append(a.Breakpoints, protocol.SourceBreakpoint{Line: line})
		}
	}
	file, isSaved := d.files[a.Source.SourceReference]
	if !isSaved {
		file.path = d.pathOf(a.Source)
	}
	group, place := fmt.Sprint("file ", isSaved, file.path), func(line int) (breakpoints.Spec, error) {
		return breakpoints.Spec{Kind: breakpoints.Line, Name: file.path, Line: line}, nil
	}
	if a.Source.SourceReference > 0 && !isSaved {
		code, err := d.codeOf(a.Source.SourceReference)
		if err != nil {
			return protocol.SetBreakpointsResponseBody{}, err
		}
		group, place = "code "+code.Name, func(line int) (breakpoints.Spec, error) {
			i := max(line-lineOfInstruction(0), 0)
			if i >= len(code.Lines) {
				return breakpoints.Spec{}, errors.New("there is no instruction on that line")
			}
			return breakpoints.Spec{Kind: breakpoints.Address, Name: code.Name, PC: code.Lines[i].PC}, nil
		}
	}
	list := make([]wanted, len(a.Breakpoints))
	for i, b := range a.Breakpoints {
		list[i] = wanted{condition: b.Condition, hits: b.HitCondition, message: b.LogMessage}
		if list[i].spec, list[i].err = place(d.ourLine(b.Line)); d.ourLine(b.Line) < 1 {
			list[i].err = fmt.Errorf("there is no line %d", b.Line)
		}
	}
	return d.replace(group, list, func(i int, b view.Breakpoint, out *protocol.Breakpoint) {
		if out.Source, out.Line = &a.Source, d.theirLine(b.Line); b.Kind == breakpoints.Address {
			out.Line = max(a.Breakpoints[i].Line, d.theirLine(lineOfInstruction(0)))
		}
	}), nil
}

// setFunctionBreakpoints takes any place that the command break does.
func (d *debuggee) setFunctionBreakpoints(a protocol.SetFunctionBreakpointsArguments) (protocol.SetBreakpointsResponseBody, error) {
	list := make([]wanted, len(a.Breakpoints))
	for i, b := range a.Breakpoints {
		list[i] = wanted{condition: b.Condition, hits: b.HitCondition}
		list[i].spec, list[i].err = breakpoints.Parse(b.Name, d.Defined)
	}
	return d.replace(functionGroup, list, nil), nil
}

func (d *debuggee) setInstructionBreakpoints(a protocol.SetInstructionBreakpointsArguments) (protocol.SetBreakpointsResponseBody, error) {
	list := make([]wanted, len(a.Breakpoints))
	for i, b := range a.Breakpoints {
		list[i] = wanted{spec: breakpoints.Spec{Kind: breakpoints.Address}, condition: b.Condition, hits: b.HitCondition}
		list[i].spec.Name, list[i].spec.PC, list[i].err = d.parseAddress(b.InstructionReference, b.Offset)
	}
	return d.replace(addressGroup, list, func(_ int, b view.Breakpoint, out *protocol.Breakpoint) {
		out.InstructionReference = address(d.listingOf(b.Name), b.PC)
	}), nil
}

func (d *debuggee) dataBreakpointInfo(a protocol.DataBreakpointInfoArguments) (body protocol.DataBreakpointInfoResponseBody, err error) {
	watched := a.Name
	if a.VariablesReference != 0 {
		err = d.findEntry(a.VariablesReference, a.Name, func(_ int, e entry) error {
			watched = e.watched
			return nil
		})
	}
	if _, bad := breakpoints.ParseWatch(watched, d.Defined); bad != nil {
		return protocol.DataBreakpointInfoResponseBody{Description: "only a dynamic variable or an expression can be watched"}, err
	}
	return protocol.DataBreakpointInfoResponseBody{
		DataId: watched, Description: watched, AccessTypes: []protocol.DataBreakpointAccessType{"write"}, CanPersist: true,
	}, err
}

func (d *debuggee) setDataBreakpoints(a protocol.SetDataBreakpointsArguments) (protocol.SetBreakpointsResponseBody, error) {
	list := make([]wanted, len(a.Breakpoints))
	for i, b := range a.Breakpoints {
		list[i] = wanted{condition: b.Condition, hits: b.HitCondition}
		if list[i].spec, list[i].err = breakpoints.ParseWatch(b.DataId, d.Defined); b.AccessType != "" && b.AccessType != "write" {
			list[i].err = errors.New("only writes can be watched")
		}
	}
	return d.replace(dataGroup, list, nil), nil
}

func (d *debuggee) setExceptionBreakpoints(a protocol.SetExceptionBreakpointsArguments) (protocol.SetBreakpointsResponseBody, error) {
	var options []protocol.ExceptionFilterOptions
	for _, filter := range a.Filters {
		options = append(options, protocol.ExceptionFilterOptions{FilterId: filter})
	}
	options = append(options, a.FilterOptions...)
	isUncaught := func(o protocol.ExceptionFilterOptions) bool { return o.FilterId == uncaughtFilter }
	var list []wanted
	for _, o := range slices.DeleteFunc(slices.Clone(options), isUncaught) {
		w := wanted{spec: breakpoints.Spec{Kind: breakpoints.Kind(o.FilterId), Name: strings.TrimSpace(o.Condition)}}
		if w.spec.Kind != breakpoints.Signal && w.spec.Kind != breakpoints.Throw {
			w.err = fmt.Errorf("there is no filter %.40q", o.FilterId)
		}
		list = append(list, w)
	}
	body := d.replace(exceptionGroup, list, nil)
	d.uncaught = false
	for i, o := range options {
		if isUncaught(o) {
			d.uncaught, body.Breakpoints = true, slices.Insert(body.Breakpoints, i, protocol.Breakpoint{Verified: true})
		}
	}
	return body, nil
}
