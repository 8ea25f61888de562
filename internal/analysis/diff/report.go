package diff

import (
	"bufio"
	"io"

	"elcdbg/internal/base/safetext"
)

// Report says how to print a comparison.
type Report struct {
	// Titles name the old build and the new.
	Titles [2]string
	// Context is the unchanged lines around each change.
	Context      int
	JSON, Colour bool
}

// Code prints how the code differs.
func (r Report) Code(w io.Writer, result *Result) error {
	out := bufio.NewWriter(w)
	if r.JSON {
		encodeResult(safetext.JSON(out), result, r.Context)
	} else {
		r.open(out).result(result)
	}
	return out.Flush()
}

// Runs prints how two runs went.
func (r Report) Runs(w io.Writer, run *Parting) error {
	if r.JSON {
		return safetext.JSON(w).Encode(run)
	}
	out := bufio.NewWriter(w)
	r.open(out).parting(run)
	return out.Flush()
}

func (r Report) open(out *bufio.Writer) printer {
	p := printer{out, r.Context, r.Colour}
	p.header(r.Titles)
	return p
}
