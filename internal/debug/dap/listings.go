package dap

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/view"
)

// listings numbers the functions that the client has been told of. The number is the
// reference of a function's listing, and the upper part of its addresses.
type listings struct {
	names   []string
	numbers map[string]int
	// files are the source files of a saved run, by their numbers.
	files map[int]savedFile
}

type savedFile struct {
	path  string
	lines []string
}

// pcBits is more than any pc needs, so the addresses around a function are no other's.
const pcBits = 24

func (l *listings) listingOf(name string) int {
	if l.numbers[name] == 0 {
		if l.names = append(l.names, name); l.numbers == nil {
			l.numbers = map[string]int{}
		}
		l.numbers[name] = len(l.names)
	}
	return l.numbers[name]
}

// forgetListings gives new numbers from now on, as a client keeps the text of each.
func (l *listings) forgetListings() { l.numbers = nil }

func (l *listings) listingSource(name string) *protocol.Source {
	return &protocol.Source{Name: safetext.Line(name) + " (byte-code)", SourceReference: l.listingOf(name), Origin: "byte-code"}
}

// sourceFile returns the source with some lines. That of a saved run is served from the run,
// as a file of that name here may be missing, or another.
func (d *debuggee) sourceFile(path string, lines []string) *protocol.Source {
	if d.files == nil {
		return d.sourceAt(path)
	}
	number := d.listingOf("\x00" + path) // which is no function's name
	d.files[number] = savedFile{path, lines}
	return &protocol.Source{Name: safetext.Line(filepath.Base(path)), SourceReference: number, Origin: "saved run"}
}

func (l *listings) nameOf(number int) (string, error) {
	if number < 1 || number > len(l.names) {
		return "", errors.New("there is no such code")
	}
	return l.names[number-1], nil
}

func address(number, pc int) string { return fmt.Sprintf("0x%08x", number<<pcBits+pc) }

// parseAddress returns the function and the pc that lie some bytes from an address.
func (l *listings) parseAddress(text string, offset int) (name string, pc int, err error) {
	n, err := strconv.ParseInt(text, 0, 48)
	if n += int64(offset); err != nil {
		return "", 0, fmt.Errorf("%.40q is no address", text)
	}
	name, err = l.nameOf(int(n >> pcBits))
	return name, int(n & (1<<pcBits - 1)), err
}

// A listing has a heading, and then an instruction a line.
func lineOfInstruction(index int) int { return index + 2 }

func spell(line view.Line) string {
	text := strings.TrimSpace(line.Op + " " + line.Operand)
	if line.Variable != "" {
		text += "  ; " + line.Variable
	}
	if line.Label != "" {
		text = line.Label + ": " + text
	}
	return safetext.Line(text)
}

func (d *debuggee) source(a protocol.SourceArguments) (body protocol.SourceResponseBody, err error) {
	if a.Source != nil && a.Source.SourceReference != 0 {
		a.SourceReference = a.Source.SourceReference
	}
	if file, ok := d.files[a.SourceReference]; ok {
		return protocol.SourceResponseBody{Content: strings.Join(file.lines, "\n"), MimeType: "text/x-emacs-lisp"}, nil
	}
	code, err := d.codeOf(a.SourceReference)
	if err != nil {
		return body, err
	}
	var text strings.Builder
	fmt.Fprintln(&text, ";", safetext.Line(code.Name+" "+code.Signature))
	for _, line := range code.Lines {
		fmt.Fprintf(&text, "%5d  %s\n", line.PC, spell(line))
	}
	return protocol.SourceResponseBody{Content: text.String(), MimeType: "text/x-elcdbg-listing"}, nil
}

func (d *debuggee) codeOf(number int) (*view.Code, error) {
	name, err := d.nameOf(number)
	if err != nil {
		return nil, err
	}
	return d.Instructions(name)
}

// instruction has a field that is newer than the library.
type instruction struct {
	protocol.DisassembledInstruction
	PresentationHint string `json:"presentationHint,omitempty"`
}

type disassembly struct {
	Instructions []instruction `json:"instructions"`
}

// disassemble returns as many instructions as were asked for. Those that lie outside
// the function are invalid.
func (d *debuggee) disassemble(a protocol.DisassembleArguments) (body disassembly, err error) {
	const most = 1 << 16
	if a.InstructionCount < 0 || a.InstructionCount > most || a.InstructionOffset < -most || a.InstructionOffset > most {
		return body, fmt.Errorf("ask for at most %d instructions, from at most as many away", most)
	}
	name, pc, err := d.parseAddress(a.MemoryReference, a.Offset)
	if err != nil {
		return body, err
	}
	code, err := d.Listing(name)
	if err != nil {
		return body, err
	}
	// The one that covers pc is the one before the first that starts after it.
	at, _ := slices.BinarySearchFunc(code.Lines, pc+1, func(line view.Line, pc int) int { return line.PC - pc })
	number, end := d.listingOf(name), 0
	if len(code.Lines) > 0 {
		end = code.Lines[len(code.Lines)-1].PC + 1
	}
	body.Instructions = make([]instruction, a.InstructionCount)
	for n := range body.Instructions {
		in := &body.Instructions[n]
		switch i := at - 1 + a.InstructionOffset + n; {
		case i < 0:
			in.Address, in.PresentationHint = address(number, i), "invalid"
		case i >= len(code.Lines):
			in.Address, in.PresentationHint = address(number, end+i-len(code.Lines)), "invalid"
		default:
			line := code.Lines[i]
			in.Address, in.Instruction, in.Symbol = address(number, line.PC), spell(line), safetext.Line(name)
			if in.Location, in.Line = d.listingSource(name), d.theirLine(lineOfInstruction(i)); line.Form.Line > 0 {
				in.Location, in.Line = d.sourceFile(code.Source.Path, code.Source.Lines), d.theirLine(line.Form.Line)
			}
		}
	}
	return body, nil
}
