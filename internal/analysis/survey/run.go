package survey

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/recording"
)

// runInfo is what a saved run holds.
type runInfo struct {
	recording.Manifest
	Emacs   string `json:"emacs"`
	Program string `json:"program,omitempty"`
	// Inputs has, by kind, the files, programs, hosts and variables that are in the log.
	Inputs map[string][]string `json:"inputs"`
}

func (r *report) describeRun(path string, data []byte, asJSON bool) {
	run, err := recording.Parse(data)
	if err != nil {
		r.problems.Add(problem.BadInput, "%s: %v", path, err)
		return
	}
	info := runInfo{Manifest: run.Manifest, Emacs: run.Setup.Release(), Inputs: map[string][]string{}}
	if file := run.Setup.File(); file != nil {
		info.Program = file.Name
	}
	log, _ := run.NewLog() // Parse has read it.
	for kind, key := range log.Inputs {
		info.Inputs[kind] = append(info.Inputs[kind], key)
	}
	for kind, keys := range info.Inputs {
		slices.Sort(keys)
		info.Inputs[kind] = slices.Compact(keys)
	}
	if asJSON {
		_ = safetext.JSON(&r.text).Encode(struct { // plain data, into memory
			File string  `json:"file"`
			Run  runInfo `json:"run"`
		}{path, info})
		return
	}
	library := "with no Emacs"
	if info.Emacs != "" {
		library = "with the preloaded library of Emacs " + info.Emacs
	}
	fmt.Fprintln(&r.text, safetext.Line(fmt.Sprintf("%s: a saved run of format %d, %s, made %s", path, info.Version, library, info.Made.Format(time.RFC3339))))
	r.runRows(info)
}

func (r *report) runRows(info runInfo) {
	rows := func(label string, texts ...string) {
		for _, text := range texts {
			r.row(label, safetext.Line(text))
		}
	}
	rows("program", info.Program)
	rows("call", info.Calls...)
	for _, e := range info.Edits {
		rows("edit", strings.Join(strings.Fields(e.Kind+" "+e.Target+" "+e.Expr), " "))
	}
	for _, b := range info.Breakpoints {
		rows("break", b.String())
	}
	for _, s := range info.Sources {
		rows("source", s.File)
	}
	if c := info.Captured; c != nil {
		rows("private", "it began from a capture, and holds the names of all its symbols, buffers and visited files")
		rows("buffer", c.Buffers...)
		rows("values", strings.Join(c.Variables, " "))
	}
	var unnamed []string
	for _, kind := range slices.Sorted(maps.Keys(info.Inputs)) {
		const most = 40 // A search of the load path asks after thousands of names.
		switch keys := info.Inputs[kind]; {
		case len(keys) == 1 && keys[0] == "":
			unnamed = append(unnamed, kind)
		case len(keys) > most && (kind == "stat" || kind == "access"):
			rows(kind, fmt.Sprintf("%d names, but not their content; --json lists them", len(keys)))
		default:
			rows(kind, keys...)
		}
	}
	rows("also", strings.Join(unnamed, ", "))
}
