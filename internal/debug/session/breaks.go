package session

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/view"
	"elcdbg/vm"
)

// breakList is the user's side of the breakpoints: it numbers, places and saves them.
type breakList struct {
	h     *history.History
	store *breakpoints.Store
	host  vm.Host

	lastID      int
	unreachable map[int]error // why one on a line cannot fire, by its number
}

func (l *breakList) notice(format string, args ...any) {
	if l.host != nil {
		l.host.Notice(fmt.Sprintf(format, args...))
	}
}

// Add sets a breakpoint, unless there is one just like it. One that cannot fire
// as things stand is set all the same, with a warning.
func (l *breakList) Add(wanted breakpoints.Breakpoint) (_ view.Breakpoint, err error) {
	if err := l.h.Program().CheckSpec(wanted.Spec); err != nil {
		return view.Breakpoint{}, err
	}
	if wanted.Spec, err = l.settleLine(wanted.Spec); err != nil {
		return view.Breakpoint{}, err
	}
	wanted.Code = l.codeDigest(wanted.Spec)
	b := l.insert(wanted)
	l.unreachable[b.ID] = l.h.Program().WhyNotReached(b.Spec)
	l.save()
	added := l.describe(b)
	if added.Warning != "" {
		l.notice("breakpoint %d: %s", b.ID, added.Warning)
	}
	return added, nil
}

// AddQuietly is Add for a front end that shows warnings in its own way.
func (l *breakList) AddQuietly(wanted breakpoints.Breakpoint) (view.Breakpoint, error) {
	host := l.host
	l.host = nil
	defer func() { l.host = host }()
	return l.Add(wanted)
}

func (l *breakList) insert(wanted breakpoints.Breakpoint) *history.Break {
	list := l.h.Breaks()
	i := slices.IndexFunc(list, func(b *history.Break) bool {
		return b.Spec == wanted.Spec && b.Once == wanted.Once && b.Log == wanted.Log
	})
	if i < 0 {
		l.lastID++
		i, list = len(list), append(list, &history.Break{ID: l.lastID})
	}
	list[i].Breakpoint = wanted
	l.h.SetBreaks(list)
	return list[i]
}

// Toggle deletes the breakpoints at the place of spec or, if there are none, sets
// it. It reports whether it set one. A function's entry and its pc 0 are one place.
func (l *breakList) Toggle(spec breakpoints.Spec) (set bool, err error) {
	if spec, err = l.settleLine(spec); err != nil {
		return false, err
	}
	place := func(spec breakpoints.Spec) breakpoints.Spec {
		if spec.Kind == breakpoints.Entry {
			spec.Kind = breakpoints.Address
		}
		return breakpoints.Spec{Kind: spec.Kind, Name: spec.Name, PC: spec.PC, Line: spec.Line}
	}
	if l.remove(func(b *history.Break) bool { return place(b.Spec) == place(spec) }) {
		return false, nil
	}
	_, err = l.Add(breakpoints.Breakpoint{Spec: spec})
	return err == nil, err
}

func (l *breakList) remove(test func(*history.Break) bool) (found bool) {
	kept := slices.DeleteFunc(slices.Clone(l.h.Breaks()), test)
	if found = len(kept) < len(l.h.Breaks()); found {
		l.h.SetBreaks(kept)
		l.save()
	}
	return found
}

var errNoBreakpoint = errors.New("there is no breakpoint")

// Delete removes a breakpoint.
func (l *breakList) Delete(id int) error {
	if !l.remove(func(b *history.Break) bool { return b.ID == id }) {
		return fmt.Errorf("%w %d", errNoBreakpoint, id)
	}
	return nil
}

// Enable switches a breakpoint on or off.
func (l *breakList) Enable(id int, on bool) error {
	b := l.numbered(id)
	if b == nil {
		return fmt.Errorf("%w %d", errNoBreakpoint, id)
	}
	if b.Disabled = !on; on {
		b.Code = l.codeDigest(b.Spec)
	}
	l.h.SetBreaks(l.h.Breaks())
	l.save()
	return nil
}

