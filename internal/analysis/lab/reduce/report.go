package reduce

import (
	"fmt"
	"io"
	"strings"

	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/analysis/lab/sexp"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/base/shell"
	"elcdbg/vm/lisp"
)

// Report prints a bug report on the fault, for a release of Emacs. The program is
// saved as file, and patches were loaded into the compiler.
func (r *Result) Report(out io.Writer, release, file string, patches []string) {
	what, compiler, compiled := "wrong code from", "batch-byte-compile", file+"c"
	if r.Fault.Compiled == nil {
		what = "the compiler fails in"
	}
	fmt.Fprintf(out, "Subject: %s; %s %s\n\n%s:\n\n%s\n", release, what, safetext.Line(r.Fault.Rule), safetext.Line(file), indented(r.Source()))
	r.Fault.Describe(out, file)
	if r.Fault.Stage == rig.Native {
		fmt.Fprintf(out, "\nTo see it:\n\n%s", indented(shell.Join("emacs", "-Q", "--batch", "--eval",
			fmt.Sprintf("(progn (load (native-compile %s)) (print (reduced)))", sexp.Text(lisp.Str(file))))))
		return
	}
	build := []string{"emacs", "-Q", "--batch"}
	for _, patch := range patches {
		build = append(build, "-l", patch)
	}
	commands := shell.Join(append(build, "-f", compiler, file)...)
	if r.Fault.Compiled != nil {
		commands += "\n" + shell.Join("emacs", "-Q", "--batch", "-l", compiled, "--eval", "(print (reduced))")
	}
	fmt.Fprintf(out, "\nTo see it:\n\n%s\nA test:\n\n%s", indented(commands), indented(r.test()))
}

func indented(text string) string {
	return "  " + strings.ReplaceAll(safetext.Lines(strings.TrimSpace(text)), "\n", "\n  ") + "\n"
}

// test returns an ERT test that fails for as long as the fault is there.
func (r *Result) test() string {
	forms := strings.TrimPrefix(r.Source(), r.Header())
	expected := "(progn (load file nil t t) (reduced))"
	if v, err := sexp.Read(r.Fault.Source.Text); err == nil && !strings.Contains(r.Fault.Source.Text, "#") {
		expected = sexp.Text(sexp.Literal(v))
	}
	return fmt.Sprintf(`(ert-deftest reduced-compiles-as-written ()
  (let ((file (make-temp-file "reduced" nil ".el"))
        (forms
         '%s))
    (unwind-protect
        (progn
          (with-temp-file file
            (insert %s)
            (dolist (form forms) (print form (current-buffer))))
          (should (byte-compile-file file))
          (should (equal %s
                         (progn (load (concat file "c") nil t t) (reduced)))))
      (delete-file file)
      (delete-file (concat file "c")))))`,
		"("+strings.ReplaceAll(strings.TrimSpace(forms), "\n", "\n           ")+")", sexp.Text(lisp.Str(r.Header())), expected)
}
