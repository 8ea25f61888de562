package tui

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"elcdbg/internal/analysis/check"
	"elcdbg/internal/debug/session"
)

func TestPanesAtABreakpoint(t *testing.T) {
	u := open(t, demoConfig("op:mult"))
	u.sees("paused at breakpoint 1 (op:mult)", "demo-scale (x)", "Stack", "Constants", "Bindings", "Jumps", "Frames")
	u.sees("╭─ 1 goto-if-nil L1", "●▶│ 6 mult", "╰▸ 8 constant", "▸ 7 ← operand", "0 x 5", "demo-factor 7 (was 1)", "mult: multiplies 5 by 7")
	u.resize(160, 45).sees("unwind-protect", "catch too-much → demo-all+22", "L1 pc 8 from 1 taken 0×", "op:mult hit 1×")
	u.keys("s").sees("1*▸ 35")
	u.keys("u").sees("▸ demo-all/lambda-2", "frame 1", "captured")
	u.keys("u").sees("This is a primitive", "(tea cake soup)")
	u.keys(":delete 1\rc").sees("finished", "⇒ 181", "Priced 3 items")
	u.keys("C").sees("step 0 of", "nothing yet")
}

func TestSwitchTable(t *testing.T) {
	open(t, demoConfig("op:switch")).resize(160, 45).sees("▸L1 pc 6 from 2 tea taken 0×", "from 2 soup")
}

func TestCounts(t *testing.T) {
	open(t, demoConfig("op:mult hit 3")).keys("#").sees("3× ╭─ 1 goto-if-nil", "- ╰▸ 8 constant")
}

func TestDisplaysAndLog(t *testing.T) {
	u := open(t, demoConfig("demo-scale"), "display (* x 2)", "log demo-price").sees("Displays", "(* x 2) = 10")
	u.keys("c").sees("1*(* x 2) = 16", "log 2: demo-price")
	u.keys("\t\tx").lacks("Displays")
}

func TestBuffer(t *testing.T) {
	u := open(t, motions(t, `(progn (insert "one\n\tdeux é\nthree") (narrow-to-region 2 13) (goto-char 8) (mo-pass 1))`))
	u.sees("*scratch* · point 8 in [2, 13]", "1 o⟦ne", "2 de▮ux é", "3 ⟧three")
}

func TestValueTree(t *testing.T) {
	u := open(t, motions(t, `(mo-pass (let ((s (list "x" 2))) (vector s s (make-list 1000000 7) (let ((c (list 1))) (setcdr c c) c))))`))
	u.keys("\t\r").sees("Value $0", "vector of 4", `▸ 0: ("x" 2) eq #1`, `▸ 1: ("x" 2) eq #1`, "circular list")
	u.keys("j\r").sees(`▾ 0: ("x" 2)`, `0: "x"`)
	u.keys("jv").sees("Value $0/0/0", `│ "x"`)
	u.keys("\x1b←←jjv").sees("Value $0/2", "(7 7 7").keys("G").sees("7 7)")
	u.keys("qq").sees("Stack")
}

func TestFindings(t *testing.T) {
	config := motions(t, "(mo-grows 1)")
	config.Check, config.CheckAtOnce = check.ForSession, true
	const message = "nconc changes the constant (a)"
	u := open(t, config).resize(160, 45).sees("! 3 nconc ! mutated-constant").lacks(message)
	u.keys("jjj").sees(message)
}

// hostile has control characters wherever a file can put them.
const hostile = "(defalias 'a\\\x1b\\[31mb #[257 \"\\300\\301!\\210\\302\\303!\\207\" [princ \"\x1b]0;x\a\u009b\u202e\\233\r日本語\" error \"\x1b[2J\"] 3 " +
	"\"Doc \x1b[5m\t\u202e.\n\n(fn \x1bX)\"])\n(defalias 'go #[0 \"\\300\\301!\\207\" [a\\\x1b\\[31mb \"😀e\u0301\"] 2])\n"

var ownStyles = regexp.MustCompile(`\x1b\[(0|[1247](;[0-9]+)*|3[1256])m`)

