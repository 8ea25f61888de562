package vm

import (
	"fmt"
	"slices"

	"elcdbg/vm/lisp"
)

// AllPrograms lets any program start, if it is among Allowed.Programs.
const AllPrograms = "all"

// Allowed is what a run may do outside, beside writing files.
type Allowed struct {
	// Programs are absolute names of files.
	Programs []string
	// Hosts are each HOST, HOST:PORT or the absolute name of a socket's file.
	Hosts []string
	// Emacs is the program that may be asked for pure functions of plain data, or "".
	Emacs string
}

// Allowed returns what the user has allowed. A replay may be given something else, so
// ask only inside the function that is given to Take or Constant.
func (m *Machine) Allowed() Allowed { return m.config.Allowed }

type refusal struct {
	what, flag string
	count      int
	told       bool
	last       Position
}

// Refuse counts an attempt at something that a flag would allow. The user hears of it
// once, with the count, when the run fails or Run returns.
func (m *Machine) Refuse(what, flag string) {
	all := slices.Clone(m.refusals)
	i := slices.IndexFunc(all, func(r refusal) bool { return r.what == what })
	if i < 0 {
		i, all = len(all), append(all, refusal{what: what, flag: flag})
	}
	// One search meets a program in each folder that is a link to its own.
	if r := &all[i]; r.count == 0 || r.last != m.position() {
		r.count, r.last = r.count+1, m.position()
	}
	lisp.Store(m.Heap, &m.refusals, all)
}

func (r refusal) String() string {
	times := "once"
	if r.count > 1 {
		times = fmt.Sprint(r.count, " times")
	}
	return fmt.Sprintf("not allowed %s, asked %s (%s allows it)", r.what, times, r.flag)
}

// Refusals describes all that has been refused so far.
func (m *Machine) Refusals() (lines []string) {
	for _, r := range m.refusals {
		lines = append(lines, r.String())
	}
	return lines
}

func (m *Machine) tellRefusals() {
	for i := range m.refusals {
		if r := &m.refusals[i]; !r.told {
			lisp.Store(m.Heap, &r.told, true)
			m.Notice(r.String())
		}
	}
}
