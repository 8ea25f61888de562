//go:build unix

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/pprof/profile"
)

// writeGuide profiles our side of the rows, for Go's compiler to optimise by. Real
// work runs more often than the kernels, so that it weighs as much.
func (b *bench) writeGuide(rows []row, path string) error {
	sample := filepath.Join(b.dir, "cpu.pprof")
	if err := os.Setenv("ELCDBG_CPUPROFILE", sample); err != nil {
		return err
	}
	var profiles []*profile.Profile
	for _, r := range rows {
		kind, _, _ := strings.Cut(r.name, " ")
		for range map[string]int{"kernel": 2, "work": 8, "info": 1}[kind] {
			if _, _, err := b.once(r.ours); err != nil {
				return err
			}
			data, err := os.ReadFile(sample)
			if err != nil {
				return err
			}
			p, err := profile.ParseData(data)
			if err != nil {
				return err
			}
			profiles = append(profiles, p)
		}
	}
	merged, err := profile.Merge(profiles)
	if err != nil {
		return err
	}
	keepWhatGuides(merged)
	var out bytes.Buffer
	if err := merged.Compact().Write(&out); err != nil {
		return err
	}
	return os.WriteFile(path, out.Bytes(), 0o644)
}

// keepWhatGuides drops the names of files, and all but the last call of each stack,
// which is all that the compiler reads.
func keepWhatGuides(p *profile.Profile) {
	for _, s := range p.Sample {
		s.Location = s.Location[:min(len(s.Location), 2)]
	}
	for _, f := range p.Function {
		f.Filename = ""
	}
	for _, m := range p.Mapping {
		m.File, m.BuildID = "", ""
	}
}
