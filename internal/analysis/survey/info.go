package survey

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"elcdbg/internal/analysis/listing"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/recording"
	"elcdbg/internal/source/native"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// An Opener opens a file, and refuses an .eln as loader.OpenFile does.
type Opener func(path string) (*loader.File, error)

// Info says what the files at paths hold: every definition of a file that is
// named, and a line for each that is found in a folder.
func Info(open Opener, stdout, stderr io.Writer, finder *native.Finder, paths []string, asJSON bool) (problem.Level, error) {
	var problems problem.List
	files := search(paths, &problems, ".elc", ".eln")
	level := problems.Report(stderr)
	var total counts
	var heaps sync.Pool // making one takes as long as reading a file
	for r := range Map(files, func(path string) *report {
		return describe(path, &heaps, open, finder, asJSON, slices.Contains(paths, path))
	}) {
		if _, err := r.text.WriteTo(stdout); err != nil {
			return level, err
		}
		level = max(level, r.problems.Report(stderr))
		total.add(r.counts)
	}
	if total.files > 1 && !asJSON {
		if _, err := fmt.Fprintf(stdout, "%d files: %v\n", total.files, total); err != nil {
			return level, err
		}
	}
	return level, finder.Err()
}

type counts struct{ files, definitions, codeObjects, instructions int }

func (c *counts) add(more counts) {
	c.files += more.files
	c.definitions += more.definitions
	c.codeObjects += more.codeObjects
	c.instructions += more.instructions
}

func (c counts) String() string {
	return fmt.Sprintf("definitions %d, code objects %d, instructions %d", c.definitions, c.codeObjects, c.instructions)
}

// report is what Info has to say of one file.
type report struct {
	counts
	text     bytes.Buffer
	problems problem.List
}

func describe(path string, heaps *sync.Pool, open Opener, finder *native.Finder, asJSON, detailed bool) *report {
	r := new(report)
	file, err := open(path)
	if wrong, ok := errors.AsType[*loader.WrongKind](err); ok && (recording.Is(wrong.Data) || filepath.Ext(path) == ".elcrun") {
		r.describeRun(path, wrong.Data, asJSON)
		return r
	}
	if isCapture(err) {
		r.describeCapture(path, asJSON)
		return r
	}
	if err != nil {
		if eln, err := loader.AsNative(err); err != nil {
			r.problems.Add(problem.BadInput, "%v", err)
		} else {
			r.describeNative(nativeFile{eln, finder.Host(), finder.OriginOf(eln)}, asJSON, detailed)
		}
		return r
	}
	heap, _ := heaps.Get().(*lisp.Heap)
	if heap == nil || heap.Version != file.Version {
		heap = lisp.NewHeap(file.Version)
	}
	defer heaps.Put(heap)
	contents := file.ScanInto(heap)
	definitions := r.count(contents)
	switch {
	case asJSON:
		rec := r.record(contents, definitions)
		if twin := finder.TwinOf(path); twin.Ignored == "" {
			rec.Eln = twin.Path
		}
		r.json(rec)
	case detailed:
		r.headline(contents)
		r.row("size", fmt.Sprintf("bytes %d, top-level forms %d", len(contents.Data), len(contents.Forms)))
		r.twinRow(finder.TwinOf(path))
		r.features(contents)
		r.definitionRows(definitions)
	default:
		r.headline(contents)
	}
	return r
}

// count verifies and counts the code of a file, and returns its definitions.
func (r *report) count(contents *loader.Contents) (definitions []*loader.Function) {
	for _, damage := range contents.Damage {
		r.problems.Add(problem.BadInput, "%s: %v", contents.Name, damage)
	}
	for _, f := range contents.Functions {
		instructions, _, fault := f.Verify(contents.Version)
		if fault != nil {
			r.problems.Add(problem.Fault, "%s: %s: %v", contents.Name, f.Name, fault)
		}
		if f.Symbol.IsTrue() {
			definitions = append(definitions, f)
		}
		if !f.Made {
			r.codeObjects, r.instructions = r.codeObjects+1, r.instructions+len(instructions)
		}
	}
	r.files, r.definitions = 1, len(definitions)
	return definitions
}

func release(file *loader.File) string {
	if file.Release == "" {
		return fmt.Sprint(file.Version)
	}
	return file.Release
}

func (r *report) headline(contents *loader.Contents) {
	fmt.Fprintf(&r.text, "%s: Emacs %s, %v\n", safetext.Line(contents.Name), release(contents.File), r.counts)
}

func (r *report) row(label, text string) {
	if text != "" {
		fmt.Fprintf(&r.text, "  %-9s %s\n", label, text)
	}
}

func (r *report) features(contents *loader.Contents) {
	r.row("requires", safetext.Line(strings.Join(contents.Requires, " ")))
	r.row("provides", safetext.Line(strings.Join(contents.Provides, " ")))
}

func (r *report) definitionRows(definitions []*loader.Function) {
	for _, f := range definitions {
		kind, signature := listing.Heading(f)
		r.definition(kind, signature, listing.Summary(f))
	}
}

func (r *report) definition(kind, signature, summary string) {
	if summary != "" {
		signature = fmt.Sprintf("%-40s ; %s", signature, summary)
	}
	r.row(kind, signature)
}

// record is the JSON of one file.
type record struct {
	File         string   `json:"file"`
	EmacsVersion string   `json:"emacs_version"`
	Functions    []string `json:"functions"`
	CodeObjects  int      `json:"code_objects"`
	Instructions int      `json:"instructions"`
	Requires     []string `json:"requires,omitempty"`
	Provides     []string `json:"provides,omitempty"`
	Eln          string   `json:"eln,omitempty"`
	*nativeRecord
}

func (r *report) record(contents *loader.Contents, definitions []*loader.Function) *record {
	rec := &record{
		File: contents.Name, EmacsVersion: release(contents.File), Functions: make([]string, len(definitions)),
		CodeObjects: r.codeObjects, Instructions: r.instructions, Requires: contents.Requires, Provides: contents.Provides,
	}
	for i, f := range definitions {
		rec.Functions[i] = f.Name
	}
	return rec
}

func (r *report) json(rec *record) {
	_ = safetext.JSON(&r.text).Encode(rec) // strings and numbers, into memory
}
