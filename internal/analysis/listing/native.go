package listing

import (
	"fmt"
	"io"
	"slices"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/source/native"
	"elcdbg/loader"
)

// WriteNative lists the byte-code that an .eln still holds, and says where that of
// its other functions is.
func WriteNative(stdout, stderr io.Writer, eln *loader.Native, finder *native.Finder, options Options) (problem.Level, error) {
	elsewhere := func() string {
		if elc := finder.OriginOf(eln).Compiled; elc != "" {
			return elc
		}
		return "the .elc of the same source"
	}
	for _, name := range options.Functions {
		if eln.Named(name) == nil && slices.ContainsFunc(eln.Compiled, func(f loader.NativeFunction) bool { return f.Name == name }) {
			return problem.None, fmt.Errorf("%s has %s only as machine code; its byte-code is in %s", eln.Name, name, elsewhere())
		}
	}
	if len(options.Functions) == 0 && len(eln.Compiled) > 0 {
		_, _ = fmt.Fprintln(stderr, "elcdbg:", safetext.Line(fmt.Sprintf(
			"%s: machine code is not listed (native functions %d); for its byte-code, see %s", eln.Name, len(eln.Compiled), elsewhere())))
	}
	return Write(stdout, stderr, eln.Contents, options)
}
