package oracle

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"strings"
)

// Answerer is the source of a Lisp function that calls a function on some
// arguments and returns the outcome as text: "=> VALUE" or "!! ERROR". Both
// engines run it, so it uses nothing but special forms and primitives.
const Answerer = `#'(lambda (function &rest arguments)
  (let ((outcome (condition-case failure
                     (cons "=> " (apply function arguments))
                   (t (cons "!! " failure)))))
    (let ((print-escape-newlines t) (print-escape-control-characters t)
          (print-escape-nonascii t) (print-length nil) (print-level nil))
      (concat (car outcome) (prin1-to-string (cdr outcome))))))`

// Case is one top-level form of a file in testdata/forms. The cases of a file
// run in order in one session. In the .elc file, the Nth is the function
// case-N, counting from 1.
type Case struct {
	Form        string // the start of the form, on one line
	Compiled    string // the answer when compiled
	Interpreted string // the answer from eval
}

var address = regexp.MustCompile(`(#<[^>]* )0x[0-9a-f]+`)

// Normalize puts an answer on one line and hides the addresses in it.
func Normalize(answer string) string {
	return address.ReplaceAllString(strings.ReplaceAll(answer, "\n", `\n`), "${1}0x0")
}

// FormatCases returns the part of a recording that follows the stamp.
func FormatCases(cases []Case) string {
	var b strings.Builder
	for i, c := range cases {
		fmt.Fprintf(&b, "%d %s\n\t%s\n", i+1, c.Form, c.Compiled)
		if c.Interpreted != c.Compiled {
			fmt.Fprintf(&b, "\teval %s\n", c.Interpreted)
		}
	}
	return b.String()
}

var recordedCase = regexp.MustCompile(`(?m)^\d+ (.*)\n\t(.*)\n(?:\teval (.*)\n)?`)

// Cases reads the answers that an Emacs version gave.
func (s Source) Cases(version int) ([]Case, error) {
	text, err := os.ReadFile(s.Recording(version))
	var cases []Case
	for _, m := range recordedCase.FindAllStringSubmatch(string(text), -1) {
		cases = append(cases, Case{Form: m[1], Compiled: m[2], Interpreted: cmp.Or(m[3], m[2])})
	}
	return cases, err
}
