package history

import (
	"slices"
	"strings"

	"elcdbg/vm"
)

// outputKept is how much of the end of the program's output a Snapshot has.
const outputKept = 1 << 16

// output is the host of one run. It keeps the end of what the run printed, and
// passes on only what no earlier run has.
type output struct {
	h     *History `checkpoint:"-"`
	tail  []byte
	total int64
	shown int64 // less than total while the window is rewound
}

// Write implements vm.Host.
func (o *output) Write(stream vm.Stream, text []byte) {
	if fresh := o.keep(text); len(fresh) > 0 && o.h.config.Host != nil {
		o.h.config.Host.Write(stream, fresh)
	}
}

// Notice implements vm.Host.
func (o *output) Notice(text string) {
	line := "elcdbg: " + text + "\n"
	if n := len(o.tail); n > 0 && o.tail[n-1] != '\n' {
		line = "\n" + line
	}
	if len(o.keep([]byte(line))) > 0 && o.h.config.Host != nil {
		o.h.config.Host.Notice(text)
	}
}

// Ask implements vm.Host.
func (o *output) Ask(prompt string) (string, bool) {
	if o.h.config.Host == nil {
		return "", false
	}
	return o.h.config.Host.Ask(prompt)
}

// keep adds to the output, and returns the part that is new to the session.
func (o *output) keep(text []byte) []byte {
	// Several times what is shown is kept, for the points of the window.
	if len(o.tail) > 16*outputKept {
		o.tail = slices.Delete(o.tail, 0, len(o.tail)-8*outputKept)
	}
	o.tail = append(o.tail, text...)
	o.total += int64(len(text))
	o.shown = o.total
	fresh := max(0, o.total-o.h.delivered)
	o.h.delivered += fresh
	return text[len(text)-int(min(fresh, int64(len(text)))):]
}

func (o *output) text() string {
	end := max(0, len(o.tail)-int(o.total-o.shown))
	return strings.ToValidUTF8(string(o.tail[max(0, end-outputKept):end]), "\uFFFD")
}
