//go:build unix

package oracle_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// TestConcurrentPrograms compares random trees of programs and threads with live Emacs.
func TestConcurrentPrograms(t *testing.T) {
	const batch = 5
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		compared := 0
		for first := 0; first < *programCount/10; first += batch {
			var trees []string
			for seed := range uint64(batch) {
				trees = append(trees, oracle.ConcurrentTree(rand.New(rand.NewPCG(uint64(first)+seed, 1)), 4))
			}
			compared += compareConcurrent(t, emacs, trees)
		}
		if t.Logf("%d programs were compared", compared); compared == 0 {
			t.Error("Emacs finished none")
		}
	})
}

// compareConcurrent returns how many of the trees Emacs finished. It now and then hangs
// or crashes when threads wait for programs.
func compareConcurrent(t *testing.T, emacs oracle.Emacs, trees []string) int {
	dir, program := t.TempDir(), oracle.Program(emacs.Version, "concurrent")
	expr := fmt.Sprintf(`(let ((print-escape-newlines t)) (mapconcat (lambda (tree) (prin1-to-string (co-main tree))) '(%s) "\n"))`, strings.Join(trees, " "))
	setup := must(loader.NewSetup(t.Context(), loader.Options{
		Emacs: emacs.Path, Dir: dir, Env: oracle.Environment(), Libraries: []string{program}, AllowRun: []string{vm.AllPrograms},
	}))(t)
	m := must(setup.Machine(nil, nil))(t)
	defer m.Close()
	if err := setup.Prepare(m); err != nil {
		t.Fatal(err)
	}
	m.SetLimit(stepLimit / 10)
	v := must(m.Run(func() (lisp.Value, error) { return m.Eval(must(loader.ReadExpression(m.Heap, expr))(t), lisp.T) }))(t)

	var printed strings.Builder
	cmd := emacs.Command("--chdir", dir, "-l", program, "--eval", "(princ "+expr+")")
	if cmd.Stdout = &printed; cmd.Start() != nil {
		t.Fatal("Emacs did not start")
	}
	defer time.AfterFunc(10*time.Second, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil {
		t.Logf("Emacs did not finish %s: %v", trees, err)
		return 0
	}
	want := strings.Split(printed.String(), "\n")
	for i, got := range strings.Split(v.Str().String(), "\n") {
		if got != want[i] {
			t.Errorf("%s\n%s", trees[i], contrast(want[i], got))
		}
	}
	return len(trees)
}
