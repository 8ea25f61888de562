// Package paste finds byte-code in text that has been through a backtrace, a
// terminal and a bug report, mends what it can, and says what is lost.
package paste

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"elcdbg/disasm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// MaxSize is the most text that is searched.
const MaxSize = 4 << 20

// version is the Emacs that pasted code is taken to be for: the last to run every opcode.
const version = 28

// Piece is a code object that was found in a text.
type Piece struct {
	disasm.Code
	// Args are those that a backtrace shows it called with, as a list.
	Args lisp.Value
	// Loss says what is wrong with the code as it was pasted, or is "".
	Loss string
	// Origins are the functions that it may have come from; see Trace.
	Origins []Origin
	// Restored says that what was lost has been taken from the origin.
	Restored bool

	reading    reading
	standIns   int
	start, end int // in the text, with end after the object
	// doubts counts what a compiler would not have left in the code.
	doubts int
}

// opening matches the start of a code object, perhaps broken by a line end.
var opening = regexp.MustCompile(`#(?:\\?\r?\n[>; \t]*)?\[|\(byte-code[\s>]+\\?"|\bbyte-code\(\\?"`)

// Find returns the code objects in text, but for those nested in another.
func Find(h *lisp.Heap, text []byte) ([]*Piece, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("pasted text may take at most %d MB", MaxSize>>20)
	}
	var pieces []*Piece
	f := finder{heap: h, patience: 32*len(text) + 1<<20}
	for from := 0; f.patience > 0; {
		at := opening.FindIndex(text[from:])
		if at == nil {
			return pieces, nil
		}
		start := from + at[0]
		piece := f.best(text, start)
		if from += at[1]; piece == nil {
			continue
		}
		// A piece that lost a quote or a bracket may have swallowed the next one.
		if piece.start, piece.end = start, start+piece.end; piece.Loss == "" {
			from = piece.end
		}
		if !slices.ContainsFunc(pieces[max(0, len(pieces)-8):], func(p *Piece) bool { return p.holds(h, piece) }) {
			pieces = append(pieces, piece)
		}
	}
	return nil, errors.New("too much of the text only looks like byte-code; paste just the part that matters")
}

// holds reports whether a later piece is among p's constants.
func (p *Piece) holds(h *lisp.Heap, later *Piece) bool {
	return later.end <= p.end && bytes.Contains([]byte(h.Prin1(lisp.Vector(p.Constants...))), []byte(h.Prin1(later.Text.Value())))
}

type finder struct {
	heap *lisp.Heap
	// patience is the bytes that may yet be read, as each reading starts afresh.
	patience int
}

// best returns the soundest reading of the object at an offset, or nil if that is
// no code object. The piece's end counts from there.
func (f *finder) best(all []byte, start int) *Piece {
	text := all[start:]
	best := f.read(text, reading{})
	if best != nil && best.Loss == "" && best.doubts == 0 && !bytes.Contains(text[:best.end], []byte("\n")) {
		return best
	}
	const longestLine = 1 << 10
	end := min(len(text), longestLine)
	if best != nil {
		end = best.end
	}
	before := all[max(0, start-longestLine):start]
	repairs := lineRepairs(all[start-len(before)+bytes.LastIndexByte(before, '\n')+1 : start+end])
	// A quote that was misread may have ended the object early.
	if text = text[:min(len(text), 2*end+longestLine)]; startsQuoted().Match(text) {
		text = all[start:]
	}
	for _, lines := range repairs {
		mended := lines.apply(text)
		quoted := startsQuoted().Match(mended)
		if f.patience -= len(text); quoted {
			mended = unquote.ReplaceAll(mended, []byte("$1"))
		}
		for _, r := range []reading{{lines, quoted, false, false}, {lines, quoted, true, false}, {lines, quoted, false, true}, {lines, quoted, true, true}} {
			if piece := f.read(mended, r); piece != nil && piece.beats(best) {
				best, piece.end = piece, endIn(text, mended[:piece.end])
			}
		}
	}
	return best
}

