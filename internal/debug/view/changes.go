package view

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"elcdbg/vm/text"
)

// pastBuffer is the current buffer as it was before a motion.
type pastBuffer struct {
	name   string
	text   []byte
	shown  Range
	layers []Layer // of what was shown
}

// An edit has made a range of the present text, and moved what follows by shift.
type edit struct {
	Range
	shift int
}

// changes returns what differs in a buffer. Properties are compared where both times have them.
func (p *pastBuffer) changes(b *text.Buffer, shown Range, layers []Layer) (changes []Range) {
	edits := p.edits(b)
	for _, e := range edits {
		changes = append(changes, e.Range)
	}
	if len(layers)+len(p.layers) == 0 {
		return changes
	}
	now, before, shift := coverOf(layers, shown), coverOf(p.layers, p.shown), 0
	for at := shown.From; at < shown.To; at++ {
		for ; len(edits) > 0 && edits[0].To <= at; edits = edits[1:] {
			shift += edits[0].shift
		}
		if len(edits) > 0 && edits[0].Holds(at) || !p.shown.Holds(at-shift) ||
			slices.EqualFunc(now[at-shown.From], before[at-shift-p.shown.From], sameLook) {
			continue
		}
		if last := len(changes) - 1; last >= 0 && changes[last].Holds(at-1) && changes[last].To == at {
			changes[last].To++
		} else {
			changes = append(changes, Range{at, at + 1})
		}
	}
	return changes
}

func sameLook(a, b *Layer) bool {
	return a.Overlay == b.Overlay && slices.Equal(a.Properties, b.Properties)
}

// coverOf returns the layers of each character of a range.
func coverOf(layers []Layer, r Range) [][]*Layer {
	const deepest = 16
	cover := make([][]*Layer, r.To-r.From)
	for i, l := range layers {
		for at := max(l.From, r.From) - r.From; at < min(l.To, r.To)-r.From; at++ {
			if len(cover[at]) < deepest {
				cover[at] = append(cover[at], &layers[i])
			}
		}
	}
	return cover
}

// edits returns, in order, what makes the buffer's text of the past one.
func (p *pastBuffer) edits(b *text.Buffer) (edits []edit) {
	before, now := p.text, b.Bytes(1, b.End())
	if bytes.Equal(before, now) {
		return nil
	}
	// Where it could be one of several places, text was most likely changed before point.
	head, tail, shorter := 0, 0, min(len(before), len(now))
	growTail := func(most int) {
		for tail < most && head+tail < shorter && before[len(before)-1-tail] == now[len(now)-1-tail] {
			tail++
		}
	}
	for growTail(len(now) - b.PointOffset()); head+tail < shorter && before[head] == now[head]; {
		head++
	}
	growTail(shorter)
	for b.Multibyte() && head > 0 && head < len(now) && !utf8.RuneStart(now[head]) {
		head--
	}
	for b.Multibyte() && tail > 0 && !utf8.RuneStart(now[len(now)-tail]) {
		tail--
	}
	from := b.Position(head)
	gone, added := splitWords(before[head:len(before)-tail]), splitWords(now[head:len(now)-tail])
	count := func(words []string) (chars int) {
		for _, word := range words {
			for i := range len(word) {
				if !b.Multibyte() || utf8.RuneStart(word[i]) {
					chars++
				}
			}
		}
		return chars
	}
	done := 0
	for _, d := range lcs.DiffLines(gone, added) {
		from, done = from+count(added[done:d.ReplStart]), d.ReplStart
		size := count(added[d.ReplStart:d.ReplEnd])
		edits = append(edits, edit{Range{from, from + size}, size - count(gone[d.Start:d.End])})
	}
	return edits
}

// splitWords parts text into words and the single blanks between them.
func splitWords(text []byte) (words []string) {
	for len(text) > 0 {
		n := bytes.IndexAny(text, " \t\n")
		if n < 0 {
			n = len(text)
		}
		words, text = append(words, string(text[:max(n, 1)])), text[max(n, 1):]
	}
	return words
}
