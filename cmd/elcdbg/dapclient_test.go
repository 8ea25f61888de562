package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/dev/oracle"
)

// object is JSON that is sent.
type object = map[string]any

// reply is JSON that came.
type reply struct{ any }

// at follows a path of keys and indexes, such as "body.scopes.0.name".
func (r reply) at(path string) reply {
	for key := range strings.SplitSeq(path, ".") {
		list, isList := r.any.([]any)
		if i, err := strconv.Atoi(key); isList && err == nil && i < len(list) {
			r.any = list[i]
		} else {
			fields, _ := r.any.(object)
			r.any = fields[key]
		}
	}
	return r
}

func (r reply) String() string {
	if n, ok := r.any.(float64); ok {
		return strconv.Itoa(int(n))
	}
	return fmt.Sprint(r.any)
}

// each joins some fields of each element of a list.
func (r reply) each(paths ...string) string {
	list, _ := r.any.([]any)
	rows := make([]string, len(list))
	for i, element := range list {
		var cells []string
		for _, path := range paths {
			cells = append(cells, reply{element}.at(path).String())
		}
		rows[i] = strings.Join(cells, "=")
	}
	return strings.Join(rows, ", ")
}

// editor is a client of "elcdbg dap".
type editor struct {
	*testing.T
	cmd      *exec.Cmd
	stderr   bytes.Buffer
	to       io.WriteCloser
	from     io.ReadCloser
	reader   *bufio.Reader
	sent     int
	received int
	events   []reply // that have come, and not been awaited
	output   string
}

func (e *editor) must(err error) {
	e.Helper()
	if err != nil {
		e.Fatalf("%v\n%s", err, &e.stderr)
	}
}

func startAdapter(t *testing.T, args ...string) *editor {
	e := &editor{T: t, cmd: exec.Command("elcdbg", append([]string{"dap"}, args...)...)}
	e.cmd.Env = append(append(os.Environ(), oracle.Environment()...), "EMACS=none", "ELCDBG_CACHE="+cmp.Or(os.Getenv("ELCDBG_CACHE"), t.TempDir()))
	var err error
	e.to, err = e.cmd.StdinPipe()
	e.must(err)
	e.from, err = e.cmd.StdoutPipe()
	e.must(err)
	e.reader, e.cmd.Stderr = bufio.NewReader(e.from), &e.stderr
	e.must(e.cmd.Start())
	timer := time.AfterFunc(2*time.Minute, func() { _ = e.cmd.Process.Kill() })
	t.Cleanup(func() { _, _, _ = timer.Stop(), e.cmd.Process.Kill(), e.cmd.Wait() })
	return e
}

// launch goes through the start of a session, up to where breakpoints are set.
func (e *editor) launch(abilities, arguments object) *editor {
	e.Helper()
	e.ask("initialize", abilities)
	e.ask("launch", arguments)
	e.await("initialized")
	return e
}

func (e *editor) send(command string, arguments object) (seq int) {
	e.Helper()
	e.sent++
	content, _ := json.Marshal(object{"seq": e.sent, "type": "request", "command": command, "arguments": arguments})
	e.must(protocol.WriteBaseMessage(e.to, content))
	return e.sent
}

// receive holds that all that comes is the protocol, in order.
func (e *editor) receive() (r reply) {
	e.Helper()
	content, err := protocol.ReadBaseMessage(e.reader)
	e.must(err)
	e.must(json.Unmarshal(content, &r.any))
	if e.received++; r.at("seq").String() != strconv.Itoa(e.received) {
		e.Fatalf("message %d is %s", e.received, content)
	}
	if _, err := protocol.DecodeProtocolMessage(content); err != nil && r.at("success").any != false {
		e.Fatalf("%v: %s", err, content)
	}
	if r.at("event").any == "output" {
		e.output += r.at("body.output").String()
	} else if r.at("type").any == "event" {
		e.events = append(e.events, r)
	}
	return r
}

func (e *editor) response(seq int) reply {
	e.Helper()
	for {
		if r := e.receive(); r.at("type").any == "response" {
			e.is(r.at("request_seq"), strconv.Itoa(seq))
			return r
		}
	}
}

func (e *editor) ask(command string, arguments object) reply {
	e.Helper()
	r := e.response(e.send(command, arguments))
	if r.at("success").any != true {
		e.Fatalf("%s: %s", command, r.at("message"))
	}
	return r.at("body")
}

func (e *editor) refused(command string, arguments object, why string) {
	e.Helper()
	if r := e.response(e.send(command, arguments)); r.at("success").any != false || !strings.Contains(r.at("message").String(), why) {
		e.Errorf("%s: got %v, want a refusal with %q", command, r, why)
	}
}

func (e *editor) await(event string) reply {
	e.Helper()
	for {
		for len(e.events) > 0 {
			r := e.events[0]
			if e.events = e.events[1:]; r.at("event").any == event {
				return r.at("body")
			} else if r.at("event").any == "stopped" {
				e.Fatalf("waiting for %s: %v", event, r)
			}
		}
		e.receive()
	}
}

func (e *editor) is(got any, want string) {
	e.Helper()
	if fmt.Sprint(got) != want {
		e.Errorf(" got %v\nwant %s", got, want)
	}
}

// goes holds that a request is answered, and that only then the run stops for a reason.
// It returns the innermost frame.
func (e *editor) goes(command string, arguments object, reason string) reply {
	e.Helper()
	if e.ask(command, arguments); len(e.events) > 0 && e.events[len(e.events)-1].at("event").any == "stopped" {
		e.Errorf("%s stopped before its response", command)
	}
	e.is(e.await("stopped").at("reason"), reason)
	return e.frames().at("0")
}

func (e *editor) frames() reply { return e.ask("stackTrace", object{"threadId": 1}).at("stackFrames") }

// scope returns the reference of a frame's scope.
func (e *editor) scope(frame reply, index int) any {
	return e.ask("scopes", object{"frameId": frame.at("id").any}).at(fmt.Sprintf("scopes.%d.variablesReference", index)).any
}

func (e *editor) variables(reference any) reply {
	return e.ask("variables", object{"variablesReference": reference}).at("variables")
}

func (e *editor) exits(status int) {
	e.Helper()
	_, _ = io.Copy(io.Discard, e.from)
	if _ = e.cmd.Wait(); e.cmd.ProcessState.ExitCode() != status {
		e.Errorf("%v, want status %d\n%s", e.cmd.ProcessState, status, &e.stderr)
	}
}
