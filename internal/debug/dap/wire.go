package dap

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/base/safetext"
	"elcdbg/vm"
)

// request is any message of the client's, with its arguments yet to be decoded.
type request struct {
	protocol.Request
	Arguments json.RawMessage `json:"arguments"`
	malformed error
}

// read sends on each request, until the input ends, breaks the framing, or done is closed.
func read(in io.Reader, requests chan<- request, done <-chan struct{}) error {
	// The library bounds a message's content to 4 MiB, but not its header.
	const longest = 5 << 20
	limited := &io.LimitedReader{R: in}
	for buffered := bufio.NewReader(limited); ; {
		limited.N = longest
		content, err := protocol.ReadBaseMessage(buffered)
		if _, framing := errors.AsType[*protocol.BaseProtocolError](err); framing {
			return fmt.Errorf("the client does not speak the Debug Adapter Protocol: %w", err)
		} else if err != nil && limited.N == 0 {
			return errors.New("the client does not speak the Debug Adapter Protocol: a header has no end")
		} else if err != nil {
			return nil //nolint:nilerr // The client has gone.
		}
		var r request
		if r.malformed = json.Unmarshal(content, &r); r.malformed == nil && r.Type != "request" {
			r.malformed = fmt.Errorf("its type is %.20q", r.Type)
		}
		select {
		case requests <- r:
		case <-done:
			return nil
		}
	}
}

// wire writes to the client, for any goroutine. It is the program's vm.Host.
type wire struct {
	mutex sync.Mutex
	out   io.Writer
	seq   int
	// gone is closed when a write has failed.
	gone   chan struct{}
	failed bool

	// What is printed is sent in few events, but before any other message.
	category string
	printed  []byte
}

func (w *wire) send(header *protocol.ProtocolMessage, kind string, message any) {
	w.seq++
	*header = protocol.ProtocolMessage{Seq: w.seq, Type: kind}
	content, err := json.Marshal(message)
	if err == nil && !w.failed {
		err = protocol.WriteBaseMessage(w.out, content)
	}
	if err != nil && !w.failed {
		w.failed = true
		close(w.gone)
	}
}

func (w *wire) sendEvent(name string, body any) {
	e := &struct {
		protocol.Event
		Body any `json:"body,omitempty"`
	}{protocol.Event{Event: name}, body}
	w.send(&e.ProtocolMessage, "event", e)
}

func (w *wire) sendPrinted() {
	if len(w.printed) > 0 {
		w.sendEvent("output", protocol.OutputEventBody{Category: w.category, Output: safetext.WithOctalBytes(w.printed)})
		w.printed = nil
	}
}

func (w *wire) flush() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.sendPrinted()
}

func (w *wire) event(name string, body any) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.sendPrinted()
	w.sendEvent(name, body)
}

// errRunning has the text by which the protocol says so.
var errRunning = errors.New("notStopped")

func (w *wire) respond(r request, body any, err error) {
	response := &struct {
		protocol.Response
		Body any `json:"body,omitempty"`
	}{protocol.Response{RequestSeq: r.Seq, Command: r.Command, Success: err == nil}, body}
	if err != nil {
		response.Message = safetext.Lines(err.Error())
		text := response.Message
		if errors.Is(err, errRunning) {
			text = "the program is not paused"
		}
		// Braces in a format would name variables.
		response.Body = protocol.ErrorResponseBody{Error: &protocol.ErrorMessage{
			Id: 1, Format: "{_text}", Variables: map[string]string{"_text": text}, ShowUser: r.Command == "launch" || r.Command == "attach",
		}}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.sendPrinted()
	w.send(&response.ProtocolMessage, "response", response)
}

func (w *wire) print(category string, text []byte) {
	const batch = 16 << 10
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if category != w.category || len(w.printed) > batch {
		w.sendPrinted()
	}
	w.category, w.printed = category, append(w.printed, text...)
}

// Write implements vm.Host.
func (w *wire) Write(stream vm.Stream, text []byte) {
	if stream == vm.Stdout {
		w.print("stdout", text)
	} else {
		w.print("stderr", text)
	}
}

// Notice implements vm.Host.
func (w *wire) Notice(line string) { w.print("console", []byte(safetext.Lines(line)+"\n")) }

// Ask implements vm.Host. The runner takes the prompts before they get here.
func (w *wire) Ask(string) (string, bool) { return "", false }

// console is a Writer of the debugger's own remarks.
type console struct{ *wire }

func (c console) Write(text []byte) (int, error) {
	c.print("console", text)
	return len(text), nil
}
