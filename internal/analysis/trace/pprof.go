package trace

import (
	"errors"
	"os"

	"github.com/google/pprof/profile"

	"elcdbg/internal/debug/session"
)

// pprofBuilder makes a profile in which the line of a sample is its pc.
type pprofBuilder struct {
	profile.Profile
	file      string
	functions map[*session.Routine]*profile.Function
	locations map[profile.Line]*profile.Location
}

func writePprof(path string, tallies []*tally, file string) error {
	b := pprofBuilder{file: file, functions: map[*session.Routine]*profile.Function{}, locations: map[profile.Line]*profile.Location{}}
	b.SampleType = []*profile.ValueType{{Type: "instructions", Unit: "count"}}
	b.Mapping = []*profile.Mapping{{ID: 1, File: file, HasFunctions: true}}
	for _, t := range tallies {
		var callers []*profile.Location
		for c := t.Caller; c != nil; c = c.Caller {
			callers = append(callers, b.location(c.Routine, 0))
		}
		for i, n := range t.counts {
			if n > 0 {
				stack := append([]*profile.Location{b.location(t.Routine, t.Instructions[i].PC)}, callers...)
				b.Sample = append(b.Sample, &profile.Sample{Location: stack, Value: []int64{n}})
			}
		}
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(b.Write(out), out.Close())
}

func (b *pprofBuilder) location(routine *session.Routine, pc int32) *profile.Location {
	f := b.functions[routine]
	if f == nil {
		f = &profile.Function{ID: uint64(len(b.Function) + 1), Name: routine.Name}
		if routine.Own {
			f.Filename = b.file
		}
		b.functions[routine], b.Function = f, append(b.Function, f)
	}
	line := profile.Line{Function: f, Line: int64(pc)}
	l := b.locations[line]
	if l == nil {
		l = &profile.Location{ID: uint64(len(b.Location) + 1), Mapping: b.Mapping[0], Line: []profile.Line{line}}
		b.locations[line], b.Location = l, append(b.Location, l)
	}
	return l
}
