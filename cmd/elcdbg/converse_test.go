package main

import (
	"bufio"
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// Each command is sent only once the one before has been answered.
func TestAProgramCanConverseWithABatch(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "elcdbg", "demo", "--emacs", "none", "--batch", "-x", "-")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	answers := bufio.NewScanner(out)
	for clock := 1; clock <= 3; clock++ {
		fmt.Fprint(in, "s\r\nstate\n")
		for answers.Scan() && !strings.HasPrefix(answers.Text(), "{") {
		}
		if want := fmt.Sprintf(`{"clock":%d,`, clock); !strings.HasPrefix(answers.Text(), want) {
			t.Fatalf("got %q, want %s", answers.Text(), want)
		}
	}
	in.Close()
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
