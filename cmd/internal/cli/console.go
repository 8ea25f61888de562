package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"elcdbg/internal/base/heap"
	"elcdbg/internal/base/safetext"
	"elcdbg/vm"
)

// Console is the vm.Host of a run with no debugger. As in batch Emacs, printing
// goes to standard output, and messages and prompts to standard error.
type Console struct {
	in         *bufio.Reader
	out        *bufio.Writer
	err        io.Writer
	onTerminal [2]bool // by vm.Stream

	// captured, if set, takes the program's standard output instead.
	captured *capture
}

// capture keeps the start of some output, and counts the rest.
type capture struct {
	text    []byte
	room    int
	dropped int64
}

// newCapture leaves room for the escapes and copies that make JSON of the text.
func newCapture() *capture { return &capture{room: heap.MostText() / 4} }

func (c *capture) add(text []byte) {
	kept := min(len(text), c.room-len(c.text))
	c.text, c.dropped = append(c.text, text[:kept]...), c.dropped+int64(len(text)-kept)
}

// NewConsole returns the console on a command's streams. Flush it at the end.
func NewConsole(cmd *cobra.Command) *Console {
	return &Console{
		in:         bufio.NewReader(io.LimitReader(cmd.InOrStdin(), int64(heap.MostText()))),
		out:        bufio.NewWriter(cmd.OutOrStdout()),
		err:        cmd.ErrOrStderr(),
		onTerminal: [2]bool{vm.Stdout: IsTerminal(cmd.OutOrStdout()), vm.Stderr: IsTerminal(cmd.ErrOrStderr())},
	}
}

// IsTerminal reports whether w writes to a terminal.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// Write passes output on unchanged, but keeps control characters from a terminal.
func (c *Console) Write(stream vm.Stream, text []byte) {
	if stream == vm.Stdout && c.captured != nil {
		c.captured.add(text)
		return
	}
	if c.onTerminal[stream] {
		text = []byte(safetext.Lines(string(text)))
	}
	// A failure stays in the writer, for the last Flush to report.
	if stream == vm.Stdout {
		_, _ = c.out.Write(text)
	}
	if stream == vm.Stderr || c.onTerminal[stream] {
		_ = c.out.Flush()
	}
	if stream == vm.Stderr {
		_, _ = c.err.Write(text)
	}
}

// Notice prints a line of our own on standard error.
func (c *Console) Notice(text string) {
	c.Write(vm.Stderr, fmt.Appendln(nil, "elcdbg:", safetext.Line(text)))
}

// Ask prints a prompt and reads a line from standard input.
func (c *Console) Ask(prompt string) (answer string, ok bool) {
	c.Write(vm.Stderr, []byte(prompt))
	line, err := c.in.ReadString('\n')
	if !c.onTerminal[vm.Stderr] || err != nil {
		c.Write(vm.Stderr, []byte("\n"))
	}
	return strings.TrimRight(line, "\r\n"), err == nil || line != ""
}

// Flush writes out what is held back.
func (c *Console) Flush() error { return c.out.Flush() }
