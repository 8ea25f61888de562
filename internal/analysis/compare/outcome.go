package compare

import (
	"regexp"
	"strings"

	"elcdbg/vm/lisp"
)

// The ways in which a run can end.
const (
	value       = "value"
	signalled   = "error"
	exited      = "exit"
	stopped     = "stopped" // by a limit on time, steps, memory or output
	crashed     = "crash"
	unsupported = "unsupported"
)

// outcome is how one run went.
type outcome struct {
	Kind string `json:"kind"`
	// Text is the value or the error as printed, or else says what happened.
	Text string `json:"text"`
	// Loading says that the run ended before it came to the expression.
	Loading bool `json:"loading,omitempty"`
	// Output and Messages are what the expression wrote to standard output and error.
	Output   string `json:"output"`
	Messages string `json:"messages"`

	// These are as describe.el gives them.
	shape, lambdas string
	lambdaCount    int
}

// take fills in a value's description.
func (o *outcome) take(h *lisp.Heap, description lisp.Value) {
	o.Text, o.shape, o.lambdas = h.Princ(description.Nth(0)), h.Princ(description.Nth(1)), h.Princ(description.Nth(3))
	if count := description.Nth(2); count.IsFixnum() {
		o.lambdaCount = count.Int()
	}
}

// aspect is a set of the ways in which two outcomes can differ.
type aspect uint8

const (
	result aspect = 1 << iota
	output
	messages
)

func (a aspect) names() []string {
	names := []string{}
	for i, name := range []string{"result", "output", "messages"} {
		if a&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// differences returns the aspects in which two runs went otherwise.
func (o *outcome) differences(other *outcome) (a aspect) {
	if !o.sameResult(other) {
		a |= result
	}
	if !o.finished() || !other.finished() {
		return a // how far it got means nothing
	}
	if addresses.ReplaceAllString(o.Output, "") != addresses.ReplaceAllString(other.Output, "") {
		a |= output
	}
	if chatter.ReplaceAllString(o.Messages, "") != chatter.ReplaceAllString(other.Messages, "") {
		a |= messages
	}
	return a
}

var (
	addresses = regexp.MustCompile(`-?0x[0-9a-f]+>`)
	// chatter is what Emacs itself says about loading, and the blank line with
	// which it parts a message from other output.
	chatter = regexp.MustCompile(`(?m)^(Loading .*\.\.\.(done)?|Source file .* newer than byte-compiled file.*|)(\n|\z)|` + addresses.String())
)

func (o *outcome) sameResult(other *outcome) bool {
	switch {
	case o.Kind != other.Kind || o.Loading != other.Loading:
		return false
	case o.Kind == exited:
		return o.Text == other.Text
	}
	// Where the counts differ, a list in one run stands for a function in the other.
	return o.shape == other.shape && (o.lambdaCount != other.lambdaCount || o.lambdas == other.lambdas)
}

// finished reports whether the program itself ended the run.
func (o *outcome) finished() bool { return o.Kind == value || o.Kind == signalled || o.Kind == exited }

// after returns what was printed after a mark, with plain line ends.
func after(printed []byte, mark string) string {
	_, rest, _ := strings.Cut(strings.ReplaceAll(string(printed), "\r\n", "\n"), mark)
	return rest
}
