package files_test

import (
	"os"
	"path/filepath"
	"testing"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// machines returns a folder that may be written, and a maker of machines that share one log.
func machines(t *testing.T, allow bool) (string, func() *vm.Machine) {
	t.Helper()
	dir, log := t.TempDir(), &vm.Log{}
	options := loader.Options{Emacs: "none", Dir: dir}
	if allow {
		options.AllowWrite = []string{dir}
	}
	setup, err := loader.NewSetup(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return dir, func() *vm.Machine {
		m, err := setup.Machine(nil, log)
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
}

func evaluator(t *testing.T, m *vm.Machine, text string) func() (lisp.Value, error) {
	t.Helper()
	form, err := loader.ReadExpression(m.Heap, text)
	if err != nil {
		t.Fatal(err)
	}
	return func() (lisp.Value, error) { return m.Eval(form, lisp.T) }
}

func eval(t *testing.T, m *vm.Machine, text string) string {
	t.Helper()
	v, err := m.Run(evaluator(t, m, text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return m.Prin1(v)
}

func TestReplayNeitherWritesNorReadsAgain(t *testing.T) {
	const program = `(progn (write-region "x" nil "log" t) (insert-file-contents "log")
		(list (buffer-string) (file-attributes "log") (make-temp-name "t") (current-time)))`
	dir, machine := machines(t, true)
	first := eval(t, machine(), program)
	if err := os.Remove(filepath.Join(dir, "log")); err != nil {
		t.Fatal(err)
	}
	if again := eval(t, machine(), program); again != first {
		t.Errorf("the replay gave %s, the run %s", again, first)
	}
	if names, _ := os.ReadDir(dir); len(names) != 0 {
		t.Errorf("the replay wrote %v", names)
	}
}

func TestLookingChangesNoFile(t *testing.T) {
	dir, machine := machines(t, true)
	m := machine()
	var seen lisp.Value
	if err := m.Look(1000, func() (err error) {
		seen, err = evaluator(t, m, `(progn (write-region "x" nil "a") (file-exists-p "a"))`)()
		return err
	}); err != nil {
		t.Fatal(err)
	}
	if names, _ := os.ReadDir(dir); len(names) != 0 || seen.IsNil() {
		t.Errorf("the disk has %v, and the write was seen: %t", names, seen.IsTrue())
	}
	if got := eval(t, m, `(file-exists-p "a")`); got != "nil" {
		t.Error("the write outlived the look")
	}
}

func TestJournalTakesChangesBack(t *testing.T) {
	const listing = `(mapcar (lambda (d) (and (file-exists-p d)
		(mapcar (lambda (f) (list (car f) (nth 8 f) (nth 9 f))) (directory-files-and-attributes d nil "[a-z]")))) '("." "d" "e"))`
	_, machine := machines(t, false)
	m, journal := machine(), &lisp.Journal{}
	m.SetJournal(journal)
	var marks []int
	var listings []string
	for _, change := range []string{
		`nil`, `(make-directory-internal "d")`, `(write-region "one" nil "d/a")`, `(write-region "two" nil "d/a" t)`,
		`(add-name-to-file "d/a" "b")`, `(set-file-modes "b" 384)`, `(rename-file "d" "e")`, `(delete-file "e/a")`,
	} {
		eval(t, m, change)
		listings, marks = append(listings, eval(t, m, listing)), append(marks, journal.Mark())
	}
	m.SetJournal(nil)
	for _, i := range []int{6, 0, 3, 7, 2, 5, 1, 4} {
		journal.Seek(marks[i])
		if got := eval(t, m, listing); got != listings[i] {
			t.Errorf("after change %d: got %s, want %s", i, got, listings[i])
		}
	}
}
