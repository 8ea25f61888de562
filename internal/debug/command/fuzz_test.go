package command

import (
	"fmt"
	"strings"
	"testing"

	"elcdbg/internal/base/safetext"
)

// FuzzExecute runs lines of any text as commands. They may fail, but not by a
// fault of ours, and what they show must be safe for a terminal.
func FuzzExecute(f *testing.F) {
	f.Add("break op:goto* in demo-sum hit 2 if (> $0 1)\ncontinue\nback 3\norigin $0\nstate")
	f.Add("tbreak demo-scale+6\nlog signal:error\nb demo.el:9\nc\nset $0 \"\x1b[2J\"\nprint $\nreturn '#1=(a . #1#)")
	f.Add("watch demo-factor\ngoto 40\nframe 1\ndisplay (list $1)\nuntil 6\ndelete 1\ncall (demo-scale 2)")
	for _, c := range all() {
		f.Add("step 20\n" + c.Name + "\n" + c.Name + " 1\n" + c.Name + " demo-sum")
	}
	f.Fuzz(func(t *testing.T, script string) {
		t.Chdir(t.TempDir()) // for what "save" writes
		s := demoSession(t)
		for line := range strings.Lines(script) {
			name, args := cutWord(line)
			if c, _ := lookup(name); c.Name == "save" && strings.ContainsAny(args, `/\~`) {
				continue
			}
			Complete(s, line)
			result, err := Execute(s, line)
			shown := result.Text + Describe(s)
			if shown != safetext.Lines(shown) || strings.Contains(fmt.Sprint(shown, err), "elcdbg has a bug") {
				t.Fatalf("%q gives %q, %v", line, shown, err)
			}
		}
	})
}
