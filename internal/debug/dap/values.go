package dap

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/view"
)

const (
	localsScope    = "Locals"
	stackScope     = "Stack"
	constantsScope = "Constants"
	bindingsScope  = "Bindings"
	bufferScope    = "Buffer"

	// pageSize is how many parts a client gets at once if it does not say.
	pageSize  = 100
	mostParts = 10_000
)

// An entry is a row of a scope.
type entry struct {
	name string
	ref  *view.Ref // nil if there is only text
	text string
	// target is what the command set takes for it, and watched what watch does.
	target, watched string
}

var bufferEntries = [][2]string{
	{"buffer", "(current-buffer)"}, {"point", "(point)"}, {"mark", "(marker-position (mark-marker))"},
	{"point-min", "(point-min)"}, {"point-max", "(point-max)"},
	{"before point", "(buffer-substring-no-properties (max (line-beginning-position) (- (point) 200)) (point))"},
	{"after point", "(buffer-substring-no-properties (point) (min (line-end-position) (+ (point) 200)))"},
	{"local variables", "(buffer-local-variables)"},
}

// inFrame has look see the session from a frame.
func (d *debuggee) inFrame(frame int, look func() error) error {
	if frame == noFrame {
		return look()
	}
	return d.InFrame(frame, look)
}

func (d *debuggee) scopes(a protocol.ScopesArguments) (body protocol.ScopesResponseBody, err error) {
	item, err := d.lookup(a.FrameId)
	for _, name := range []string{localsScope, stackScope, constantsScope, bindingsScope, bufferScope} {
		scope := protocol.Scope{Name: name, VariablesReference: d.number(handle{frame: item.frame, scope: name})}
		scope.PresentationHint = map[string]string{localsScope: "locals", stackScope: "registers"}[name]
		body.Scopes = append(body.Scopes, scope)
	}
	return body, err
}

// entries lists a scope of the selected frame. No two have one name.
func (d *debuggee) entries(scope string) (list []entry) {
	snap := d.Snapshot()
	at := func(area view.Area, index int) *view.Ref { return &view.Ref{Area: area, Index: index} }
	switch scope {
	case localsScope:
		if _, err := d.Part(*at(view.InResult, 0)); err == nil && snap.Stop.Reason != view.Ready {
			list = append(list, entry{name: map[bool]string{true: "<result>", false: "<error>"}[snap.Stop.Reason == view.Finished], ref: at(view.InResult, 0)})
		}
		for i, l := range slices.Backward(snap.Locals) {
			list = append(list, entry{name: l.Name, ref: at(view.InLocal, i), text: l.Value, target: l.Name})
		}
		// Under dynamic binding, these are all the locals there are.
		for i, e := range d.entries(bindingsScope) {
			if snap.Bindings[i].Own && e.ref != nil {
				e.name = snap.Bindings[i].Name
				list = append(list, e)
			}
		}
	case stackScope:
		for i, slot := range slices.Backward(snap.Stack) {
			target := "$" + strconv.Itoa(i)
			list = append(list, entry{name: joinWords(target, slot.Name), ref: at(view.InStack, i), target: target})
		}
	case constantsScope:
		for i := 0; snap.Code != nil && i < len(snap.Code.Constants); i++ {
			list = append(list, entry{name: joinWords(fmt.Sprintf("[%d]", i), snap.Code.Constants[i].Name), ref: at(view.InConstant, i)})
		}
	case bindingsScope:
		for i, b := range snap.Bindings {
			if list = append(list, entry{name: b.Name, text: b.Value}); b.Kind == view.Variable {
				list[i].ref, list[i].target, list[i].watched = at(view.InBinding, i), b.Name, b.Name
			}
		}
	case bufferScope:
		for _, row := range bufferEntries {
			list = append(list, entry{name: row[0], ref: &view.Ref{Area: view.InExpr, Text: row[1]}, watched: row[1]})
		}
	}
	seen := map[string]int{}
	for i, e := range list {
		if seen[e.name]++; seen[e.name] > 1 { // An inner one hides it.
			list[i].name, list[i].target = fmt.Sprintf("%s (%d)", e.name, seen[e.name]), ""
		}
		list[i].name = safetext.Line(list[i].name)
	}
	return list
}

