package debugger

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"elcdbg/internal/base/heap"
	"elcdbg/loader"
)

// An input is a command, or else the name of a script of them.
type input struct{ line, script string }

// commandsOf yields the commands of some inputs, and ends with any error. Files are read at
// once, but standard input only as its lines are needed, so that a program can converse.
func commandsOf(inputs []input, stdin io.Reader) (iter.Seq2[string, error], error) {
	scripts := make([]io.Reader, len(inputs))
	for i, in := range inputs {
		if in.script == "-" {
			scripts[i] = stdin
		} else if in.script != "" {
			text, err := loader.ReadFile(in.script)
			if err != nil {
				return nil, err
			}
			scripts[i] = bytes.NewReader(text)
		}
	}
	return func(yield func(string, error) bool) {
		for i, in := range inputs {
			if scripts[i] == nil && !yield(in.line, nil) || scripts[i] != nil && !yieldLines(scripts[i], yield) {
				return
			}
		}
	}, nil
}

func yieldLines(script io.Reader, yield func(string, error) bool) bool {
	lines := bufio.NewScanner(inUTF8(script))
	lines.Buffer(nil, heap.MostText())
	for lines.Scan() {
		if line := strings.TrimSpace(lines.Text()); line != "" && line[0] != '#' && line[0] != ';' && !yield(line, nil) {
			return false
		}
	}
	err := lines.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		err = fmt.Errorf("a line of the script %w", heap.TooLarge())
	}
	return err == nil || yield("", err)
}

// inUTF8 heeds a byte order mark. The decoder waits for three bytes, so a first line of
// two must not come to it.
func inUTF8(text io.Reader) io.Reader {
	buffered := bufio.NewReader(text)
	if first, _ := buffered.Peek(1); len(first) == 1 && first[0] < 0x80 {
		return buffered
	}
	return transform.NewReader(buffered, unicode.BOMOverride(transform.Nop))
}

// readText returns a file in UTF-8, or nothing if it cannot be read.
func readText(name string) []byte {
	data, _ := loader.ReadFile(name)
	text, _ := io.ReadAll(inUTF8(bytes.NewReader(data)))
	return text
}
