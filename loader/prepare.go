package loader

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"elcdbg/loader/internal/loading"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

type (
	// LoadedForm is a top-level form of a compiled file that is being loaded.
	LoadedForm = loading.Form
	// Observer stands around the evaluation of each LoadedForm. The load goes on
	// if it returns nil, so to skip a form that fails, run evaluate under Machine.Run.
	Observer = loading.Observer
)

// Observe sets the observer of every compiled file that m loads.
func Observe(m *vm.Machine, observer Observer) { loading.Observe(m, observer) }

// Prepare loads the libraries and the file into a fresh machine, visits the buffer
// and types the keys. Errors are those of Machine.Run.
func (s *Setup) Prepare(m *vm.Machine) error {
	for _, step := range []func(*vm.Machine) error{s.LoadLibraries, s.LoadFile, s.VisitBuffer} {
		if err := step(m); err != nil {
			return err
		}
	}
	return nil
}

// LoadLibraries loads the autoloads of the packages under Elpa, and then each of
// the Libraries, as "emacs -l" does.
func (s *Setup) LoadLibraries(m *vm.Machine) error {
	s = s.loggedBy(m)
	return run(m, func() error {
		if err := s.activatePackages(m); err != nil {
			return err
		}
		for _, name := range s.options.Libraries {
			// A file in the working folder comes before one on the load path.
			for _, attempt := range [][2]lisp.Value{{lisp.Str(s.absolute(name)), lisp.T}, {lisp.Str(name), lisp.Nil}} {
				loaded, err := m.CallPrimitive("load", attempt[0], attempt[1], lisp.T)
				if err != nil {
					return err
				}
				if loaded.IsTrue() {
					break
				}
			}
		}
		return nil
	})
}

// LoadFile loads the File, if there is one.
func (s *Setup) LoadFile(m *vm.Machine) error {
	if s.options.File == nil {
		return nil
	}
	return run(m, func() error { return loading.Compiled(m, s.loggedBy(m).file, s.options.File.Data) })
}

// Load loads a compiled file into a running machine, as if it had that absolute name.
func Load(m *vm.Machine, name string, file *File) error { return loading.Compiled(m, name, file.Data) }

// visit is a place in a file. Its zero value is no place.
type visit struct {
	file string
	line int
}

func (s *Setup) parseVisit(text string) (visit, error) {
	if text == "" {
		return visit{}, nil
	}
	v := visit{s.absolute(text), 1}
	info, err := os.Stat(v.file)
	if name, digits, ok := cutLast(text, ":"); ok && err != nil {
		if line, bad := strconv.Atoi(digits); bad == nil && line > 0 && line <= lisp.MaxFixnum {
			v = visit{s.absolute(name), line}
			info, err = os.Stat(v.file)
		}
	}
	if err != nil || info.IsDir() {
		return v, fmt.Errorf("--buffer: there is no file %q", text)
	}
	return v, nil
}

// visitSource visits a file as a user would.
const visitSource = `
(lambda (file line)
  (if (fboundp 'find-file)
      (let ((large-file-warning-threshold nil))
        (find-file file))
    (set-buffer (get-buffer-create (file-name-nondirectory file)))
    (insert-file-contents file t))
  (goto-char (point-min))
  (forward-line (1- line)))`

// VisitBuffer makes a buffer with the file of Options.Buffer current, if that is set,
// and then types Options.Keys.
func (s *Setup) VisitBuffer(m *vm.Machine) error {
	if err := s.visitFile(m); err != nil {
		return err
	}
	return s.typeKeys(m)
}

func (s *Setup) visitFile(m *vm.Machine) error {
	if s = s.loggedBy(m); s.visit.file == "" {
		return nil
	}
	return run(m, func() error {
		function, err := lisp.NewReader(m.Heap, []byte(visitSource)).Read()
		if err == nil {
			_, err = m.Eval(lisp.List(function, lisp.Str(s.visit.file), lisp.Int(s.visit.line)), lisp.T)
		}
		return err
	})
}

// KeysExpression returns the Lisp that types keys, which are written as for kbd.
// Real Emacs takes it for a keyboard macro. The keys are read as it is expanded, so
// that the debugger does not pause in kbd.
func KeysExpression(keys string) string {
	return fmt.Sprintf(`(execute-kbd-macro (eval-when-compile (kbd "%s")) :typed)`, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(keys))
}

func (s *Setup) typeKeys(m *vm.Machine) error {
	if s.options.Keys == "" {
		return nil
	}
	return run(m, func() error {
		form, err := ReadExpression(m.Heap, KeysExpression(s.options.Keys))
		if err == nil {
			_, err = m.Eval(form, lisp.T)
		}
		return err
	})
}

func run(m *vm.Machine, body func() error) error {
	_, err := m.Run(func() (lisp.Value, error) { return lisp.Nil, body() })
	return err
}

// ReadExpression reads the one expression that text must hold.
func ReadExpression(h *lisp.Heap, text string) (lisp.Value, error) {
	r := lisp.NewReader(h, lisp.AppendDecoded(nil, []byte(text)))
	form, err := r.Read()
	switch signal, _ := err.(*lisp.Signal); { //nolint:errorlint // the reader returns it bare
	case err == nil && r.More():
		return lisp.Nil, fmt.Errorf("cannot read %q: more follows the first expression", text)
	case signal != nil && signal.Symbol.Name() == "end-of-file":
		return lisp.Nil, fmt.Errorf("cannot read %q: the expression is not complete", text)
	case err != nil:
		return lisp.Nil, fmt.Errorf("cannot read %q: %v", text, err) //nolint:errorlint // it is no error of the program
	}
	return form, nil
}
