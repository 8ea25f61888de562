//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"elcdbg/internal/dev/oracle"
)

// A row is two command lines that do the same work.
type row struct {
	name       string
	ours, peer []string
	// unlike says that the two print different things by design.
	unlike bool
}

type cost struct{ seconds, megabytes float64 }

// timed matches what bench-time prints. Work that is timed from within leaves out
// start-up, which would favour us.
var timed = regexp.MustCompile(`bench (\S+) (\S+) (\w+)`)

// measure returns the median costs of both sides, which take turns to go first.
func (b *bench) measure(r row) (ours, peer cost, err error) {
	var costs [2][]cost
	for round := range b.rounds {
		var answers [2]string
		for turn := range 2 {
			side := (round + turn) % 2
			c, answer, err := b.once([][]string{r.ours, r.peer}[side])
			if err != nil {
				return ours, peer, err
			}
			costs[side], answers[side] = append(costs[side], c), answer
		}
		if !r.unlike && answers[0] != answers[1] {
			return ours, peer, fmt.Errorf("our answer is %q, the peer's %q", answers[0], answers[1])
		}
	}
	return median(costs[0]), median(costs[1]), nil
}

func (b *bench) once(line []string) (c cost, answer string, err error) {
	var stdout, stderr strings.Builder
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = append(os.Environ(), oracle.Environment()...), b.dir, &stdout, &stderr
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return c, "", fmt.Errorf("%q: %w\n%s", line, err, &stderr)
	}
	wall, processor := time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	answer = strings.TrimSpace(stdout.String())
	if parts := timed.FindStringSubmatch(answer); parts != nil {
		wall, _ = strconv.ParseFloat(parts[1], 64)
		processor, _ = strconv.ParseFloat(parts[2], 64)
		answer = parts[3]
	}
	c = cost{wall, float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024}
	if runtime.GOOS == "darwin" { // which counts bytes
		c.megabytes /= 1024
	}
	if b.processor {
		c.seconds = processor
	}
	return c, answer, nil
}

func median(costs []cost) cost {
	var seconds, megabytes []float64
	for _, c := range costs {
		seconds, megabytes = append(seconds, c.seconds), append(megabytes, c.megabytes)
	}
	slices.Sort(seconds)
	slices.Sort(megabytes)
	return cost{seconds[len(costs)/2], megabytes[len(costs)/2]}
}
