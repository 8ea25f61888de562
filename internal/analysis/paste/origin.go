package paste

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"elcdbg/disasm"
	"elcdbg/internal/analysis/survey"
	"elcdbg/internal/base/problem"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Origin is a function in a compiled file.
type Origin struct {
	*loader.Function
	File string
}

func (o Origin) String() string { return o.Name + " in " + o.File }

// likeness says how well a function fits a piece.
type likeness int

const (
	unlike  likeness = iota
	damaged          // it is the piece, with bytes lost or changed
	alike
)

// Trace looks for the pieces in the compiled files under some paths. It restores
// a piece that lost bytes if only one function fits what is left.
func Trace(h *lisp.Heap, pieces []*Piece, paths []string) {
	var ignored problem.List // a load path may well hold folders with nothing compiled
	files := survey.Files(paths, &ignored)
	slices.Sort(files)
	best := make([]likeness, len(pieces))
	for _, name := range slices.Compact(files) {
		file, err := loader.OpenFile(name, nil)
		if err != nil || !slices.ContainsFunc(pieces, func(p *Piece) bool { return p.mayBeIn(file.Data) }) {
			continue
		}
		for _, f := range file.ScanInto(h).Functions {
			for i, p := range pieces {
				if fit := p.likeness(h, f.Code); fit > best[i] {
					best[i], p.Origins = fit, []Origin{{f, name}}
				} else if fit == best[i] && fit != unlike {
					p.Origins = append(p.Origins, Origin{f, name})
				}
			}
		}
	}
	for i, p := range pieces {
		if best[i] == damaged && p.Loss == "" {
			p.Loss = "its code verifies, but is not all there"
		}
		if p.Loss != "" && p.Origins != nil && !slices.ContainsFunc(p.Origins, func(o Origin) bool { return !sameCode(o.Code, p.Origins[0].Code) }) {
			p.restore(p.Origins[0].Code)
		}
	}
}

func sameCode(a, b disasm.Code) bool {
	return bytes.Equal(a.Bytes(), b.Bytes()) && len(a.Constants) == len(b.Constants)
}

var plainName = regexp.MustCompile(`^[a-z][-a-z0-9]{3,}$`)

// mayBeIn spares the reading of most files. A closure has its captured values
// first among its constants, so it goes by the last.
func (p *Piece) mayBeIn(file []byte) bool {
	names := 0
	for _, v := range slices.Backward(p.Constants) {
		if v.IsSymbol() && plainName.MatchString(v.Name()) {
			if bytes.Contains(file, []byte(v.Name())) {
				return true
			}
			names++
		}
	}
	return names < 3
}

func (p *Piece) likeness(h *lisp.Heap, code disasm.Code) likeness {
	if code.IsForm() != p.IsForm() || code.MaxDepth != p.MaxDepth && p.MaxDepth != unknownDepth || !fits(h, p.Code.Args, code.Args, 0) {
		return unlike
	}
	// Without their depth, the constants were cut off too.
	if !allFit(h, p.Constants, code.Constants, p.MaxDepth == unknownDepth, 0) {
		return unlike
	}
	pasted, original := p.Bytes(), code.Bytes()
	switch {
	case bytes.Equal(pasted, original):
		return alike
	case bytes.Equal(pasted, slices.DeleteFunc(slices.Clone(original), isControl)):
		return damaged
	case p.Loss != "" && p.isTelling() && isSubsequence(sturdy(pasted), sturdy(original)):
		return damaged
	}
	return unlike
}

// isTelling reports whether enough is left of a piece to know it by.
func (p *Piece) isTelling() bool {
	const enough = 4
	return len(sturdy(p.Bytes())) >= enough || slices.ContainsFunc(p.Constants, func(v lisp.Value) bool { return !isCaptured(v) && !isEllipsis(v) })
}

// sturdy returns the bytes of some code that no way of pasting adds or changes.
func sturdy(code []byte) (kept []byte) {
	for i := 0; i < len(code); i++ {
		if isCaret(code[i:]) {
			i++
		} else if b := code[i]; b > ' ' && b < 0x7F && !strings.ContainsRune("?.>;^", rune(b)) {
			kept = append(kept, b)
		}
	}
	return kept
}

