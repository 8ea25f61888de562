package survey

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"elcdbg/internal/cli"
	"elcdbg/internal/listing"
	"elcdbg/internal/safetext"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Info says what the files at paths hold: every definition of a file that is
// named, and a line for each that is found in a folder.
func Info(stdin io.Reader, stdout, stderr io.Writer, paths []string, asJSON bool) error {
	var problems cli.Problems
	files := Files(paths, &problems)
	status := problems.Report(stderr)
	var total counts
	var heaps sync.Pool // making one takes as long as reading a file
	for r := range Map(files, func(path string) *report {
		return describe(path, &heaps, stdin, asJSON, slices.Contains(paths, path))
	}) {
		if _, err := r.text.WriteTo(stdout); err != nil {
			return err
		}
		status = max(status, r.problems.Report(stderr))
		total.add(r.counts)
	}
	if total.files > 1 && !asJSON {
		if _, err := fmt.Fprintf(stdout, "%d files: %v\n", total.files, total); err != nil {
			return err
		}
	}
	return status.Err()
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
	problems cli.Problems
}

func describe(path string, heaps *sync.Pool, stdin io.Reader, asJSON, detailed bool) *report {
	r := new(report)
	file, err := loader.OpenFile(path, stdin)
	if err != nil {
		r.problems.Add(cli.BadInput, "%v", err)
		return r
	}
	heap, _ := heaps.Get().(*lisp.Heap)
	if heap == nil || heap.Version != file.Version {
		heap = lisp.NewHeap(file.Version)
	}
	defer heaps.Put(heap)
	contents := file.ScanInto(heap)
	for _, damage := range contents.Damage {
		r.problems.Add(cli.BadInput, "%s: %v", path, damage)
	}
	var definitions []*loader.Function
	for _, f := range contents.Functions {
		instructions, _, fault := f.Verify(file.Version)
		if fault != nil {
			r.problems.Add(cli.Failed, "%s: %s: %v", path, f.Name, fault)
		}
		if f.Symbol.IsTrue() {
			definitions = append(definitions, f)
		}
		r.instructions += len(instructions)
	}
	r.files, r.definitions, r.codeObjects = 1, len(definitions), len(contents.Functions)
	switch {
	case asJSON:
		r.json(contents, definitions)
	case detailed:
		r.headline(contents)
		r.details(contents, definitions)
	default:
		r.headline(contents)
	}
	return r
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

func (r *report) details(contents *loader.Contents, definitions []*loader.Function) {
	row := func(label, text string) {
		if text != "" {
			fmt.Fprintf(&r.text, "  %-9s %s\n", label, text)
		}
	}
	row("size", fmt.Sprintf("bytes %d, top-level forms %d", len(contents.Data), len(contents.Forms)))
	row("requires", safetext.Line(strings.Join(contents.Requires, " ")))
	row("provides", safetext.Line(strings.Join(contents.Provides, " ")))
	for _, f := range definitions {
		kind, signature := listing.Heading(f)
		if summary := listing.Summary(f); summary != "" {
			signature = fmt.Sprintf("%-40s ; %s", signature, summary)
		}
		row(kind, signature)
	}
}

func (r *report) json(contents *loader.Contents, definitions []*loader.Function) {
	record := struct {
		File         string   `json:"file"`
		EmacsVersion string   `json:"emacs_version"`
		Functions    []string `json:"functions"`
		CodeObjects  int      `json:"code_objects"`
		Instructions int      `json:"instructions"`
		Requires     []string `json:"requires,omitempty"`
		Provides     []string `json:"provides,omitempty"`
	}{
		contents.Name, release(contents.File), make([]string, len(definitions)),
		r.codeObjects, r.instructions, contents.Requires, contents.Provides,
	}
	for i, f := range definitions {
		record.Functions[i] = f.Name
	}
	encoder := json.NewEncoder(&r.text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(record) // strings and numbers, into memory
}
