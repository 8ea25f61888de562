package session

import (
	"context"
	"errors"
	"maps"
	"sync/atomic"
)

// StagesOf shows a function of a compiled file after each stage of the compiler, as
// lines in which a heading starts with ";;;" and a rewrite with ";;".
type StagesOf func(ctx context.Context, compiled, function string) ([]string, error)

// stageViews holds what StagesOf has given since the file was last read.
type stageViews struct {
	byFunction map[string][]string
	stop       atomic.Pointer[context.CancelFunc]
}

func (v *stageViews) interrupt() {
	if stop := v.stop.Load(); stop != nil {
		(*stop)()
	}
}

// Stages has the compiler go through a function, or that of the selected frame if
// the name is "". Snapshots then have the lines too.
func (s *Session) Stages(function string) ([]string, error) {
	if s.config.Stages == nil {
		return nil, errors.New("there is no source for this program")
	}
	if code := s.Snapshot().Code; function == "" && code == nil {
		return nil, errors.New("no byte-code is running; name a function")
	} else if function == "" {
		function = code.Name
	}
	if lines, ok := s.stages.byFunction[function]; ok {
		return lines, nil
	}
	if _, err := s.Listing(function); err != nil {
		return nil, err
	}
	s.h.Calm()
	compiled, err := s.program().FileOf(function)
	if err != nil {
		return nil, err
	}
	if s.config.Busy != nil {
		s.config.Busy("taking " + function + " through the compiler")
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	s.stages.stop.Store(&stop)
	lines, err := s.config.Stages(ctx, compiled, function)
	if err == nil {
		// A snapshot may still hold the old map.
		views := map[string][]string{function: lines}
		maps.Copy(views, s.stages.byFunction)
		s.stages.byFunction = views
	}
	return lines, err
}
