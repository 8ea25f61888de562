package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"elcdbg/breakpoints"
	"elcdbg/internal/base/demo"
	"elcdbg/internal/debug/command"
	"elcdbg/internal/debug/session"
)

func TestMotions(t *testing.T) {
	u := open(t, demoConfig())
	u.keys("sss").sees("step 3 ").keys("5s ").sees("step 9 ").keys("2S").sees("step 7 of 9+")
	u.keys("/call\r\x13t").sees("▶│ 18 call").keys("s").sees("demo-all/lambda-2 (item)")
	u.keys("F").sees("▶│ 18 call").keys("nns").sees("demo-sum (numbers limit)")
	u.keys("f").sees("demo-sum was left by a non-local exit").keys("r").sees("step 0 ")
	if u.keys("q"); !u.quit {
		t.Error("q did not quit")
	}
}

func TestPicker(t *testing.T) {
	u := open(t, program(demo.Name, demo.Compiled, "")).sees("Functions", "demo-sum (numbers limit)", "Multiply X by")
	u.keys("j").sees("Add up NUMBERS").keys("price").sees("1 of", "Return the price").lacks("demo-sum")
	u.keys("\r").sees("(demo-price item)").keys("\r").sees("demo-price needs arguments")
	u.keys("'(cake\r").sees("(demo-price '(cake")
	u.keys("\x1b\r'cake\rc").sees("⇒ 8")
	u.keys("p\r↑").sees("(demo-price 'cake")
	u.keys("\x1bb").sees("● demo-price").keys("\t").sees("not running", "● 0").keys("\x1b").sees("Functions")
}

func TestBreakpointKeys(t *testing.T) {
	u := open(t, demoConfig()).keys("jjb").sees("● 2 constant", "breakpoint set at demo-all+2")
	u.keys("jjjoc").sees("at breakpoint 1 (demo-all+2)").keys("c").sees("at breakpoint 2 (op:call)")
	u.keys("B").sees("● 1 demo-all+2 hit 1×", "● 2 op:call").keys(" ").sees("○ 1 demo-all+2, off")
	u.keys("jd").lacks("2 op:call").keys("ademo-scal\r").sees("demo-scale")
	u.keys("\x1b").sees("○ 2 constant")
}

func TestBreakpointsAreSaved(t *testing.T) {
	config := demoConfig()
	var err error
	if config.Store, err = breakpoints.NewStore(t.TempDir(), "demo.elc"); err != nil {
		t.Fatal(err)
	}
	open(t, config).keys("jb")
	open(t, config).sees("1 breakpoint is set", "● 1 varbind").keys("c").sees("at breakpoint 1")
}

func TestFollowing(t *testing.T) {
	u := open(t, demoConfig()).keys("/lambda-2\r\r").sees("demo-all/lambda-2 (item) · not")
	u.keys("/demo-scale\r\r").sees("demo-scale (x) · not running")
	u.keys("j\r").sees("› ╰▸ 8 constant").keys("\x1b\x1b").sees("demo-all/lambda-2 (item)")
	u.keys("gjt").sees("paused at breakpoint", "▶ 1 constant")
	u.keys("\t\t\tg\r").sees("Value constant 0", "│ 2")
}

func TestOrigin(t *testing.T) {
	u := open(t, demoConfig("op:mult")).keys("w").sees("▶│ 5 varref", "7 came from here")
	u.keys("w").sees("▶ 1 varbind").keys("c\tjw").sees("demo-price (item)", "5 came from here")
	u.keys(":delete 1\rcw").sees("plus", "181 came from here")
}

func TestPrompt(t *testing.T) {
	u := open(t, demoConfig("op:mult")).keys("e(+ x 1000)\r").sees("1005")
	u.keys(":stpe\r").sees(`unknown command "stpe"`).keys(":↑↑").sees(":print (+ x 1000)")
	u.keys("\x1b:unt\t").sees(":until ").keys("\x1b:break demo-s\t").sees("demo-scale demo-sum 2 choices")
	u.keys("\t\t").sees(":break demo-sum").keys("\x1b:backtrace\r").sees("╭ backtrace", "3 demo-all+18")
	u.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("print (length\r\n\"\x01\x02\")"), Paste: true})
	u.keys("\r").lacks("step 32").sees(` 2 `)
	u.keys("\x1b:" + strings.Repeat("x", 200) + "end").sees("xxxend")
}

func TestEscapeThenAKey(t *testing.T) {
	u := open(t, demoConfig()).keys(":abc")
	u.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("ss"), Alt: true})
	u.settle().sees("step 2 ").lacks(":abc")
}

func TestHelpHasEveryCommand(t *testing.T) {
	u := open(t, demoConfig()).resize(120, 200).keys("?")
	for _, g := range command.Groups() {
		for _, c := range g.Commands {
			u.sees(":" + c.Name)
		}
	}
	u.keys("q").sees("Stack")
}

