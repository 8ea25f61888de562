package elc

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"elcdbg/vm/lisp"
)

// Contents is all that can be read in a compiled file.
type Contents struct {
	*File
	*Index
	// Heap holds the objects. It imitates the Emacs that compiled the file.
	Heap   *lisp.Heap
	Forms  []Form
	Damage []Damage
}

// Form is a top-level form, with its byte offset in the file.
type Form struct {
	Value  lisp.Value
	Offset int
}

// DamageKind classifies Damage. Its values are fit to name rules by.
type DamageKind string

// The kinds of Damage.
const (
	BadHeader        DamageKind = "bad-header"
	LineEnds         DamageKind = "crlf"
	ShiftedDocs      DamageKind = "shifted-docs"
	Truncated        DamageKind = "truncated"
	UnreadableObject DamageKind = "unreadable-object"
	BadSyntax        DamageKind = "bad-syntax"
)

// Damage is a defect in the text of a file.
type Damage struct {
	Kind    DamageKind
	Offset  int
	Message string
}

// Error returns the offset and the message.
func (d Damage) Error() string { return fmt.Sprintf("byte %d: %s", d.Offset, d.Message) }

// Scan reads every form of the file into a new heap, going on after damage.
// CR LF line ends are undone first, and later offsets count without the CRs.
func (f *File) Scan() *Contents { return f.ScanInto(lisp.NewHeap(f.Version)) }

// ScanInto is Scan for a caller that wants many files to share their symbols.
func (f *File) ScanInto(h *lisp.Heap) *Contents {
	s := scanner{Contents: &Contents{File: f, Heap: h}}
	text := *f
	if f.HasCRLF() {
		s.report(LineEnds, bytes.IndexByte(f.Data, '\n')-1, "line ends were converted to CR LF, which breaks every doc string offset")
		text.Data = bytes.ReplaceAll(f.Data, []byte("\r\n"), []byte("\n"))
	}
	if !f.Loadable() {
		s.report(BadHeader, 0, "the header lacks its version line, so Emacs will not load the file")
	}
	s.text, s.reader, s.Index = text.Data, text.Reader(h), NewIndex(text.Data)
	s.fileName, s.patience = s.reader.FileName, 4*len(s.text)+1<<20
	for s.reader.More() && s.step() {
	}
	if s.lostDocs > 0 && !s.has(ShiftedDocs) {
		s.report(ShiftedDocs, s.firstLostDoc, fmt.Sprintf(
			"doc strings are not where their offsets say (%d of them): the file was edited after compiling", s.lostDocs))
	}
	return s.Contents
}

type scanner struct {
	*Contents
	text   []byte
	reader *lisp.Reader
	// patience is the bytes that failed reads may yet take, as each starts afresh.
	patience int
}

// maxDamage bounds the defects reported for one file.
const maxDamage = 100

func (s *scanner) report(kind DamageKind, offset int, message string) {
	if len(s.Damage) < maxDamage {
		s.Damage = append(s.Damage, Damage{kind, offset, message})
	}
}

func (s *scanner) has(kind DamageKind) bool {
	for _, d := range s.Damage {
		if d.Kind == kind {
			return true
		}
	}
	return false
}

// step takes in one form or block, and reports whether to go on.
func (s *scanner) step() bool {
	start := s.reader.Offset()
	if bytes.HasPrefix(s.text[start:], []byte("#@")) {
		return s.block(start)
	}
	form, err := s.reader.Read()
	if err == nil {
		s.Forms = append(s.Forms, Form{form, start})
		s.Add(form, start)
		return true
	}
	next := nextForm.FindIndex(s.text[start:])
	s.diagnose(err, start, next == nil)
	if s.patience -= s.reader.Offset() - start; next == nil || s.patience < 0 {
		return false
	}
	s.reader.Seek(start + next[0] + 1)
	return true
}

// nextForm finds a byte after which a form or a block starts. A string in a
// compiled file never holds a raw line end.
var nextForm = regexp.MustCompile(`\n\(|[\n)]#@[0-9]+ `)

// block passes over the "#@COUNT TEXT\x1f" at start.
func (s *scanner) block(start int) bool {
	digits := s.text[start+len("#@"):]
	rest := bytes.TrimLeft(digits, "0123456789")
	digits = digits[:len(digits)-len(rest)]
	if bytes.HasPrefix(digits, []byte("00")) {
		return false
	}
	count, err := strconv.Atoi(string(digits))
	if err != nil || count < 1 || count > len(rest) || rest[count-1] != 0x1F {
		actual := bytes.IndexByte(rest, 0x1F) + 1
		if actual == 0 {
			s.report(Truncated, start, "the file ends inside a doc string")
			return false
		}
		if !s.has(ShiftedDocs) {
			s.report(ShiftedDocs, start, fmt.Sprintf(
				"a doc string takes %d bytes, not the %d that it declares: the file was edited after compiling", actual, count))
		}
		count = actual
	}
	s.reader.Seek(len(s.text) - len(rest) + count)
	if !s.reader.More() {
		s.report(Truncated, start, "the file ends after a doc string, without its definition")
	}
	return true
}

var symEndOfFile = lisp.Known("end-of-file")

func (s *scanner) diagnose(err error, start int, last bool) {
	signal, _ := errors.AsType[*lisp.Signal](err)
	end := s.reader.Offset()
	switch {
	case bytes.HasSuffix(s.text[:end], []byte("#<")):
		object, _, _ := bytes.Cut(s.text[end:min(end+60, len(s.text))], []byte(">"))
		s.report(UnreadableObject, end-len("#<"), fmt.Sprintf("the compiler wrote %q, which cannot be read back", "#<"+string(object)+">"))
	case last && (end == len(s.text) || signal != nil && signal.Symbol == symEndOfFile):
		s.report(Truncated, start, fmt.Sprintf("the file ends, at byte %d, inside the form that starts here", end))
	case signal != nil && signal.Symbol == symEndOfFile:
		s.report(BadSyntax, start, "the form that starts here never closes")
	default:
		s.report(BadSyntax, max(end-1, start), fmt.Sprintf("cannot read the form that starts at byte %d: %v", start, err))
	}
}
