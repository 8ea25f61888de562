package command

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"elcdbg/internal/base/demo"
	"elcdbg/internal/debug/session"
	"elcdbg/loader"
)

var update = flag.Bool("update", false, "rewrite docs/commands.md")

func TestManualIsCurrent(t *testing.T) {
	const path = "../../../docs/commands.md"
	if *update {
		if err := os.WriteFile(path, []byte(manual()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if text, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(text), "\r\n", "\n") != manual() {
		t.Errorf("%s is not current (%v); run this test with -update", path, err)
	}
}

func TestNothingIsSpeltTwice(t *testing.T) {
	var words, keys []string
	for _, k := range ScreenKeys() {
		keys = append(keys, k.Names...)
	}
	for _, c := range all() {
		words = append(append(words, c.Name), c.Aliases...)
		for _, k := range c.Keys {
			keys = append(keys, k.Names...)
		}
	}
	for _, list := range [][]string{words, keys} {
		slices.Sort(list)
		for i := 1; i < len(list); i++ {
			if list[i] == list[i-1] {
				t.Errorf("%q has two meanings", list[i])
			}
		}
	}
}

func TestCountsGoOnlyToCommandsThatTakeThem(t *testing.T) {
	for name, want := range map[string]string{" ": "step 5", "S": "back 5", "n": "next 5", "r": "restart"} {
		if k, _ := KeyFor(name); k.Counted(5) != want {
			t.Errorf("5 and %q run %q, want %q", name, k.Counted(5), want)
		}
	}
}

func demoSession(t testing.TB) *session.Session {
	s := session.New(session.Config{Expr: demo.Expr, MaxSteps: 10_000, Open: func() (*loader.Setup, error) {
		file, err := loader.ParseFile(demo.Name, demo.Compiled)
		if err != nil {
			return nil, err
		}
		return loader.NewSetup(t.Context(), loader.Options{Emacs: "none", File: file})
	}})
	t.Cleanup(s.Close)
	if err := s.Start(); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestComplete(t *testing.T) {
	s := demoSession(t)
	for line, want := range map[string][]string{
		"reverse-f":       {"reverse-finish"},
		"b demo-s":        {"b demo-scale", "b demo-sum"},
		"break op:mul":    {"break op:mult"},
		"log demo-all/":   {"log demo-all/lambda-1", "log demo-all/lambda-2"},
		"watch demo-":     {"watch demo-factor"},
		"print (car item": {"print (car items"},
		"help unt":        {"help until"},
		"step 1":          nil,
		"nonsense a":      nil,
	} {
		if got := Complete(s, line); !slices.Equal(got, want) {
			t.Errorf("Complete(%q) = %q, want %q", line, got, want)
		}
	}
}

// Commands in any order, at any place, may fail but must leave a session that
// can be shown and restarted.
func TestAnyOrderOfCommands(t *testing.T) {
	lines := strings.Split(`step|step 17|next|finish|continue|until 6|back|back 9|reverse-next|reverse-finish|reverse-continue|`+
		`goto 0|goto 60|goto 999|origin|origin 0|origin demo-factor|break op:mult|tbreak mapcar|log demo-sum|break signal|`+
		`break throw if (car 1)|break mutation|watch demo-factor|delete all|disable all|enable 1|print $|inspect $0|display $1|`+
		`up|down|frame 2|list|stack|bindings|jumps|buffer|counts|state|backtrace|set $0 'x|set $ nil|set demo-factor 3|`+
		`return 1|skip|restart|call (demo-scale 2)|call (demo-sum 1 2)|call 5|call (no-such)|call (while t)|`+
		`call (aset (demo-scale nil) 0 ?x)|call (progn (demo-price 1) (kill-emacs))`, "|")
	for seed := range uint64(8) {
		s, random := demoSession(t), rand.New(rand.NewPCG(seed, 0))
		var done []string
		for range 60 {
			done = append(done, lines[random.IntN(len(lines))])
			_, err := Execute(s, done[len(done)-1])
			if text := fmt.Sprint(err, Describe(s)); strings.Contains(text, "bug") {
				t.Fatalf("after %q: %s", done, text)
			}
		}
		for _, line := range []string{"delete all", "call " + demo.Expr, "restart", "continue"} {
			if _, err := Execute(s, line); err != nil {
				t.Fatalf("after %q, %s: %v", done, line, err)
			}
		}
		if got := s.State(); got.Value != "181" {
			t.Fatalf("after %q the demo ends at %+v", done, got)
		}
	}
}
