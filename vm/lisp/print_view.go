package lisp

import (
	"cmp"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// unlabelledSize is the output past which shared structure is taken to be
// multiplying, as it can without any cycle.
const unlabelledSize = 1 << 24

// Prin1 returns v as prin1 prints it, as valid UTF-8: a raw byte is an octal
// escape. It never fails: circular or very deep data is printed with labels.
func (h *Heap) Prin1(v Value) string {
	return validText(h.whole(v, DefaultPrintOptions(), 0).out, false)
}

// Princ is Prin1 without quotes and backslashes, as princ prints.
func (h *Heap) Princ(v Value) string {
	options := DefaultPrintOptions()
	options.Escape = false
	return validText(h.whole(v, options, 0).out, false)
}

// Inspect is Prin1 on one line, with every control character escaped.
func (h *Heap) Inspect(v Value) string { return validText(h.whole(v, screenOptions(), 0).out, true) }

// InspectUpTo is Inspect for one who cannot wait. It is cut after about limit bytes, unless
// that is 0, and ends with the first error of poll.
func (h *Heap) InspectUpTo(v Value, limit int, poll func() error) (text string, cut bool, err error) {
	options := screenOptions()
	options.Poll = func(int) error { return poll() }
	p := h.whole(v, options, limit)
	if p.err != nil {
		return "", false, p.err
	} else if p.stopped() {
		p.write("…")
	}
	return validText(p.out, true), p.stopped(), poll()
}

// Preview is Inspect cut after limit bytes, at which "…" is added. Its time
// depends on the limit alone, however large or circular v is.
func (h *Heap) Preview(v Value, limit int) string {
	limit = max(limit, 1)
	p := printer{PrintOptions: screenOptions(), heap: h, limit: limit, lenient: true}
	p.print(v)
	text := validText(p.out, true)
	if len(text) <= limit && !p.stopped() {
		return text
	}
	for limit = min(limit, len(text)); limit < len(text) && !utf8.RuneStart(text[limit]); {
		limit--
	}
	return text[:limit] + "…"
}

func screenOptions() PrintOptions {
	options := DefaultPrintOptions()
	options.EscapeNewlines, options.EscapeControl, options.EscapeNonASCII = true, true, true
	return options
}

// whole prints with labels only if it must.
func (h *Heap) whole(v Value, options PrintOptions, limit int) *printer {
	p := &printer{PrintOptions: options, heap: h, limit: cmp.Or(limit, unlabelledSize)}
	var failed error
	p.Poll = func(size int) error {
		if p.looped {
			return Circular(v)
		} else if options.Poll != nil {
			failed = options.Poll(size)
		}
		return failed
	}
	if p.print(v); failed != nil || !p.looped && p.err == nil && (!p.stopped() || limit > 0) {
		return p
	}
	labelled := &printer{PrintOptions: options, heap: h, limit: limit, lenient: true}
	labelled.Circle = true
	labelled.print(v)
	return labelled
}

// validText converts multibyte text to UTF-8, escaping what that cannot hold.
func validText(text []byte, escapeControl bool) string {
	out := make([]byte, 0, len(text))
	for len(text) > 0 {
		if b := text[0]; b >= ' ' && b < 0x7F {
			out, text = append(out, b), text[1:]
			continue
		}
		c, size := DecodeChar(text)
		control := escapeControl && (unicode.IsControl(c) || c > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, c))
		switch {
		case IsRawByte(c) || control && c < 0x80:
			out = fmt.Appendf(out, `\%03o`, byte(c))
		case control || !utf8.ValidRune(c):
			out = appendHexEscape(out, c, text[size:])
		default:
			out = append(out, text[:size]...)
		}
		text = text[size:]
	}
	return string(out)
}
