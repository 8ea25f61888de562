package paste

import (
	"bytes"
	"regexp"
	"slices"

	"elcdbg/vm/lisp"
)

// parser reads what Emacs prints, which is more than Emacs reads: unreadable
// objects, ellipses, and text that breaks off. Atoms are left to the real reader.
type parser struct {
	reading
	heap *lisp.Heap
	text []byte
	pos  int

	depth  int
	labels map[string]lisp.Value
	// standIns counts the objects that cannot be read, which became symbols.
	standIns int
	// lostBytes counts the signs in code strings of a byte that was lost.
	lostBytes int
	// cut says that there was an ellipsis, or that the text ended too soon.
	cut bool
	// strays counts what the reading leaves unexplained, such as a line end between
	// items. Line ends inStrings are strays too if the code has escapes for them.
	strays, inStrings int
	escapes           bool
	// work counts the bytes that were read again.
	work int
}

// deepest is as deep as Emacs prints.
const deepest = 200

var (
	symByteCode = lisp.Known("byte-code")
	symQuote    = lisp.Known("quote")
	symFunction = lisp.Known("function")

	prefixes = []struct {
		text   string
		symbol lisp.Value
	}{{"'", symQuote}, {"#'", symFunction}, {"`", lisp.Known("`")}, {",@", lisp.Known(",@")}, {",", lisp.Known(",")}}

	label         = regexp.MustCompile(`^#[0-9]+[=#]?`)
	controlEscape = regexp.MustCompile(`^(?:[^\\]|\\[^0-7n]|\\[1-3][0-7][0-7])*\\(?:n|0|[1-7][0-7]?(?:[^0-7]|$))`)
	// An object's name may hold one level of angle brackets.
	unreadable = regexp.MustCompile(`^#<(?:[^<>\n]|<[^<>\n]*>)*>?`)
	atom       = regexp.MustCompile(`(?s)^(?:\?(?:\\.|.)|\\.|[^\x00- ()\[\]"'])(?:\\.|[^\x00- ()\[\]"'])*`)
)

func (p *parser) rest() []byte { return p.text[p.pos:] }

func (p *parser) take(prefix string) bool {
	found := bytes.HasPrefix(p.rest(), []byte(prefix))
	if found {
		p.pos += len(prefix)
	}
	return found
}

func (p *parser) match(pattern *regexp.Regexp) []byte {
	found := pattern.Find(p.rest())
	p.pos += len(found)
	return found
}

// more skips blanks, and reports whether anything is left.
func (p *parser) more() bool {
	for p.pos < len(p.text) && p.text[p.pos] <= ' ' {
		if p.text[p.pos] == '\n' {
			p.strays++
		}
		p.pos++
	}
	return p.pos < len(p.text)
}

// standIn returns a symbol for something that cannot be read back.
func (p *parser) standIn(text []byte) lisp.Value {
	p.standIns++
	if !bytes.HasPrefix(text, []byte("#<")) {
		text = slices.Concat([]byte("#<"), text, []byte(">"))
	}
	return p.heap.Intern(string(lisp.AppendDecoded(nil, text)))
}

// items reads up to the closing bracket. The item at index code is a code string.
func (p *parser) items(code int) (items []lisp.Value) {
	p.depth++
	defer func() { p.depth-- }()
	for p.more() && p.depth < deepest {
		if p.take(")") || p.take("]") {
			return items
		}
		if len(items) == code && p.take(`"`) {
			items = append(items, p.string(true))
		} else {
			items = append(items, p.value())
		}
		if len(items) == 1 && items[0] == symByteCode {
			code = 1
		}
	}
	p.cut, p.pos = true, len(p.text)
	return items
}

const noCode = -1

func (p *parser) value() lisp.Value {
	if !p.more() || p.depth >= deepest {
		p.cut, p.pos = true, len(p.text)
		return p.heap.Intern(ellipsis)
	}
	for _, prefix := range prefixes {
		if p.take(prefix.text) {
			return lisp.List(prefix.symbol, p.inner())
		}
	}
	switch {
	case p.take(`"`):
		return p.string(false)
	case p.take("("):
		items := p.items(noCode)
		if n := len(items); n > 2 && items[n-2].Name() == "." {
			return lisp.ListOnto(items[:n-2], items[n-1])
		}
		return lisp.List(items...)
	case p.take("["):
		return lisp.Vector(p.items(noCode)...)
	case p.take("byte-code("): // a frame of a backtrace
		return lisp.Cons(symByteCode, lisp.List(p.items(0)...))
	case p.text[p.pos] == '#':
		return p.sharp()
	}
	return p.atom()
}

func (p *parser) inner() lisp.Value {
	p.depth++
	defer func() { p.depth-- }()
	return p.value()
}

