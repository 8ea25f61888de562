//go:build unix

// Picture runs the demo on a terminal and writes what it shows as SVG. From the
// root of the project:
//
//	go run ./tui/internal/picture docs/screen.svg
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/charmbracelet/x/vt"

	"elcdbg/tui/internal/terminal"
)

const width, height = 124, 28

// walk is what is typed, and what the screen shows once that has been done.
var walk = []struct{ keys, shown string }{
	{"", "step 0"},
	{":break op:gtr\rcc", "hit 2×"},
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "picture:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: picture FILE.svg")
	}
	dir, err := os.MkdirTemp("", "picture")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "elcdbg")
	if out, err := exec.Command("go", "build", "-o", binary, "elcdbg/cmd/elcdbg").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	svg, err := shoot(binary, dir)
	if err != nil {
		return err
	}
	return os.WriteFile(args[0], []byte(svg), 0o666)
}

func shoot(binary, home string) (svg string, err error) {
	t, err := terminal.Open(width, height)
	if err != nil {
		return "", err
	}
	defer t.Close()
	cmd := exec.Command(binary, "demo", "--emacs", "none")
	cmd.Env = []string{"HOME=" + home}
	if err := t.Start(cmd); err != nil {
		return "", err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	for _, step := range walk {
		if _, err := t.Keyboard.WriteString(step.keys); err != nil {
			return "", err
		}
		if err := t.Await(step.shown); err != nil {
			return "", err
		}
	}
	t.Look(func(screen *vt.Emulator) { svg = draw(screen) })
	return svg, nil
}
