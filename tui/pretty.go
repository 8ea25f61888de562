package tui

import (
	"strings"
	"unicode/utf8"
)

// A sexp is a part of a printed value: an atom, or a list or vector with its brackets.
type sexp struct {
	text  string
	open  string // "" for an atom
	parts []sexp
}

// readSexp parts off the first of some printed values. Text that is not well formed gives atoms.
func readSexp(text string, depth int) sexp {
	const deepest = 200
	end := 0
	for closing := byte(0); end < len(text); end++ {
		switch c := text[end]; {
		case c == '\\':
			end++
		case closing != 0:
			closing = choose(c == closing, 0, closing)
		case c == '"' || c == '<' && end > 0 && text[end-1] == '#':
			closing = choose(c == '"', c, '>')
		case (c == '(' || c == '[') && depth < deepest:
			return readList(text, end+1, depth)
		case end > 0 && (c == ' ' || c == ')' || c == ']'):
			return sexp{text: text[:end]}
		}
	}
	return sexp{text: text}
}

func readList(text string, start, depth int) sexp {
	list, end := sexp{open: text[:start]}, start
	for end < len(text) && text[end] != ')' && text[end] != ']' {
		if text[end] == ' ' {
			end++
			continue
		}
		list.parts = append(list.parts, readSexp(text[end:], depth+1))
		end += len(list.parts[len(list.parts)-1].text)
	}
	list.text = text[:min(end+1, len(text))]
	return list
}

// pretty breaks a printed value into indented lines, of a width where that can be had. Only
// its spaces change, so it reads back as it did.
func pretty(text string, width int) string {
	value := readSexp(text, 0)
	if value.text != text {
		return text
	}
	p := prettyPrinter{width: width}
	p.print(value, 0)
	return p.String()
}

type prettyPrinter struct {
	strings.Builder
	width, column int
}

func (p *prettyPrinter) write(text string) {
	p.WriteString(text)
	p.column += utf8.RuneCountInString(text)
}

func (p *prettyPrinter) fits(text string, after int) bool {
	return len(text) <= 4*p.width && p.column+cells(text)+after <= p.width
}

// print is told how many brackets will follow.
func (p *prettyPrinter) print(s sexp, after int) {
	closing := s.text[len(s.text)-1:]
	if len(s.parts) == 0 || p.fits(s.text, after) || closing != ")" && closing != "]" {
		p.write(s.text)
		return
	}
	p.write(s.open)
	indent := min(p.column, p.width/2)
	for i, part := range s.parts {
		rest := choose(i == len(s.parts)-1, after+1, 0)
		if i > 0 && p.follows(s.parts[i-1], part, rest) {
			p.write(" ")
		} else if i > 0 {
			p.WriteString("\n")
			p.column = 0
			p.write(spaces(indent))
		}
		p.print(part, rest)
	}
	p.write(closing)
}

// follows reports whether a part stays on the line of the one before: atoms fill their
// lines, and a keyword begins one, with its value.
func (p *prettyPrinter) follows(before, part sexp, after int) bool {
	isKeyword := func(s sexp) bool { return s.text[0] == ':' }
	if before.text == "." || isKeyword(before) && !isKeyword(part) {
		return true
	}
	return before.open == "" && (part.open == "" || part.text == ".") && isKeyword(before) == isKeyword(part) && p.fits(part.text, after+1)
}

// valueRows lays out a printed value.
func valueRows(text string, width int) (rows []row) {
	for line := range strings.SplitSeq(pretty(text, width), "\n") {
		rows = append(rows, wrap(line, plain, width)...)
	}
	return rows
}

// hugeText is the size from which text is cut into rows only as they come into view.
const hugeText = 1 << 20

// choppedTable has text in rows of as many bytes as there are cells.
func choppedTable(text string, width int) table {
	size := max(1, width-utf8.UTFMax)
	edge := func(i int) (at int) {
		for at = min(i*size, len(text)); at < len(text) && !utf8.RuneStart(text[at]); {
			at++
		}
		return at
	}
	return table{prose: true, length: (len(text) + size - 1) / size, row: func(i int) row { return row{{text[edge(i):edge(i+1)], plain}} }}
}