var startsQuoted = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^"\\]{0,500}\\"`) })

// endIn finds in text the end of an object that has since been mended. No repair
// adds or drops a closing bracket.
func endIn(text, mended []byte) int {
	last, end := mended[len(mended)-1:], 0
	if last[0] != ']' && last[0] != ')' {
		return len(text)
	}
	for range bytes.Count(mended, last) {
		end += bytes.Index(text[end:], last) + 1
	}
	return end
}

func (p *Piece) beats(other *Piece) bool {
	if other == nil || (p.Loss == "") != (other.Loss == "") {
		return other == nil || p.Loss == ""
	}
	return p.doubts < other.doubts
}

func (f *finder) read(text []byte, r reading) *Piece {
	if f.patience < 0 {
		return nil
	}
	p := parser{reading: r, heap: f.heap, text: text, labels: map[string]lisp.Value{}}
	object := p.value()
	defer func() { f.patience -= p.pos + p.work }()
	if items, err := lisp.AppendItems(nil, object.Cdr()); object.Car() == symByteCode && err == nil && len(items) > 0 {
		object = lisp.Cons(symByteCode, lisp.List(whole(items)...))
	}
	code, ok := disasm.CodeOf(object)
	if !ok {
		return nil
	}
	piece := &Piece{Code: code, reading: r, standIns: p.standIns, end: p.pos}
	piece.examine(&p)
	if p.take("(") {
		piece.Args = lisp.List(p.items(noCode)...)
	}
	return piece
}

// examine works out the piece's Loss and doubts.
func (p *Piece) examine(from *parser) {
	fault := p.inspect(p.Code, 0)
	switch {
	case from.lostBytes > 0:
		p.Loss = fmt.Sprintf("%d of its bytes became a replacement character", from.lostBytes)
	case from.cut:
		p.Loss = "it was cut short"
	case fault != nil:
		p.Loss = fmt.Sprintf("its code does not verify (%v)", fault)
	}
	if p.doubts += from.strays; from.cut {
		p.doubts += 2
	}
	if p.looksStripped() {
		p.doubts++
	}
	if from.escapes {
		p.doubts += from.inStrings
	}
}

// inspect verifies code and the code among its constants, and counts the doubts.
func (p *Piece) inspect(code disasm.Code, depth int) (first *bytecode.Fault) {
	l := disasm.List(code, version)
	used := make([]bool, len(code.Constants))
	for i, line := range l.Lines {
		kind := line.Op.Operand()
		if _, ok := l.Constant(i); ok {
			used[line.Operand] = true
		} else if kind == bytecode.IndexOperand || kind == bytecode.VariableOperand || kind == bytecode.TargetOperand && line.Jumps == nil {
			p.doubts += 2
		}
		if line.Op == bytecode.Invalid || line.Op.Obsolete() || l.Fault == nil && line.Depth == bytecode.Unreachable {
			p.doubts += 2
		}
	}
	// Code that binds dynamically seldom leaves anything under its value.
	if first = l.Fault; first == nil && !code.Args.IsFixnum() && slices.ContainsFunc(l.Lines, func(line disasm.Line) bool {
		return line.Op == bytecode.Return && line.Depth > 1
	}) {
		p.doubts++
	}
	for i, v := range code.Constants {
		if !used[i] {
			p.doubts++
		}
		const deepestLambda = 8
		if nested, ok := disasm.CodeOf(v); ok && depth < deepestLambda && !slices.Contains(code.Constants[:i], v) {
			if fault := p.inspect(nested, depth+1); first == nil {
				first = fault
			}
		}
	}
	return first
}

// Notes tells the user what became of the piece, a sentence each.
func (p *Piece) Notes() (notes []string) {
	if !p.Restored {
		notes = p.reading.notes()
	}
	if p.standIns > 0 {
		notes = append(notes, "what Emacs could not print readably (#<...>) stands as a symbol")
	}
	if p.Loss != "" {
		notes = append(notes, "bytes were lost in pasting: "+p.Loss)
	} else if p.Origins == nil && p.looksStripped() {
		notes = append(notes, "bytes may have been lost in pasting: it has no control character, and uses less stack than it declares")
	}
	return append(notes, p.originNotes()...)
}

// looksStripped reports whether code that verifies seems to have lost the bytes
// that read its arguments.
func (p *Piece) looksStripped() bool {
	_, layout, _ := p.Verify(version)
	_, most := p.Arity()
	return most != 0 && layout.Peak < p.MaxDepth && !slices.ContainsFunc(p.Bytes(), isControl)
}

func isControl(b byte) bool { return b < ' ' && b != '\t' && b != '\n' || b == 0x7F }

// Missing returns the error for a text in which Find found nothing, if the text
// shows why; else nil.
func Missing(text []byte) error {
	if !bytes.Contains(text, []byte("#f(compiled-function")) {
		return nil
	}
	return errors.New("#f(compiled-function ...) holds no code, only an address; " +
		"(setq debugger-print-function #'prin1) makes the *Backtrace* buffer print the code")
}