// checkScreen holds that the view fills the window exactly, with nothing that acts on a terminal.
func (u *user) checkScreen(history string) {
	u.Helper()
	text := ownStyles.ReplaceAllString(u.m.View(), "")
	lines := strings.Split(text, "\n")
	if regexp.MustCompile(`[\x00-\x09\x0b-\x1f\x7f-\x{9f}\x{202e}]`).MatchString(text) || len(lines) != u.m.height || strings.Contains(text, "has a bug") {
		u.Fatalf("after %q at %d×%d:\n%q", history, u.m.width, u.m.height, text)
	}
	for _, line := range lines {
		if width := ansi.StringWidth(line); width != u.m.width && (width != 0 || u.m.width > frameWidth) {
			u.Fatalf("after %q at %d×%d, a line is %d wide:\n%s", history, u.m.width, u.m.height, width, text)
		}
	}
}

func TestAnyKeysAtAnySize(t *testing.T) {
	keys := append(strings.Split("sssnfcSNFCtbowBpudzjjkgG#?/\r\r\r\t\t\t⇤\x1b\x1b\x1b\x1b\x13↑↓←→RXxvi3 WWTHP+-<>=!.,", ""),
		":call (go)\r", ":display $\r", "e(insert 1)\r", ":log op:call\r", ":b\t", ":find 5\r", "/a\r", ":\x1b[2J\r")
	for seed, config := range []session.Config{demoConfig(), written(hostile, ""), written(hostile, "(progn (insert \"\x1b[2J\t日本\") (go))")} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		u, history := open(t, config), ""
		for range 1200 {
			switch key := keys[random.IntN(len(keys))]; random.IntN(12) {
			case 0:
				u.resize(1+random.IntN(choose(random.IntN(3) == 0, 20, 180)), 1+random.IntN(choose(random.IntN(3) == 0, 8, 50)))
			case 1:
				u.mouse([]tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonWheelDown}[random.IntN(2)], random.IntN(u.m.width), random.IntN(u.m.height))
			default:
				history = history[max(0, len(history)-40):] + key
				u.keys(key)
			}
			u.checkScreen(history)
		}
	}
}

func TestControlBytesAreShownAsEscapes(t *testing.T) {
	u := open(t, written(hostile, "")).resize(160, 45).sees(`a\033[31mb`, `Doc \033[5m`)
	u.keys("\r1\rc").sees("error", `\033]0;x\007\u009b\u202e`).checkScreen("")
}

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"one two three": "one two|three", "abcdefghijkl": "abcdefgh|ijkl", "日本語日本語": "日本語日|本語",
		"a\n\nb": "a||b", "12345678 9": "12345678|9", "\x1b\x1b\x1b": `\033\033|\033`,
	} {
		var got []string
		for _, r := range wrap(text, plain, 8) {
			got = append(got, strings.TrimSpace(r.String()))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q wraps to %q, want %q", text, got, want)
		}
	}
}

func TestLimple(t *testing.T) {
	u := open(t, demoConfig("op:mult")).resize(160, 45).keys("i").sees("demo-scale · LIMPLE", "cond-jump", "●▶")
	u.keys("s").sees("return").keys("SSb").sees("breakpoint set at demo-scale+5").keys("i").sees("●▶│ 5 varref")
}

func TestScrollingSideways(t *testing.T) {
	u := open(t, motions(t, `(mo-pass '(one two three four five six seven eight nine))`)).keys("\t").lacks("▸ x (one two three four five six")
	u.keys("→→").sees("›…", "nine)").keys("←←").sees("▸ x (one")
}

func TestArrowsWithNoLane(t *testing.T) {
	drawn := newArrows([]link{{from: 4, to: 0}, {from: 1, to: 2}}, 1)
	var got []string
	for at := range 5 {
		got = append(got, strings.TrimRight(drawn.row(at).String(), " "))
	}
	if want := " ▸|╭─|╰▸|| ↑"; strings.Join(got, "|") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