func isSubsequence(part, all []byte) bool {
	for _, b := range all {
		if len(part) > 0 && part[0] == b {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// captured matches what stands in a compiled lambda for a value that it captures.
var captured = regexp.MustCompile(`^V[0-9]+$`)

func isCaptured(v lisp.Value) bool { return v.IsSymbol() && captured.MatchString(v.Name()) }

func isEllipsis(v lisp.Value) bool { return v.IsSymbol() && v.Name() == ellipsis }

func allFit(h *lisp.Heap, pasted, original []lisp.Value, cutOff bool, depth int) bool {
	if n := len(pasted); n > 0 && (cutOff || isEllipsis(pasted[n-1])) {
		pasted, cutOff = pasted[:n-1], true
	}
	if cutOff && len(original) > len(pasted) {
		original = original[:len(pasted)]
	}
	return slices.EqualFunc(pasted, original, func(a, b lisp.Value) bool { return fits(h, a, b, depth+1) })
}

// fits reports whether a pasted value may be what is left of the original.
func fits(h *lisp.Heap, pasted, original lisp.Value, depth int) bool {
	const deepEnough = 6
	switch {
	case depth > deepEnough || isCaptured(original) || isEllipsis(pasted) || strings.HasPrefix(pasted.Name(), "#<"):
		return true
	case pasted.Kind() != original.Kind():
		return false
	case pasted.IsSymbol():
		return pasted.Name() == original.Name()
	case pasted.IsString():
		start, cut := bytes.CutSuffix(pasted.Str().Bytes(), []byte(ellipsis))
		a, b := sturdy(start), sturdy(original.Str().Bytes())
		return bytes.Equal(a, b) || cut && bytes.HasPrefix(b, a)
	case pasted.IsCons():
		// A doc string's place names the file, which may have moved.
		return pasted.Car().IsString() && pasted.Cdr().IsFixnum() || allFit(h, conses(pasted), conses(original), false, depth)
	case pasted.Is(lisp.KindFunc):
		a, _ := disasm.CodeOf(pasted)
		b, _ := disasm.CodeOf(original)
		return allFit(h, a.Constants, b.Constants, a.MaxDepth == unknownDepth, depth)
	case pasted.Is(lisp.KindVector):
		return allFit(h, pasted.Slots(), original.Slots(), false, depth)
	case pasted.IsNumber():
		return h.Eql(pasted, original)
	}
	return true
}

// conses returns the first items of a list, which may be circular.
func conses(list lisp.Value) (items []lisp.Value) {
	const most = 50
	for ; list.IsCons() && len(items) < most; list = list.Cdr() {
		items = append(items, list.Car())
	}
	return items
}

// restore makes the piece the original, but for the values that it has captured.
func (p *Piece) restore(original disasm.Code) {
	constants := slices.Clone(original.Constants)
	for i, v := range p.Constants[:min(len(p.Constants), len(constants))] {
		if isCaptured(constants[i]) && !isEllipsis(v) {
			constants[i] = v
		}
	}
	object := lisp.List(symByteCode, original.Text.Value(), lisp.Vector(constants...), lisp.Int(original.MaxDepth))
	if !original.IsForm() {
		slots := slices.Clone(original.Object.Slots())
		slots[lisp.FuncConstants] = lisp.Vector(constants...)
		object = lisp.WithSlots(lisp.KindFunc, slots)
	}
	p.Code, _ = disasm.CodeOf(object)
	p.Restored = true
}

func (p *Piece) originNotes() []string {
	const most = 5
	var names []string
	for _, o := range p.Origins[:min(most, len(p.Origins))] {
		names = append(names, o.String())
	}
	list := strings.Join(names, ", or ")
	if len(p.Origins) > most {
		list += fmt.Sprintf(", or one of %d more", len(p.Origins)-most)
	}
	switch slots := p.Object.Slots(); {
	case p.Restored:
		return []string{"what is left fits " + list + ", which takes its place"}
	case p.Loss != "" && list != "":
		return []string{"what is left fits " + list}
	case list != "":
		return []string{"it is " + list}
	case len(slots) > lisp.FuncDoc && slots[lisp.FuncDoc].Car().IsString():
		return []string{"its doc string is in " + slots[lisp.FuncDoc].Car().Str().String()}
	}
	return nil
}
