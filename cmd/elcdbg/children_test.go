//go:build linux

package main

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// isRunning takes a zombie for dead, as nothing may be there to reap it.
func isRunning(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestNoChildOutlivesTheRun(t *testing.T) {
	// The shell has job control, so its job is in a process group of its own.
	const start = `(progn (make-process :name "p" :command '("sh" "-mc" "trap '' HUP; sleep 600 & echo $$ $!; wait")
		:filter (lambda (_ pids) (message "%s %s" temporary-file-directory pids))) (accept-process-output (get-process "p")) `
	for _, c := range []struct {
		name, command, then string
		signal              os.Signal
	}{
		{"at the end", "run", "nil", nil},
		{"Ctrl-C in a wait", "run", `(accept-process-output (get-process "p"))`, os.Interrupt},
		{"Ctrl-C in a call", "run", `(call-process "sleep" nil nil nil "600")`, os.Interrupt},
		{"Ctrl-C in the debugger", "--batch -c continue -c state", `(sleep-for 600)`, os.Interrupt},
		{"SIGTERM", "run", `(sleep-for 600)`, syscall.SIGTERM},
		{"SIGHUP", "--batch -c continue", `(while t)`, syscall.SIGHUP},
	} {
		t.Run(c.name, func(t *testing.T) {
			args := append(strings.Fields(c.command), "--emacs", "none", "--allow-run", "all", "-e", start+c.then+")")
			cmd := exec.CommandContext(t.Context(), "elcdbg", args...)
			cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
			stderr, err := cmd.StderrPipe()
			if err != nil || cmd.Start() != nil {
				t.Fatal("elcdbg did not start")
			}
			line, _ := bufio.NewReader(stderr).ReadString('\n')
			words := strings.Fields(line)
			if len(words) != 3 {
				t.Fatalf("elcdbg said %q", line)
			}
			if c.signal != nil {
				_ = cmd.Process.Signal(c.signal)
			}
			_ = cmd.Wait()
			for waited := 0; isRunning(words[1]) || isRunning(words[2]); waited++ {
				if time.Sleep(10 * time.Millisecond); waited > 2000 {
					t.Fatal("a child lives on")
				}
			}
			if _, err := os.Stat(words[0]); err == nil {
				t.Errorf("%s is still there", words[0])
			}
		})
	}
}
