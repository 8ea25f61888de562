package tui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"elcdbg/internal/dev/oracle"
)

func withSettings(t *testing.T, path string) *user {
	u := open(t, demoConfig("op:mult"))
	u.m.keepSettingsIn(path)
	return u.resize(80, 24)
}

func TestChoiceOfPanesIsKept(t *testing.T) {
	path, sample := filepath.Join(t.TempDir(), "new", "screen.json"), oracle.Testdata("settings", "screen-1.json")
	u := withSettings(t, path)
	code, stack := u.m.panes.code.box, u.m.panes.stack.box
	u.keys("H").sees("cannot be hidden").keys(">>\t3+-⇤⇤⇤H").sees("Jumps is hidden").keys("j").lacks("Jumps")
	if now := u.m.panes; now.code.box.width != code.width+8 || now.stack.box.height != stack.height+2 {
		t.Errorf("the code is at %v, and the stack at %v", now.code.box, now.stack.box)
	}
	saved, _ := os.ReadFile(path)
	if want, _ := os.ReadFile(sample); string(saved) != strings.ReplaceAll(string(want), "\r", "") {
		t.Errorf("saved %s", saved)
	}
	again := withSettings(t, path).lacks("Jumps")
	if again.m.panes.stack.box != u.m.panes.stack.box {
		t.Errorf("the stack is at %v, want %v", again.m.panes.stack.box, u.m.panes.stack.box)
	}
	again.keys("P/Jumps\r").sees("[ ] Jumps").keys(" q").keys("\x1b").sees("L1").keys("99>99>").sees("cannot be made larger", "Stack")
	if again.keys("="); withSettings(t, path).m.panes.code.box != code {
		t.Error("= was not kept")
	}
}

func TestSettingsThatCannotBeReadStay(t *testing.T) {
	for text, why := range map[string]string{`{"version": 2}`: "format version 2", "{": "damaged"} {
		path := filepath.Join(t.TempDir(), "screen.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		withSettings(t, path).resize(300, 24).keys("!").sees(why).keys("q>")
		if now, _ := os.ReadFile(path); string(now) != text {
			t.Errorf("%s became %s", text, now)
		}
	}
}

func TestEmptyPanesGiveUpTheirRoom(t *testing.T) {
	u := open(t, demoConfig()).resize(120, 40).sees("Bindings", "none").lacks("Output")
	empty := u.m.panes.bindings.rows()
	if u.keys("ss"); empty != 1 || u.m.panes.bindings.rows() < 5 {
		t.Errorf("Bindings has %d rows while empty, and then %d", empty, u.m.panes.bindings.rows())
	}
}
