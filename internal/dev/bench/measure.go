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

// A row is command lines that do the same work.
type row struct {
	name       string
	ours, peer []string
	native     []string   // may be nil
	first      [][]string // are run once, before the others
	// whole says that our time is that of the process, as a replay prints recorded times.
	whole bool
	// unlike says that the two print different things by design.
	unlike bool
}

type cost struct{ seconds, megabytes float64 }

// timed matches what bench-time prints. Work that is timed from within leaves out
// start-up, which would favour us.
var timed = regexp.MustCompile(`bench (\S+) (\S+) (\w+)`)

// measure returns the median costs of ours, the peer and any native peer, which take
// turns to go first.
func (b *bench) measure(r row) (medians []cost, err error) {
	for _, line := range r.first {
		if _, _, err := b.once(line, false); err != nil {
			return nil, err
		}
	}
	lines := slices.DeleteFunc([][]string{r.ours, r.peer, r.native}, func(line []string) bool { return line == nil })
	costs, answers := make([][]cost, len(lines)), make([]string, len(lines))
	for round := range b.rounds {
		for turn := range lines {
			side := (round + turn) % len(lines)
			c, answer, err := b.once(lines[side], r.whole && side == 0)
			if err != nil {
				return nil, err
			}
			costs[side], answers[side] = append(costs[side], c), answer
		}
		if !r.unlike && slices.Min(answers) != slices.Max(answers) {
			return nil, fmt.Errorf("our answer is %q, the peers' %q", answers[0], answers[1:])
		}
	}
	for _, side := range costs {
		medians = append(medians, median(side))
	}
	return medians, nil
}

func (b *bench) once(line []string, whole bool) (c cost, answer string, err error) {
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
		if answer = parts[3]; !whole {
			wall, _ = strconv.ParseFloat(parts[1], 64)
			processor, _ = strconv.ParseFloat(parts[2], 64)
		}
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
