package loader

import (
	"fmt"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var symError = lisp.Known("error")

// activatePackages loads the autoloads of each package, as Emacs does at start-up.
// As there, a package whose autoloads fail does not keep the others from working.
func (s *Setup) activatePackages(m *vm.Machine) error {
	if s.image == nil {
		return nil // They are written for Emacs's library.
	}
	for _, file := range s.folders.autoloads {
		failure, failed, err := m.ConditionCase(lisp.List(symError), func() (lisp.Value, error) {
			return m.CallPrimitive("load", lisp.Str(file), lisp.T, lisp.T)
		})
		if err != nil {
			return err
		}
		if failed {
			m.Notice(fmt.Sprintf("%s failed to load: %s", file, m.Prin1(failure)))
		}
	}
	return nil
}
