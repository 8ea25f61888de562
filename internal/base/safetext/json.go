package safetext

import (
	"encoding/json"
	"io"
)

// JSON returns the encoder for all of the program's JSON. It leaves <, > and &
// as they are, as Lisp is full of them.
func JSON(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
