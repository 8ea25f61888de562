package survey

import (
	"cmp"
	"fmt"
	"strings"

	"elcdbg/disasm"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/native"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// nativeFile is an .eln with what its surroundings say of it.
type nativeFile struct {
	*loader.Native
	host   *native.Host // nil with no Emacs
	origin native.Origin
}

func (n nativeFile) suits() bool { return n.host != nil && n.host.ABI == n.ABI }

// release is "" if nothing tells which Emacs made the file.
func (n nativeFile) release() string {
	if n.suits() {
		return n.host.Release
	}
	return n.Release
}

func (n nativeFile) emacsVerdict() string {
	switch {
	case n.host == nil:
		return "there is none to hold it against"
	case n.suits():
		return "suits your Emacs " + n.host.Release
	case n.host.ABI == "":
		return "does not suit your Emacs " + n.host.Release + ", which cannot load native code"
	}
	return fmt.Sprintf("does not suit your Emacs %s, whose ABI hash is %s", n.host.Release, n.host.ABI)
}

func (n nativeFile) sourceVerdict() string {
	switch o := n.origin; {
	case o.Trampoline:
		return "none: it is a trampoline, which redirects calls of an advised primitive"
	case o.Match == native.Current:
		return "current with " + o.Source
	case o.Match == native.Stale:
		return "stale: " + o.Source + " has changed since"
	case o.Match == native.Moved:
		return "current with " + o.Source + ", but made from a copy elsewhere, so Emacs will not load it for this one"
	case o.Source != "":
		return "perhaps " + o.Source + "; the name of the .eln has no hashes to tell by"
	case o.Compiled != "":
		return "missing beside the .elc"
	}
	return "not found; name its folder with -L DIR"
}

func (r *report) describeNative(n nativeFile, asJSON, detailed bool) {
	definitions := r.count(n.Contents)
	if asJSON {
		rec := r.record(n.Contents, definitions)
		rec.addNative(n)
		r.json(rec)
		return
	}
	if r.nativeHeadline(n); detailed {
		r.nativeDetails(n, definitions)
	}
}

// twinRow names the .eln of an .elc.
func (r *report) twinRow(twin native.Twin) {
	if twin.Ignored != "" {
		r.row("eln", safetext.Line(fmt.Sprintf("none that Emacs would run; it passes over %s: %s", twin.Path, twin.Ignored)))
	} else if twin.Path != "" {
		r.row("eln", safetext.Line("Emacs would run "+twin.Path+" instead"))
	}
}

func (r *report) nativeHeadline(n nativeFile) {
	maker := "an unknown Emacs"
	if n.release() != "" {
		maker = "Emacs " + n.release()
	}
	line := fmt.Sprintf("%s: native code for %s, native functions %d; in byte-code: %v", n.Name, maker, len(n.Compiled), r.counts)
	if n.origin.Match == native.Stale {
		line += "; stale"
	}
	fmt.Fprintln(&r.text, safetext.Line(line))
}

func (r *report) nativeDetails(n nativeFile, definitions []*loader.Function) {
	r.row("abi hash", safetext.Line(n.ABI))
	r.row("build", fmt.Sprintf("speed %d, debug %d, libgccjit %s, %s", n.Speed, n.Debug, cmp.Or(n.Compiler, "unknown"), n.Machine))
	r.row("emacs", safetext.Line(n.emacsVerdict()))
	r.row("source", safetext.Line(n.sourceVerdict()))
	r.row("elc", safetext.Line(n.origin.Compiled))
	r.features(n.Contents)
	lambdas := 0
	for _, f := range n.Compiled {
		text, usage := disasm.SplitDoc(f.Doc)
		summary, _, _ := strings.Cut(text, "\n")
		switch {
		case f.Name == "":
			lambdas++
		case usage == "":
			r.definition("native", safetext.Line(f.Name), safetext.Line(summary))
		default:
			r.definition("native", safetext.Line(f.Name+" ("+strings.ToLower(usage)+")"), safetext.Line(summary))
		}
	}
	if lambdas > 0 {
		r.row("native", fmt.Sprintf("anonymous lambdas %d", lambdas))
	}
	r.definitionRows(definitions)
	r.constantRows(n)
}

// constantRows fills lines with the constants, each cut short.
func (r *report) constantRows(n nativeFile) {
	const longest, width = 60, 88
	label, line := "constants", ""
	for _, v := range n.Constants {
		text := n.Heap.Preview(v, longest)
		if f := n.WithObject(v); f != nil {
			text = "<" + safetext.Line(f.Name) + ">"
		}
		if line != "" && len(line)+len(text) > width {
			r.row(label, line[1:])
			label, line = "", ""
		}
		line += " " + text
	}
	r.row(label, strings.TrimPrefix(line, " "))
}

type nativeRecord struct {
	ABI             string           `json:"abi_hash"`
	Speed           int              `json:"speed"`
	Debug           int              `json:"debug"`
	Compiler        string           `json:"libgccjit"`
	Machine         string           `json:"machine"`
	SuitsEmacs      *bool            `json:"suits_emacs"`
	Current         *bool            `json:"current"`
	Source          string           `json:"source,omitempty"`
	Elc             string           `json:"elc,omitempty"`
	NativeFunctions []nativeFunction `json:"native_functions"`
	Constants       []string         `json:"constants"`
}

type nativeFunction struct {
	Name    string `json:"name,omitempty"`
	Symbol  string `json:"symbol"`
	Size    uint64 `json:"size"`
	Doc     string `json:"doc,omitempty"`
	Command bool   `json:"command"`
}

// addNative adds to a file's record what only an .eln has.
func (rec *record) addNative(n nativeFile) {
	rec.nativeRecord = &nativeRecord{
		ABI: n.ABI, Speed: n.Speed, Debug: n.Debug, Compiler: n.Compiler, Machine: n.Machine,
		Source: n.origin.Source, Elc: n.origin.Compiled,
		NativeFunctions: []nativeFunction{}, Constants: printAll(n.Heap, n.Constants),
	}
	if rec.EmacsVersion = n.release(); n.host != nil {
		rec.SuitsEmacs = new(n.suits())
	}
	if n.origin.Match >= native.Stale {
		rec.Current = new(n.origin.Match != native.Stale)
	}
	names := []string{}
	for _, f := range n.Compiled {
		rec.NativeFunctions = append(rec.NativeFunctions, nativeFunction(f))
		if f.Name != "" {
			names = append(names, f.Name)
		}
	}
	rec.Functions = append(names, rec.Functions...)
}

// printAll prints values whole, but for any whose shared parts would make
// the text run to many megabytes.
func printAll(h *lisp.Heap, values []lisp.Value) []string {
	const briefly = 200
	texts, room := make([]string, len(values)), 32<<20
	for i, v := range values {
		limit := max(room/2, briefly)
		size := len(h.Preview(v, limit))
		if room -= size; size < limit {
			texts[i] = h.Prin1(v)
		} else {
			texts[i] = h.Preview(v, briefly)
		}
	}
	return texts
}