func joinWords(first, second string) string {
	if second == "" {
		return first
	}
	return first + " " + second
}

func (d *debuggee) variable(frame int, ref view.Ref, part view.Part) protocol.Variable {
	v := protocol.Variable{Name: safetext.Line(part.Label), Value: safetext.Line(part.Value), Type: safetext.Line(part.Type)}
	if part.Size > 0 {
		v.VariablesReference, v.IndexedVariables = d.number(handle{frame: frame, value: &ref}), part.Size
	}
	return v
}

func (d *debuggee) entryVariable(frame int, e entry) protocol.Variable {
	v := protocol.Variable{Value: safetext.Line(e.text)}
	if e.ref != nil {
		if part, err := d.Part(*e.ref); err == nil {
			v = d.variable(frame, *e.ref, part)
		} else {
			v.Value = safetext.Line(cmp.Or(e.text, err.Error()))
		}
	}
	if v.Name, v.EvaluateName = e.name, cmp.Or(e.target, e.watched); e.target == "" {
		v.PresentationHint = &protocol.VariablePresentationHint{Attributes: []string{"readOnly"}}
	}
	return v
}

func (d *debuggee) variables(a protocol.VariablesArguments) (body protocol.VariablesResponseBody, err error) {
	body.Variables = []protocol.Variable{}
	item, err := d.lookup(a.VariablesReference)
	if err != nil {
		return body, err
	}
	err = d.inFrame(item.frame, func() (err error) {
		// The rows of a scope count as named, and the parts of a value as indexed.
		if item.value == nil && a.Filter != "indexed" {
			entries := d.entries(item.scope)
			start, end := page(a.Start, a.Count, len(entries))
			for _, e := range entries[start:end] {
				body.Variables = append(body.Variables, d.entryVariable(item.frame, e))
			}
		} else if item.value != nil && a.Filter != "named" {
			body.Variables, err = d.parts(item, item.first+max(a.Start, 0), a.Count)
		}
		return err
	})
	return body, err
}

// parts lists count parts of a value or, for a count of 0, a page and a row for the rest.
func (d *debuggee) parts(item handle, start, count int) ([]protocol.Variable, error) {
	wanted := min(count, mostParts)
	if count <= 0 {
		wanted = pageSize + 1
	}
	parts, err := d.Parts(*item.value, start, wanted)
	list := []protocol.Variable{}
	for i, part := range parts {
		if count <= 0 && i == pageSize {
			item.first = start + i
			list = append(list, protocol.Variable{Name: part.Label + "…", Value: "more", VariablesReference: d.number(item)})
			break
		}
		ref := *item.value
		ref.Path += "/" + strconv.Itoa(start+i)
		list = append(list, d.variable(item.frame, ref, part))
	}
	return list, err
}

// findEntry runs use on the row of a scope that has a name, in its frame.
func (d *debuggee) findEntry(reference int, name string, use func(frame int, e entry) error) error {
	item, err := d.lookup(reference)
	if err != nil {
		return err
	}
	return d.inFrame(item.frame, func() error {
		entries := d.entries(item.scope)
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.name == name }); i >= 0 {
			return use(item.frame, entries[i])
		}
		return use(item.frame, entry{})
	})
}

func (d *debuggee) setVariable(a protocol.SetVariableArguments) (body protocol.SetVariableResponseBody, err error) {
	err = d.findEntry(a.VariablesReference, a.Name, func(frame int, e entry) error {
		if e.target == "" {
			return errors.New("only a variable that is in scope, or a stack slot, can be set")
		}
		if err := d.Set(e.target, a.Value); err != nil {
			return err
		}
		v := d.entryVariable(frame, e)
		body = protocol.SetVariableResponseBody{Value: v.Value, Type: v.Type, VariablesReference: v.VariablesReference, IndexedVariables: v.IndexedVariables}
		return nil
	})
	return body, err
}
