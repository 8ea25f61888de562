//go:build unix

package tui

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"elcdbg/internal/dev/oracle"
	"elcdbg/tui/internal/terminal"
)

// A seat is a terminal with a program on it.
type seat struct {
	*testing.T
	*terminal.Terminal
	cmd    *exec.Cmd
	before term.State
}

func (s *seat) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *seat) modes() term.State {
	state, err := term.GetState(int(s.Keyboard.Fd()))
	s.must(err)
	return *state
}

// sit types some keys ahead, and starts a program. Leading NAME=VALUE words are its environment.
func sit(t *testing.T, ahead string, words ...string) *seat {
	s := &seat{T: t}
	var err error
	s.Terminal, err = terminal.Open(80, 24)
	s.must(err)
	env := []string{"HOME=" + t.TempDir(), "EMACS=none"}
	for ; strings.Contains(words[0], "="); words = words[1:] {
		env = append(env, words[0])
	}
	s.cmd, s.before = exec.Command(words[0], words[1:]...), s.modes()
	s.cmd.Env = env
	s.must(s.press(ahead).Start(s.cmd))
	t.Cleanup(func() {
		_, _ = s.cmd.Process.Kill(), s.cmd.Wait()
		s.Close()
	})
	return s
}

func (s *seat) press(keys string) *seat {
	_, err := s.Keyboard.WriteString(keys)
	s.must(err)
	return s
}

func (s *seat) sees(text string) *seat {
	s.Helper()
	s.must(s.Await(text))
	return s
}

// exits waits for the program to end, and holds that the terminal is as it was.
func (s *seat) exits(status int) {
	s.Helper()
	timer := time.AfterFunc(30*time.Second, func() { _ = s.cmd.Process.Kill() })
	defer timer.Stop()
	if err := s.cmd.Wait(); s.cmd.ProcessState.ExitCode() != status {
		s.Fatalf("%v, want status %d:\n%s", err, status, s.Text())
	}
	_, err := s.Device.WriteString("(over)")
	s.must(err)
	s.sees("(over)").isRestored()
	if s.modes() != s.before {
		s.Error("the terminal is still raw")
	}
}

func (s *seat) isRestored() {
	s.Helper()
	out := s.Written()
	for on, off := range map[string]string{
		ansi.SetModeAltScreenSaveCursor: ansi.ResetModeAltScreenSaveCursor, ansi.HideCursor: ansi.ShowCursor,
		ansi.SetModeMouseButtonEvent: ansi.ResetModeMouseButtonEvent, ansi.SetModeBracketedPaste: ansi.ResetModeBracketedPaste,
	} {
		if strings.LastIndex(out, on) > strings.LastIndex(out, off) {
			s.Errorf("%q was not undone", on)
		}
	}
}