func (p *parser) sharp() lisp.Value {
	start := p.pos
	switch {
	case p.take("#["):
		return function(p.items(lisp.FuncCode))
	case p.take("#f("):
		p.items(noCode)
		return p.standIn([]byte("function"))
	case p.take("#s("), p.take("#("), p.take("#^["), p.take("#^^["):
		return p.structure(start)
	case p.take("#$"):
		return lisp.Nil
	case p.take("#&"):
		if p.atom(); p.take(`"`) {
			p.string(false)
		}
		return p.read(p.text[start:p.pos])
	}
	if text := p.match(unreadable); text != nil {
		return p.standIn(text)
	}
	if text := p.match(label); text != nil {
		name := string(bytes.TrimRight(text, "=#"))
		if text[len(text)-1] == '=' {
			v := p.inner()
			p.labels[name] = v
			return v
		}
		if v, ok := p.labels[name]; ok && text[len(text)-1] == '#' {
			return v
		}
		return p.standIn(text)
	}
	return p.atom()
}

// structure reads a record, a hash table or the like. Printing its mended parts
// again lets the real reader make it.
func (p *parser) structure(start int) lisp.Value {
	opening := p.text[start:p.pos]
	inside := p.heap.Prin1(lisp.Vector(p.items(noCode)...))
	p.work += len(inside)
	closing := map[byte]byte{'(': ')', '[': ']'}[opening[len(opening)-1]]
	return p.read(append(slices.Concat(opening, []byte(inside[1:len(inside)-1])), closing))
}

// function makes a function of what there is of its slots.
func function(slots []lisp.Value) lisp.Value {
	if len(slots) <= lisp.FuncCode || !slots[lisp.FuncCode].IsString() {
		if len(slots) > lisp.FuncConstants {
			return lisp.WithSlots(lisp.KindFunc, slots) // interpreted
		}
		return lisp.Vector(slots...)
	}
	code := whole(slots[lisp.FuncCode:])
	return lisp.WithSlots(lisp.KindFunc, append(slots[:lisp.FuncCode:lisp.FuncCode], code...))
}

// unknownDepth stands for a stack depth that was cut off.
const unknownDepth = 1000

// whole supplies what is missing after a code string: the constants and the depth.
func whole(parts []lisp.Value) []lisp.Value {
	if len(parts) < 2 || !parts[1].Is(lisp.KindVector) {
		parts = []lisp.Value{parts[0], lisp.Vector()}
	}
	if len(parts) < 3 || !parts[2].IsNatural() {
		parts = []lisp.Value{parts[0], parts[1], lisp.Int(unknownDepth)}
	}
	return parts
}

const ellipsis = "..."

func (p *parser) atom() lisp.Value {
	text := p.match(atom)
	if text == nil { // a stray bracket
		text = p.text[p.pos:min(p.pos+1, len(p.text))]
		p.pos += len(text)
	}
	p.strays += bytes.Count(text, []byte("\n"))
	switch string(text) {
	case ellipsis, "…":
		p.cut = true
		return p.heap.Intern(ellipsis)
	case ".":
		return p.heap.Intern(".")
	}
	return p.read(text)
}

func (p *parser) read(text []byte) lisp.Value {
	reader := lisp.NewReader(p.heap, text)
	reader.Source = lisp.FileSource
	v, err := reader.Read()
	if err != nil {
		const most = 40
		return p.standIn(text[:min(len(text), most)])
	}
	return v
}

// string reads the rest of a string whose opening quote has been taken.
func (p *parser) string(isCode bool) lisp.Value {
	literal, start := []byte{'"'}, p.pos
	for p.pos < len(p.text) && p.text[p.pos] != '"' {
		rest, size := p.rest(), 1
		switch {
		case isCode && (bytes.HasPrefix(rest, []byte(ellipsis+`"`)) || string(rest) == ellipsis):
			// Whole code ends in a return or a jump, never in these bytes.
			p.cut, size = true, len(ellipsis)
		case string(rest) == `\`:
		case isCode:
			var lost bool
			if literal, size, lost = p.appendCode(literal, rest); lost {
				p.lostBytes++
			}
		case rest[0] == '\\':
			literal, size = append(literal, rest[:2]...), 2
		default:
			literal = append(literal, rest[0])
		}
		p.pos += size
	}
	p.inStrings += bytes.Count(p.text[start:p.pos], []byte("\n"))
	if isCode && p.widened && !isEncoded(p.text[start:p.pos]) {
		p.strays += 2
	}
	p.escapes = p.escapes || isCode && controlEscape.Match(p.text[start:p.pos])
	if !p.take(`"`) {
		p.cut = true
	}
	return p.read(append(literal, '"'))
}
