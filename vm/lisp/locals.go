package lisp

import "slices"

// Local is one buffer's own value of a variable.
type Local struct {
	Symbol *Symbol
	// Value may be Unbound. Change it with Heap.Assign.
	Value Value
}

// Locals is the local variables of a buffer. The zero value has none.
type Locals struct {
	bySlot []*Local
	all    []*Local
}

// Find returns the local value of s, or nil.
func (l *Locals) Find(s *Symbol) *Local {
	if int(s.slot) < len(l.bySlot) {
		return l.bySlot[s.slot]
	}
	return nil
}

// All returns the local values, oldest first. The slice must not be changed.
func (l *Locals) All() []*Local { return l.all }

// AddLocal gives l a value of its own for s, which has none there yet.
func (h *Heap) AddLocal(l *Locals, s *Symbol, v Value) *Local {
	h.SetFlags(s, Localized, true)
	local := &Local{s, v}
	l.place(s, local)
	Store(h, &l.all, append(l.all, local))
	if h.journal != nil {
		h.noteLocal(l, s, nil)
	}
	return local
}

// RemoveLocal takes l's own value of s away.
func (h *Heap) RemoveLocal(l *Locals, s *Symbol) {
	local := l.Find(s)
	if local == nil {
		return
	}
	l.place(s, nil)
	i := slices.Index(l.all, local)
	Store(h, &l.all, slices.Concat(l.all[:i], l.all[i+1:]))
	if h.journal != nil {
		h.noteLocal(l, s, local)
	}
}

// KeepLocals takes away the local values for which keep is false.
func (h *Heap) KeepLocals(l *Locals, keep func(*Local) bool) {
	var kept Locals
	for _, local := range l.all {
		if keep(local) {
			kept.place(local.Symbol, local)
			kept.all = append(kept.all, local)
		}
	}
	Store(h, l, kept)
}

func (l *Locals) place(s *Symbol, local *Local) {
	if missing := int(s.slot) + 1 - len(l.bySlot); missing > 0 {
		l.bySlot = append(l.bySlot, make([]*Local, missing)...)
	}
	l.bySlot[s.slot] = local
}

func (h *Heap) noteLocal(l *Locals, s *Symbol, other *Local) {
	// An append made while the journal is rewound would overwrite this one's.
	l.all = slices.Clip(l.all)
	h.Note(func() {
		current := l.Find(s)
		l.place(s, other)
		l.all, other = slices.Clip(l.all), current
	})
}
