package loader

import (
	"errors"

	"elcdbg/loader/internal/eln"
)

type (
	// Native is what a natively compiled file, an .eln, says of itself.
	Native = eln.File
	// NativeFunction is a function in machine code.
	NativeFunction = eln.Function
)

// AsNative reads the file that OpenFile refused with err as an .eln, which is
// never loaded. If it is not meant as one, AsNative returns err.
func AsNative(err error) (*Native, error) {
	if wrong, ok := errors.AsType[*WrongKind](err); ok && eln.Is(wrong.Name, wrong.Data) {
		return eln.Parse(wrong.Name, wrong.Data)
	}
	return nil, err
}
