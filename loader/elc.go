package loader

import (
	"io"

	"elcdbg/loader/internal/elc"
)

type (
	// File is the content of a compiled file. Its Scan method reads it through.
	File = elc.File
	// Contents is all that can be read in a compiled file: its forms, the Index
	// of its code, and its Damage.
	Contents = elc.Contents
	// Index names the code objects in the forms of one file.
	Index = elc.Index
	// Function is a code object under its name.
	Function = elc.Function
	// Damage is a defect in the text of a file, at a byte offset.
	Damage = elc.Damage
	// WrongKind is the error that a file is not a compiled Lisp file.
	WrongKind = elc.WrongKind
)

// The kinds of Function.
const (
	Defun      = elc.Defun
	Macro      = elc.Macro
	Method     = elc.Method
	Lambda     = elc.Lambda
	Expression = elc.Expression
)

// OpenFile reads the compiled file at path, which may be gzipped. The path "-"
// stands for stdin.
func OpenFile(path string, stdin io.Reader) (*File, error) { return elc.Open(path, stdin) }

// ReadFile returns the content of a file of any kind, unzipped if need be.
func ReadFile(path string) ([]byte, error) { return elc.ReadFile(path) }

// ParseFile is OpenFile for content that is already in memory.
func ParseFile(name string, data []byte) (*File, error) { return elc.Parse(name, data) }

// NewIndex returns an empty Index, to which a debugger adds each form that a
// machine reads from text. The names are then those that Scan gives.
func NewIndex(text []byte) *Index { return elc.NewIndex(text) }
