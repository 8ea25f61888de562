package command

import (
	"strconv"
	"strings"

	"elcdbg/internal/debug/session"
)

func listProcesses(s *session.Session, _ string) (Result, error) {
	processes, refused := s.Processes()
	var rows [][]string
	for _, p := range processes {
		rows = append(rows, []string{
			p.Name, p.Status, when(p.PID > 0, "pid "+strconv.Itoa(p.PID)), when(p.Buffer != "", "in "+p.Buffer), p.What,
			when(p.Filter != "", "filter "+p.Filter), when(p.Sentinel != "", "sentinel "+p.Sentinel),
		})
	}
	return lines(append(columns(rows, "no processes"), refused...)...), nil
}

func listThreads(s *session.Session, _ string) (Result, error) {
	const mostFrames = 4
	var rows [][]string
	for _, t := range s.Threads() {
		state := "ready"
		switch {
		case t.Current:
			state = "running"
		case t.Blocker != "":
			state = "waits for " + t.Blocker
		case len(t.Frames) == 0:
			state = "not started"
		}
		rows = append(rows, []string{when(t.Current, ">"), t.Name, state, strings.Join(t.Frames[:min(len(t.Frames), mostFrames)], " < ")})
	}
	return lines(columns(rows, "")...), nil
}
