package paste

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// Frame is a call of a named function, as a backtrace prints it.
type Frame struct {
	Function string // its name
	Line     string // all of it, as in fn("a" 3)
	args     []argument
}

type argument struct {
	text  string // as it was printed
	value lisp.Value
	flaw  flaw
}

// A flaw says why the text of an argument is not the argument.
type flaw string

const (
	sound    flaw = ""
	cutShort flaw = "was cut short"
	opaque   flaw = "cannot be read back"
	// A string may also end in an ellipsis of its own.
	suspect flaw = "may have been cut short"
)

// frameStart matches a frame up to its arguments, after any marks of a quoted mail.
var frameStart = regexp.MustCompile(`(?m)^(?:[> \t]*|[> \t]*\* )(?:#<subr ([^<>\s]+)>|((?:\\.|[^\x00- ()\[\]"'#;,\x60])+))\(`)

// Frames returns the calls of named functions in a backtrace, innermost first.
func Frames(h *lisp.Heap, text []byte) (frames []Frame, err error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("a backtrace may take at most %d MB", MaxSize>>20)
	}
	text = bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
	for len(text) > 0 {
		line, rest, _ := bytes.Cut(text, []byte("\n"))
		if frame, size := readFrame(h, line); size > 0 {
			// A string may go on in the next lines, and a mail program may have broken the line.
			if longer := text[:nextFrame(text, len(line))]; !frame.isWhole(line[size:]) && len(longer) > len(line) {
				frame, size = readFrame(h, longer)
				rest = text[len(longer):]
				line = longer
			}
			if len(bytes.TrimSpace(line[size:])) == 0 {
				frames = append(frames, frame)
			}
		}
		text = rest
	}
	return frames, nil
}

// isWhole reports whether the frame's closing parenthesis was found.
func (f Frame) isWhole(after []byte) bool {
	return len(after) > 0 || len(f.args) == 0 || f.args[len(f.args)-1].text != "" && f.args[len(f.args)-1].flaw != cutShort
}

// indented matches the start of any line of a backtrace that has a frame.
var indented = regexp.MustCompile(`\n(?:> ?)*[* ] [^ ]`)

// nextFrame returns the offset, from some place on, of the line end before the next frame.
func nextFrame(text []byte, from int) int {
	if at := indented.FindIndex(text[from:]); at != nil {
		return from + at[0]
	}
	return len(bytes.TrimRight(text, "\n"))
}

// readFrame reads the frame at the start of text, and returns its size, which is 0
// if there is none.
func readFrame(h *lisp.Heap, text []byte) (f Frame, size int) {
	at := frameStart.FindSubmatchIndex(text)
	if at == nil || at[0] > 0 {
		return f, 0
	}
	name := text[max(at[2], at[4]):max(at[3], at[5])]
	p := parser{heap: h, text: text, pos: at[1], labels: map[string]lisp.Value{}}
	symbol := p.read(name)
	if !symbol.IsSymbol() || p.standIns > 0 {
		return f, 0
	}
	for !p.take(")") {
		if !p.more() {
			f.args = append(f.args, argument{flaw: cutShort})
		} else if !bytes.HasPrefix(p.rest(), []byte(")")) {
			f.args = append(f.args, p.argument())
		}
		if p.pos == len(text) && p.cut || len(f.args) > 0 && f.args[len(f.args)-1].text == "" {
			break
		}
	}
	f.Function, f.Line = symbol.Name(), string(name)+string(text[at[1]-1:p.pos])
	return f, p.pos
}

func (p *parser) argument() argument {
	// Emacs leaves at least this much of a string that it shortens.
	const shortestCut = 10
	start, standIns := p.pos, p.standIns
	p.cut = false
	a := argument{value: p.value()}
	a.text = string(p.text[start:p.pos])
	switch end := strings.Index(a.text, ellipsis+`"`); {
	case p.cut:
		a.flaw = cutShort
	case p.standIns > standIns:
		a.flaw = opaque
	case end > shortestCut:
		a.flaw = suspect
	}
	return a
}

// call returns the frame as an expression. It asks for each argument that the text
// does not give.
func (f Frame) call(h *lisp.Heap, ask func(prompt string) (string, bool)) (expr string, notes []string, err error) {
	parts := []string{h.Prin1(h.Intern(f.Function))}
	for i, a := range f.args {
		part := quoted(h, a.value)
		if a.flaw != sound {
			what := fmt.Sprintf("argument %d of %s %s", i+1, f.Function, a.flaw)
			if a.text != "" {
				what += fmt.Sprintf(": %.60s", a.text)
			}
			answer, _ := ask(what + "; give Lisp for it: ")
			switch answer = strings.TrimSpace(answer); {
			case answer != "":
				part = answer
			case a.flaw == suspect:
				notes = append(notes, what)
			default:
				return "", nil, fmt.Errorf("%s; write the call as Lisp, with a value for it", what)
			}
		}
		parts = append(parts, part)
	}
	expr = "(" + strings.Join(parts, " ") + ")"
	_, err = loader.ReadExpression(h, expr)
	return expr, notes, err
}

// quoted returns Lisp whose value is v.
func quoted(h *lisp.Heap, v lisp.Value) string {
	if v.IsCons() || v.IsSymbol() && v.IsTrue() && v != lisp.T && !h.Symbol(v).IsKeyword() {
		v = lisp.List(symQuote, v)
	}
	return h.Inspect(v)
}

// Arguments returns the text of the frame's arguments, in parentheses.
func (f Frame) Arguments() string { return f.Line[strings.IndexByte(f.Line, '('):] }

// IsBacktrace reports whether some frames make a text a backtrace rather than a
// program in another language.
func IsBacktrace(text []byte, frames []Frame) bool {
	return len(frames) > 0 && (bytes.Contains(text, []byte("Debugger entered")) ||
		!slices.ContainsFunc(frames, func(f Frame) bool { return strings.Contains(f.Line, ", ") && !strings.Contains(f.Line, `"`) }) &&
			slices.ContainsFunc(frames, func(f Frame) bool { return strings.Contains(f.Function, "-") }))
}
