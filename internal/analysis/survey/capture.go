package survey

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
	"elcdbg/loader"
)

// isCapture reports whether a file was refused because it is a capture.
func isCapture(refusal error) bool {
	wrong, ok := errors.AsType[*loader.WrongKind](refusal)
	return ok && loader.IsCapture(wrong.Data)
}

func (r *report) describeCapture(path string, asJSON bool) {
	capture, err := loader.OpenCapture(path)
	if err != nil {
		r.problems.Add(problem.BadInput, "%v", err)
		return
	}
	info := capture.Info()
	if asJSON {
		_ = safetext.JSON(&r.text).Encode(struct { // plain data, into memory
			File    string             `json:"file"`
			Capture loader.CaptureInfo `json:"capture"`
		}{path, info})
		return
	}
	fmt.Fprintln(&r.text, safetext.Line(fmt.Sprintf("%s: a capture of Emacs %s (%s), made %s", path, info.Release, info.Program, info.Made.Format(time.RFC3339))))
	r.row("private", "it holds all the buffers, variables and environment of that Emacs; do not share it")
	r.row("size", fmt.Sprintf("symbols %d, objects %d, features %d, buffers %d", info.Symbols, info.Objects, len(info.Features), len(info.Buffers)))
	for _, b := range info.Buffers {
		label := "buffer"
		if b.Current {
			label = "current"
		}
		r.row(label, strings.TrimRight(safetext.Line(fmt.Sprintf("%-28q %9d  %s  %s", b.Name, b.Size, b.Mode, b.File)), " "))
	}
	for _, line := range capture.Notices() {
		r.row("note", safetext.Line(line))
	}
	r.row("native", safetext.Line(strings.Join(info.NoByteCode, " ")))
}
