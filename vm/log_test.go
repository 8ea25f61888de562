package vm_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

func runLogged(t testing.TB, options loader.Options, log *vm.Log, program string) (*vm.Machine, string, error) {
	t.Helper()
	options.Emacs = "none"
	setup, err := loader.NewSetup(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	m, err := setup.Machine(nil, log)
	if err != nil {
		return nil, "", err
	}
	form, err := loader.ReadExpression(m.Heap, program)
	if err != nil {
		t.Fatal(err)
	}
	v, err := m.Run(func() (lisp.Value, error) { return m.Eval(form, lisp.T) })
	return m, m.Prin1(v), err
}

func saveAndRead(t testing.TB, log *vm.Log) ([]byte, *vm.Log) {
	t.Helper()
	data, err := log.MarshalBinary()
	sealed := new(vm.Log)
	if err := errors.Join(err, sealed.UnmarshalBinary(data)); err != nil {
		t.Fatal(err)
	}
	return data, sealed
}

const inquisitive = `(progn (write-region "new" nil "written")
	(let ((i 0)) (while (< i 20) (erase-buffer) (insert-file-contents "big") (setq i (1+ i))))
	(list (buffer-size) (getenv-internal "WANTED") (length process-environment) (current-time) (random t)
	      (format-time-string "%T %Z" 1720000000) (default-file-modes) default-directory (file-attributes "written")
	      (condition-case e (insert-file-contents "absent") (file-missing e))))`

func recordInquisitive(t testing.TB) (dir, answer string, log *vm.Log) {
	t.Setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
	dir, log = t.TempDir(), new(vm.Log)
	if err := os.WriteFile(filepath.Join(dir, "big"), bytes.Repeat([]byte("0123456789"), 10_000), 0o600); err != nil {
		t.Fatal(err)
	}
	options := loader.Options{Dir: dir, AllowWrite: []string{dir}, Env: []string{"WANTED=yes", "UNREAD=hunter2"}}
	_, answer, err := runLogged(t, options, log, inquisitive)
	if err != nil {
		t.Fatal(err)
	}
	return dir, answer, log
}

func TestSavedLogReplaysElsewhere(t *testing.T) {
	dir, first, log := recordInquisitive(t)
	data, sealed := saveAndRead(t, log)
	if bytes.Contains(data, []byte("hunter2")) || bytes.Contains(data, []byte("UNREAD")) {
		t.Error("the log holds a variable that was not read")
	}
	if len(data) > 150_000 {
		t.Errorf("twenty reads of 100,000 bytes took %d", len(data))
	}
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TZ", "UTC")
	m, again, err := runLogged(t, loader.Options{}, sealed, inquisitive)
	if again != first || !strings.Contains(first, `"yes"`) || !strings.Contains(first, "05:46:40 EDT") {
		t.Fatalf("the replay gave %s (%v), the run %s", again, err, first)
	}
	beyond := func() error {
		_, err := m.CallPrimitive("file-exists-p", lisp.Str("/"))
		return err
	}
	for _, err := range []error{m.Look(100, beyond), m.Aside(100, beyond)} {
		if _, ok := errors.AsType[*vm.ReplayError](err); !ok {
			t.Errorf("past the end of a sealed log: %v", err)
		}
	}
}

func TestReplayThatPartsStops(t *testing.T) {
	log := new(vm.Log)
	if _, _, err := runLogged(t, loader.Options{}, log, `(file-exists-p "/a")`); err != nil {
		t.Fatal(err)
	}
	for _, other := range []string{`(file-exists-p "/b")`, `(current-time)`, `(progn (car nil) (file-exists-p "/a"))`} {
		if _, _, err := runLogged(t, loader.Options{}, log, other); err == nil || !strings.Contains(err.Error(), `the run had stat "/a"`) {
			t.Errorf("%s: %v", other, err)
		}
	}
}

func FuzzLog(f *testing.F) {
	_, _, log := recordInquisitive(f)
	data, _ := saveAndRead(f, log)
	f.Add(data)
	for _, size := range []int{0, 12, 40, len(data) / 2, len(data) - 1} {
		if new(vm.Log).UnmarshalBinary(data[:size]) == nil {
			f.Errorf("a log cut at %d was read", size)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if sealed := new(vm.Log); sealed.UnmarshalBinary(data) == nil {
			_, _, _ = runLogged(t, loader.Options{}, sealed, inquisitive) // It may fail, but not crash.
		}
	})
}
