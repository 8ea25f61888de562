package buffers

import "elcdbg/vm"

// ChangePart is Change for an edit that may leave much of the text as it was. The
// hooks that follow hear only of the old positions that edit returns, if any.
func ChangePart(m *vm.Machine, from, to int, edit func() (first, last int)) error {
	err := beginChange(m, from, to)
	if err == nil {
		err = recordDeletion(m, from, to, false)
	}
	if err != nil {
		return err
	}
	before := m.Buffer().End()
	first, last := edit()
	growth := m.Buffer().End() - before
	if err := recordInsertion(m, from, to-from+growth); err != nil || first == last {
		return err
	}
	return afterChange(m, first, last-first, last-first+growth)
}
