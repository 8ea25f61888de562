package tui

import (
	"os"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
)

func questions(t *testing.T, expr string, breaks ...string) *user {
	data, err := os.ReadFile(oracle.Program(30, "questions"))
	if err != nil {
		t.Fatal(err)
	}
	config := program("questions.elc", data, expr)
	config.Breaks = breaks
	return open(t, config).resize(120, 40)
}

func TestCallsUnfoldAndLeadThere(t *testing.T) {
	u := open(t, demoConfig()).keys("c").sees("Result", "⇒ 181", "Calls", "▾ (demo-all (tea cake soup) 2) → 181", "Priced 3 items").lacks("Stack")
	u.lacks("demo-scale").keys("T/mapcar\r→j→").sees("(demo-scale 5) → 35")
	u.keys("/demo-scale\r\r").sees("demo-scale (x)", "x 5", "Stack")
	u.keys("⇤").sees("▶", "(demo-scale 5) → 35").keys("←←").lacks("(demo-scale 5)").keys("x").lacks("Calls")
	u.keys(":calls demo-price\r").sees("Calls demo-price", "(demo-price cake) → 8").keys("rz").lacks("Calls")
}

func TestLongListsOfCallsComeByPages(t *testing.T) {
	u := questions(t, "(qu-carry 2500)").keys("cTG").sees("… 2402 more calls").lacks("(qu-idle 150)")
	u.keys("\r/(qu-idle 150)\r\r").sees("qu-idle (n)", "n 150")
	u.keys(":calls qu-carry\r→").sees("▾ (qu-carry 2500)", "(qu-make 6) → 42")
}

func TestFindAndHitsLeadThere(t *testing.T) {
	u := open(t, demoConfig()).keys("c:find 35\r").sees("Find 35", "made by mult").keys("\r").sees("mult: multiplies 5 by 7")
	u.keys(":log demo-price\r:hits\rj\r").sees("demo-price (item)", "item cake")
}

func TestBlameOfAFaceAndOfAnOverlay(t *testing.T) {
	u := questions(t, "(qu-text-bug)", "qu-use").sees("zero ▮e two ⟨three⟩").keys("⇤⇤→→").sees("position 8 · text 8-10: ", "face bold")
	u.keys("\r").sees("Who changed", "the character itself").keys("/face\r\r").sees("qu-paint (from to)", "gets face bold (was default)")
	u.keys("W").sees("qu-text-bug ()", "gets face default (was nil)")
	u.keys("c⇤⇤7→W").sees("of an overlay").keys("\r").sees("(move-overlay", "comes under the overlay")
	u.keys("c:blame 13 overlay\r").sees("(move-overlay", "comes under the overlay here")
}

func TestBlameOfAnEmptyOverlay(t *testing.T) {
	for _, typed := range []string{"", "more"} {
		u := questions(t, `(progn (insert "ab") (qu-highlight 3 3) (save-excursion (insert "`+typed+`")) (qu-use 1))`, "qu-use")
		u.keys("⇤⇤\r").sees("of an overlay from 3 to 3").keys("\r").sees("qu-highlight (from to)", "the empty overlay gets face region")
		u.keys("W").sees("(make-overlay 3 3)", "put in the buffer").keys("W").sees("nothing earlier")
	}
}

func TestBlameInATree(t *testing.T) {
	u := questions(t, "(qu-table-bug)", "qu-use").keys(":inspect qu-table\rjj\rjj").sees("1: bad")
	u.keys("\r").sees("qu-spoil (table)", `(aref (gethash "b" qu-table) 1)`, "good")
	u = questions(t, "(qu-alias-bug)", "qu-check").keys("\tW").sees("qu-extend (options)", "(quiet fast verbose)")
	u.keys("W").sees("nothing earlier")
	// Neither a result nor this key can be written as an expression.
	u = questions(t, `(let ((table (make-hash-table :test 'eq))) (puthash "k" (list 1) table) (maphash (lambda (_ v) (qu-extend v)) table) table)`)
	u.keys("c\rjW").sees("qu-extend (options)", "(gethash $b $a)")
}

func TestOriginOfAStoredValue(t *testing.T) {
	questions(t, "(qu-stored-bug 'table)", "qu-use").keys("ww").sees("qu-store (kind value)", "42 was stored here").keys("w").sees("mult: multiplies 6 by 7")
}

func TestBufferShowsTheLastChange(t *testing.T) {
	u := questions(t, "(progn (set-marker (mark-marker) 1) (qu-text-bug))", "op:delete-region").sees("1 ▯zero ▮one two", "mark 1")
	u.keys("s").sees("1*▯zero ‸▮e two").keys("s").lacks("‸")
	u.keys(":break qu-paint\rCCf")
	if !strings.Contains(u.m.View(), u.m.theme[changed]+"two") {
		t.Errorf("the new face is not marked:\n%s", u.text())
	}
}

func TestKeymapsHaveKeyNames(t *testing.T) {
	u := open(t, demoConfig()).keys("e(let ((m (make-keymap))) (define-key m [?\\C-c ?x] 'one) (define-key m [f5] 'two) (set-keymap-parent m '(keymap (9 . three))) m)\r")
	u.sees("C-c: (keymap", "<f5>: two", "(parent): (keymap").keys("G\r").sees("TAB: three")
}

func TestHugeValue(t *testing.T) {
	open(t, motions(t, `(mo-pass (concat (make-string 2200000 ?é) "end"))`)).keys("\t\r").sees(`"ééé`, "the first 4 MB").keys("mG").sees(`d"`).checkScreen("")
}

func TestPretty(t *testing.T) {
	for text, want := range map[string]string{
		`(:name "a b" :items (1 2 3) :x y)`:                     `(:name "a b"| :items (1 2 3)| :x y)`,
		`((alpha . 1) (beta . "))") [1 2 3 4 5 6 7 8 9 10 11])`: `((alpha . 1)| (beta . "))")| [1 2 3 4 5 6 7 8 9|  10 11])`,
		`#s(rec #<buffer a (b> a\ b\( (x))`:                     `#s(rec|   #<buffer a (b>|   a\ b\(|   (x))`,
		`(cut short (here and there…`:                           `(cut short (here and there…`,
	} {
		if got := strings.ReplaceAll(pretty(text, 20), "\n", "|"); got != want {
			t.Errorf("%s gives\n%s, want\n%s", text, got, want)
		}
	}
}
