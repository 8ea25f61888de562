package debugger

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"elcdbg/internal/analysis/paste"
	"elcdbg/internal/base/pathname"
	"elcdbg/internal/debug/recording"
	"elcdbg/internal/debug/view"
	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// takeOperand deals with a FILE that is a capture, a saved run or a backtrace, and returns the
// operands that are left. For a backtrace, it also returns the calls to offer.
func (d *Debugger) takeOperand(cmd *cobra.Command, args []string) (rest []string, offers []view.Function, err error) {
	if len(args) == 0 || slices.Contains([]string{".el", ".elc", ".eln"}, pathname.Kind(args[0])) {
		return args, nil, nil
	}
	// A pipe could not be read again. Whatever else is wrong is said when FILE is opened.
	if info, err := os.Stat(args[0]); err != nil || !info.Mode().IsRegular() {
		return args, nil, nil //nolint:nilerr
	}
	text := readText(args[0])
	if loader.IsCapture(text) && d.Flags.Capture == "" {
		d.Flags.Capture = args[0]
		return nil, nil, nil
	}
	if recording.Is(text) {
		d.replay = args[0]
		return nil, nil, nil
	}
	const latestSyntax = 30
	frames, _ := paste.Frames(lisp.NewHeap(latestSyntax), text)
	if _, err := loader.ParseFile(args[0], text); err == nil || !paste.IsBacktrace(text, frames) {
		return args, nil, nil
	}
	offers, err = d.offer(cmd, frames)
	return nil, offers, err
}

// offer lists the frames of a backtrace, and has the files that define them loaded.
func (d *Debugger) offer(cmd *cobra.Command, frames []paste.Frame) (offers []view.Function, err error) {
	setup, err := d.Flags.Setup(cmd, nil)
	if err != nil {
		return nil, err
	}
	homes, err := paste.Locate(setup, frames)
	for _, f := range frames {
		home := homes[f.Function]
		offer := view.Function{Name: f.Function, Signature: f.Arguments(), Callable: true, Call: f.Line}
		switch {
		case home.Primitive:
			offer.Kind = "primitive"
		case home.Present:
			offer.Kind = "loaded"
		case home.File == "":
			offer.Kind = "not found"
		default:
			if offer.Kind = filepath.Base(home.File); !slices.Contains(d.Flags.Libraries, home.File) {
				d.Flags.Libraries = append(d.Flags.Libraries, home.File)
			}
		}
		offers = append(offers, offer)
	}
	if slices.ContainsFunc(offers, func(f view.Function) bool { return f.Kind == "not found" }) {
		d.Flags.Notify(cmd)("some functions of the backtrace are not on the load path; -L DIR, --elpa DIR or --attach may bring them")
	}
	return offers, err
}
