package safetext

import (
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"
)

// JSON returns the encoder for all of the program's JSON. It leaves <, > and &
// as they are, as Lisp is full of them.
func JSON(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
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