func (l *breakList) numbered(id int) *history.Break {
	if i := slices.IndexFunc(l.h.Breaks(), func(b *history.Break) bool { return b.ID == id }); i >= 0 {
		return l.h.Breaks()[i]
	}
	return nil
}

// Breakpoints lists the breakpoints in the order of their numbers.
func (l *breakList) Breakpoints() []view.Breakpoint {
	var list []view.Breakpoint
	for _, b := range l.h.Breaks() {
		list = append(list, l.describe(b))
	}
	return list
}

func (l *breakList) describe(b *history.Break) view.Breakpoint {
	described := view.Breakpoint{Breakpoint: b.Breakpoint, ID: b.ID, Hits: b.Hits}
	if err := l.unreachable[b.ID]; err != nil {
		described.Warning = err.Error()
	} else if b.Hits == 0 {
		described.Warning = l.h.Program().WhyNot(b.Spec)
	}
	return described
}

func (l *breakList) plain() (list []breakpoints.Breakpoint) {
	for _, b := range l.h.Breaks() {
		list = append(list, b.Breakpoint)
	}
	return list
}

func (l *breakList) save() {
	if l.store == nil {
		return
	}
	if err := l.store.Save(l.plain()); err != nil {
		l.notice("breakpoints are not being saved: %v", err)
		l.store = nil
	}
}

func (l *breakList) restore() {
	if l.store == nil {
		return
	}
	saved, err := l.store.Load()
	if err != nil {
		l.notice("saved breakpoints were not read: %v", err)
	}
	for _, b := range saved {
		l.insert(b)
	}
}

// codeDigest returns that of the code in which an address lies, or "" if that is not known.
func (l *breakList) codeDigest(spec breakpoints.Spec) string {
	if spec.Kind != breakpoints.Address || spec.PC == 0 {
		return ""
	}
	code, ok := l.h.Program().AnyCodeNamed(spec.Name)
	if !ok {
		return ""
	}
	return fmt.Sprintf("%.6x", sha256.Sum256(code.Bytes()))
}

// checkAddresses switches off those in functions that have been compiled otherwise since.
func (l *breakList) checkAddresses() {
	for _, b := range l.h.Breaks() {
		if now := l.codeDigest(b.Spec); !b.Disabled && now != "" && b.Code != "" && now != b.Code {
			b.Disabled = true
			l.notice(`breakpoint %d (%s) is disabled, as the code of %s has changed since it was set; "enable %[1]d" keeps it`, b.ID, b.Spec, b.Name)
		}
	}
}

// settleLine moves a breakpoint on a line to where there is code, and says so.
func (l *breakList) settleLine(spec breakpoints.Spec) (breakpoints.Spec, error) {
	settled, err := l.h.Program().SettleLine(spec)
	if settled.Line != spec.Line {
		l.notice("%s:%d has no code of its own; the next line that has is %d", settled.Name, spec.Line, settled.Line)
	}
	return settled, err
}

// placeLines settles the breakpoints on lines afresh, and checks those on addresses.
func (l *breakList) placeLines() {
	l.checkAddresses()
	p, changed := l.h.Program(), false
	lines := slices.DeleteFunc(slices.Clone(l.h.Breaks()), func(b *history.Break) bool { return b.Kind != breakpoints.Line })
	// Settling one forgets the text that the others were set in.
	followed := make([]breakpoints.Spec, len(lines))
	for i, b := range lines {
		followed[i] = p.FollowEdit(b.Spec)
	}
	for i, b := range lines {
		was := b.Spec
		var err error
		if b.Spec, err = l.settleLine(followed[i]); err == nil {
			err = p.WhyNotReached(b.Spec)
		}
		if l.unreachable[b.ID], changed = err, changed || b.Spec != was; err != nil && p.Maps.On {
			l.notice("breakpoint %d: %v", b.ID, err)
		} else if b.Line != was.Line {
			l.notice("breakpoint %d has moved to line %d", b.ID, b.Line)
		}
	}
	if l.h.SetBreaks(l.h.Breaks()); changed {
		l.save()
	}
}