func TestMouse(t *testing.T) {
	u := open(t, demoConfig("op:mult")).click("goto-if-nil").sees("› ╭─ 1 goto-if-nil")
	u.click("goto-if-nil").sees("› ╰▸ 8 constant")
	_, y, _ := u.find("varref")
	u.mouse(tea.MouseButtonLeft, 2, y).sees("● │ 5 varref")
	u.click("demo-all+18").sees("demo-all (items tip)").lacks("varbind")
	u.mouse(tea.MouseButtonWheelUp, 5, 5).mouse(tea.MouseButtonWheelUp, 5, 5).mouse(tea.MouseButtonWheelUp, 5, 5).sees("varbind")
	u.keys("S").mouse(tea.MouseButtonLeft, 69, 0).sees("step 0 of")
}

func TestErrorStop(t *testing.T) {
	u := open(t, motions(t, "(mo-first 5)")).keys("c").sees("▶ 1 car", "error (wrong-type-argument listp 5)")
	u.keys("c").sees("ended by the error").keys("\r").sees("Value result", "2: 5")
}

func TestUnsupportedStop(t *testing.T) {
	open(t, motions(t, "(mo-connect)")).keys("c").sees("unsupported: make-serial-process", "R return").keys("R42\rc").sees("⇒ (got 42)")
}

func TestFailingFormIsSkipped(t *testing.T) {
	u := open(t, written("(car 5)\n(defalias 'after #[0 \"\\300\\207\" [42] 1])\n", ""))
	u.sees("error while loading", "wrong-type-argument", "in top-level form 1", "X skip")
	u.keys("X").sees("Functions", "after ()").keys("\r\rc").sees("⇒ 42")
}

func TestProgramAsks(t *testing.T) {
	u := open(t, motions(t, "(mo-ask)")).keys("c").sees("waiting for an answer", "Name:")
	u.keys("Ada\r").sees(`⇒ "hello Ada"`).keys("Cc").sees(`⇒ "hello Ada"`)
	u.keys("rc\x1b").sees("end-of-file")
	open(t, motions(t, "(mo-ask)"), "continue", "back").keys("Bo\r").sees(`returns "hello Bo"`)
	u = open(t, motions(t, "(while t (condition-case nil (mo-ask) (error nil)))")).keys("c")
	u.keys("\x03").sees("interrupted")
}

func TestNotices(t *testing.T) {
	u := open(t, motions(t, `(progn (mo-pass 1) (write-region "x" nil "/held") (condition-case nil (call-process "ls") (error nil)))`))
	u.resize(160, 45).keys("c").sees("/held", "ls")
	if len(u.m.messages) != 2 {
		t.Errorf("messages: %v", u.m.messages)
	}
}

func TestNoticesLeaveTheKeysAlone(t *testing.T) {
	u := open(t, program(demo.Name, demo.Compiled, ""))
	u.m.notify(strings.Fields("one two three four five"))
	u.settle().sees("5 notices", "five").keys("scale").sees("/scale", "1 of").keys("\x1b\x1b\x1b!").sees("Notices", "two")
}

func TestPickerRanksAndCallsCommands(t *testing.T) {
	define := func(name, rest string) string { return "(defalias '" + name + ` #[257 "\207" [] 2` + rest + "])\n" }
	u := open(t, written(define("--group-by", "")+define("-group-by", "")+define("count-it", ` nil "p"`), ""))
	u.keys("group-by\r").sees("(-group-by ").keys("\x1b\x1bcount").sees("command").keys("\r").sees("interactively").keys("\rc").sees("⇒ 1")
}

func TestLongRun(t *testing.T) {
	u := open(t, motions(t, `(progn (mo-pass 1) (princ "begun") (mo-forever))`))
	// However busy the computer, the replay must have enough to do to be seen.
	far := func() bool { return u.m.slow() && u.m.worker.Session.Progress().Clock > 200_000_000 }
	u.press("csss").until(far).sees("running: step", "begun", "C-c interrupt")
	u.keys("\x03").sees("interrupted", "mo-forever")
	u.press("T").until(u.m.slow).sees("replaying").keys("\x03").sees("the replay was interrupted")
	if u.press("c").until(u.m.slow).keys("q"); !u.quit {
		t.Error("q did not end a run")
	}
}

func TestPanicInAJob(t *testing.T) {
	u := open(t, demoConfig())
	u.m.do(func(*session.Session) error { panic("oops") }, nil)
	u.resize(80, 24).sees("elcdbg has a bug: oops").keys("s").sees("step 1 ")
}

func TestFailureToStart(t *testing.T) {
	u := open(t, demoConfig("op:nonesuch"))
	if !u.quit || u.m.failure == nil || !strings.Contains(u.m.failure.Error(), "nonesuch") {
		t.Errorf("quit %v, with %v", u.quit, u.m.failure)
	}
}