func TestOnATerminal(t *testing.T) {
	elcdbg := filepath.Join(t.TempDir(), "elcdbg")
	if out, err := exec.Command("go", "build", "-o", elcdbg, "elcdbg/cmd/elcdbg").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	motions := oracle.Program(30, "motions")

	t.Run("a subcommand asks the terminal nothing", func(t *testing.T) {
		s := sit(t, "", elcdbg, "run", "-e", "(+ 40 2)").sees("42")
		if s.exits(0); strings.Contains(s.Written(), "\x1b") {
			t.Errorf("it wrote %q", s.Written())
		}
	})
	t.Run("keys typed ahead or fast", func(t *testing.T) {
		s := sit(t, "sss:step 4\r", elcdbg, "demo").sees("step 7").press("5sSS").sees("step 10 of 12+")
		s.press("c").sees("⇒ 181").press("q").exits(0)
		if regexp.MustCompile(`\x1b\]|\x1b\[6n`).MatchString(s.Written()) {
			t.Error("the terminal was queried")
		}
	})
	t.Run("mouse and resizing", func(t *testing.T) {
		s := sit(t, "", elcdbg, "demo").sees("varbind").press("\x1b[<0;3;4M\x1b[<0;3;4m").sees("breakpoint set at demo-all+1")
		s.must(s.Resize(3, 2))
		s.must(s.Resize(160, 45))
		s.sees("taken 0×").press("q").exits(0)
	})
	t.Run("colour", func(t *testing.T) {
		for env, want := range map[string]bool{"NO_COLOR=1": false, "NO_COLOR=": true} {
			s := sit(t, "", env, elcdbg, "demo").sees("? help")
			if got := regexp.MustCompile(`\x1b\[([0-9]+;)*[349][0-9][;m]`).MatchString(s.Written()); got != want {
				t.Errorf("with %s, colour is %v", env, got)
			}
		}
	})
	t.Run("interrupt", func(t *testing.T) {
		s := sit(t, "c", elcdbg, motions, "-e", "(mo-forever)").sees("running: step").press("\x03").sees("interrupted")
		s.must(s.press("c").sees("running: step").cmd.Process.Signal(syscall.SIGINT))
		s.sees("interrupted").press("q").exits(0)
	})
	t.Run("endless loading", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "slow.elc")
		if err := os.WriteFile(file, []byte(";ELC\n;;; Compiled\n;;; in Emacs version 30.2\n(car 1)\n(while t)\n(defalias 'after #[0 \"\\300\\207\" [42] 1])\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		s := sit(t, "", elcdbg, file).sees("wrong-type").press("X").sees("C-c interrupt").press("\x03").sees("interrupted")
		s.press("X").sees("Functions").press("\r\rcCc").sees("⇒ 42").press("q").exits(0)
	})
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		t.Run(signal.String(), func(t *testing.T) {
			s := sit(t, "c", elcdbg, motions, "-e", "(mo-forever)").sees("running: step")
			s.must(s.cmd.Process.Signal(signal))
			s.exits(128 + int(signal))
		})
	}
	t.Run("suspend", func(t *testing.T) {
		script := `"$0" demo; echo stopped; read line; fg`
		s := sit(t, "", "/bin/sh", "-mc", script, elcdbg).sees("step 0").press("\x1a").sees("stopped")
		s.isRestored()
		s.press("\r").sees("step 0").press("s").sees("step 1")
		if out := s.Written(); strings.LastIndex(out, ansi.SetModeMouseButtonEvent) < strings.LastIndex(out, "stopped") {
			t.Error("the mouse did not come back")
		}
		s.press("q").exits(0)
	})
	t.Run("suspend with no job control", func(t *testing.T) {
		s := sit(t, "", elcdbg, "demo").sees("step 0").press("s\x1a")
		for strings.Count(s.Written(), ansi.SetModeAltScreenSaveCursor) < 2 && s.cmd.Process.Signal(syscall.Signal(0)) == nil {
			time.Sleep(10 * time.Millisecond)
		}
		s.press("s").sees("step 2").press("q").exits(0)
	})
	t.Run("failure to start", func(t *testing.T) {
		sit(t, "", elcdbg, "demo", "-b", "op:nonesuch").sees("elcdbg: breakpoint").exits(2)
	})
	t.Run("no screen to draw on", func(t *testing.T) {
		sit(t, "", "TERM=dumb", elcdbg, "demo").sees("TERM is dumb").exits(2)
		out, err := exec.Command(elcdbg, "demo").Output()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || len(out) > 0 || !strings.Contains(string(exit.Stderr), "--batch") {
			t.Errorf("error %v, output %q", err, out)
		}
	})
	t.Run("first use of an Emacs", func(t *testing.T) {
		s := sit(t, "", elcdbg, "demo", "--emacs", oracle.Require(t, 30).Path).sees("reading the library")
		s.sees("Emacs 30").press("q").exits(0)
	})
}

// broken is a screen with a bug.
type broken struct{ *model }

func (b broken) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if _, ok := msg.(tea.KeyMsg); ok {
		panic("oops")
	}
	_, cmd := b.model.Update(msg)
	return b, cmd
}

func TestPanicRestoresTheTerminal(t *testing.T) {
	if os.Getenv("BROKEN") != "" {
		t.Fatal(show(broken{newModel(demoConfig(), nil, strings.NewReader(""), newTheme(true))}))
	}
	s := sit(t, "", "BROKEN=1", os.Args[0], "-test.run", t.Name()).sees("step 0")
	if s.press("s").exits(1); !regexp.MustCompile(`(?s)\?1049l.*oops`).MatchString(s.Written()) {
		t.Errorf("the cause was not left on the screen: %q", s.Written())
	}
}
