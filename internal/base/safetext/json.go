package safetext

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// JSON returns the encoder for all of the program's JSON. It leaves <, > and &
// as they are, as Lisp is full of them.
func JSON(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(controlEscaper{w})
	encoder.SetEscapeHTML(false)
	return encoder
}

// controlEscaper escapes the controls that JSON allows raw: DEL, C1 and those of
// direction. An Encoder writes whole values, and they occur only inside strings.
type controlEscaper struct{ io.Writer }

func (w controlEscaper) Write(text []byte) (int, error) {
	var escaped []byte
	rest := text
	for i := bytes.IndexFunc(rest, isRawControl); i >= 0; i = bytes.IndexFunc(rest, isRawControl) {
		c, size := utf8.DecodeRune(rest[i:])
		escaped, rest = fmt.Appendf(append(escaped, rest[:i]...), `\u%04x`, c), rest[i+size:]
	}
	if escaped != nil {
		rest = append(escaped, rest...)
	}
	_, err := w.Writer.Write(rest)
	return len(text), err
}

func isRawControl(c rune) bool {
	return c >= 0x7F && (unicode.IsControl(c) || unicode.Is(unicode.Bidi_Control, c))
}

// WithOctalBytes returns output with an octal escape for each byte that JSON cannot hold.
func WithOctalBytes(output []byte) string {
	var text []byte
	for len(output) > 0 {
		c, size := utf8.DecodeRune(output)
		if c == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\%o`, output[0])
		} else {
			text = append(text, output[:size]...)
		}
		output = output[size:]
	}
	return string(text)
}
