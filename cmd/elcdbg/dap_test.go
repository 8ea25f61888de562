package main

import (
	"bufio"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	protocol "github.com/google/go-dap"

	"elcdbg/internal/dev/oracle"
)

const (
	locals = iota
	stack
	constants
	bindings
	buffer
)

var (
	thread      = object{"threadId": 1}
	instruction = object{"threadId": 1, "granularity": "instruction"}
)

// sourceInOddPlace returns a copy of the program for editors.
func sourceInOddPlace(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "my é folder", "adapter.el")
	text, err := os.ReadFile(oracle.Testdata("source", "adapter.el"))
	if err != nil || os.Mkdir(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, text, 0o600) != nil {
		t.Fatal("cannot copy the source")
	}
	return path
}

func TestAdapterByLines(t *testing.T) {
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		path := sourceInOddPlace(t)
		e := startAdapter(t).launch(nil, object{"program": "adapter.el", "cwd": filepath.Dir(path), "emacs": emacs.Path, "expression": "(adapter-main '(1 2 3))"})
		set := e.ask("setBreakpoints", object{"source": object{"path": path}, "breakpoints": []object{
			{"line": 14, "hitCondition": "2"}, {"line": 7, "logMessage": `x is {x}, "100%" {(list double)}`, "condition": "(> x 1)"},
			{"line": 99}, {"line": 15, "hitCondition": "often"},
		}}).at("breakpoints")
		e.is(set.each("verified", "line"), "true=14, true=7, false=<nil>, false=<nil>")
		e.is(e.ask("setBreakpoints", object{"source": object{"path": path + ".gone.el"}, "lines": []int{1}}).at("breakpoints").each("verified"), "false")

		top := e.goes("configurationDone", nil, "breakpoint")
		e.is(e.frames().each("name", "source.path", "line"), "adapter-main="+path+"=14")
		e.is(e.variables(e.scope(top, locals)).each("name", "value"), `item=2, results=(("𝒳" 3)), items=(1 2 3), adapter-total=102`)
		e.is(e.variables(e.scope(top, bindings)).each("name", "value"), "adapter-total=102")

		e.is(e.goes("stepIn", thread, "step").at("line"), "6")
		e.is(e.goes("next", thread, "step").at("line"), "7")
		top = e.goes("next", thread, "step")
		e.is(e.output, e.output[:strings.LastIndex(e.output, ": ")]+`: x is 2, "100%" (4)`+"\n")
		e.is(e.frames().each("name", "line"), "adapter-scale=8, adapter-main=14")
		e.is(e.ask("evaluate", object{"expression": "item", "frameId": e.frames().at("1.id").any}).at("result"), "2")
		// A column counts UTF-16 units, of which the string before this form has two.
		e.goes("next", instruction, "step")
		e.is(e.goes("next", instruction, "step").at("column"), "16")

		e.is(e.goes("stepBack", thread, "step").at("line"), "7")
		start := e.goes("stepBack", thread, "step")
		e.is(start.at("line").String()+" "+start.at("instructionPointerReference").String()[6:], "6 0000")
		e.is(e.goes("stepBack", thread, "step").at("line"), "14")
		e.refused("scopes", object{"frameId": top.at("id").any}, "not known")

		e.goes("stepIn", thread, "step")
		e.is(e.goes("stepOut", thread, "step").at("name"), "adapter-main")
		e.ask("setBreakpoints", object{"source": object{"path": path}})
		end := e.goes("continue", thread, "finished")
		e.is(e.variables(e.scope(end, locals)).each("name", "value"), `<result>=(("𝒳" 7) ("𝒳" 5) ("𝒳" 3))`)
		if !strings.Contains(e.output, "112") {
			t.Errorf("the program's output is not in %q", e.output)
		}
		e.is(e.goes("stepBack", thread, "step").at("name"), "adapter-main")

		// A saved run has its own source, which the editor may know by another path.
		saved := filepath.Join(t.TempDir(), "run")
		e.ask("evaluate", object{"expression": ":save " + saved, "context": "repl"})
		r := startAdapter(t).launch(nil, object{"replay": saved})
		r.ask("setBreakpoints", object{"source": object{"path": filepath.Join(t.TempDir(), "adapter.el")}, "lines": []int{14}})
		served := r.goes("configurationDone", nil, "breakpoint").at("source")
		original, _ := os.ReadFile(path)
		r.is(strings.TrimSpace(r.ask("source", object{"source": served.any}).at("content").String()), strings.TrimSpace(string(original)))
		r.ask("setBreakpoints", object{"source": served.any, "lines": []int{7}})
		r.is(r.goes("continue", thread, "breakpoint").at("line"), "7")

		// A restart compiles the source again, and keeps the breakpoints.
		e.ask("setBreakpoints", object{"source": object{"path": path}, "lines": []int{15}})
		text, _ := os.ReadFile(path)
		e.must(os.WriteFile(path, []byte(strings.Replace(string(text), "100", "500", 1)), 0o600))
		e.goes("restart", nil, "breakpoint")
		e.is(e.ask("evaluate", object{"expression": "adapter-total"}).at("result"), "512")
	})
}

func TestAdapterCountsFromZeroInURIs(t *testing.T) {
	emacs, _ := oracle.Installed()
	if len(emacs) == 0 || runtime.GOOS == "windows" {
		t.Skip("it needs an Emacs, and a path with no drive")
	}
	path := sourceInOddPlace(t)
	uri := "file://" + strings.NewReplacer(" ", "%20", "é", "%C3%A9").Replace(path)
	e := startAdapter(t).launch(object{"linesStartAt1": false, "columnsStartAt1": false, "pathFormat": "uri"},
		object{"program": path, "emacs": emacs[0].Path, "expression": "(adapter-scale 1)"})
	// The very first instruction is on this line.
	e.is(e.ask("setBreakpoints", object{"source": object{"path": uri}, "lines": []int{5}}).at("breakpoints").each("line"), "5")
	e.goes("configurationDone", nil, "breakpoint")
	// Which operand of (* 2 x) is pushed first depends on the version.
	if at := e.frames().each("source.path", "line", "column"); at != uri+"=5=19" {
		e.is(at, uri+"=5=21")
	}
}

func slug(expression string) object {
	return object{"program": oracle.Program(30, "slug"), "args": []string{"-l", "joiner"}, "expression": expression, "stopOnEntry": true}
}

func TestAdapterByInstructions(t *testing.T) {
	e := startAdapter(t).launch(nil, slug(`(slug-make (list "a" "b"))`))
	e.is(e.ask("setFunctionBreakpoints", object{"breakpoints": []object{{"name": "joiner-join"}, {"name": "no-such"}}}).at("breakpoints").each("verified"), "true, false")
	top := e.goes("configurationDone", nil, "entry")
	e.is(e.ask("threads", nil).at("threads").each("id", "name"), "1=main")

	// With no source, the listing is the source.
	source := top.at("source")
	listing := strings.Split(e.ask("source", object{"sourceReference": source.at("sourceReference").any}).at("content").String(), "\n")
	e.is(top.at("line").String()+listing[0]+listing[4], "2; slug-make (words)    3  call 1")
	e.is(e.ask("setBreakpoints", object{"source": source.any, "lines": []int{5, 50}}).at("breakpoints").each("verified"), "true, false")
	top = e.goes("continue", thread, "breakpoint")
	e.is(e.variables(e.scope(top, stack)).each("name", "value"), `$3=("a" "b"), $2=joiner-join, $1=nil, $0 words=("a" "b")`)
	e.is(e.variables(e.scope(top, constants)).each("value"), "nil, joiner-join")
	e.is(e.ask("setVariable", object{"variablesReference": e.scope(top, stack), "name": "$3", "value": `'("x" "y")`}).at("value"), `("x" "y")`)
	e.refused("setVariable", object{"variablesReference": e.scope(top, constants), "name": "[0]", "value": "1"}, "can be set")

	here := top.at("instructionPointerReference")
	code := e.ask("disassemble", object{"memoryReference": here.any, "instructionOffset": -50, "instructionCount": 100}).at("instructions")
	e.is(len(code.any.([]any)), "100")
	e.is([]reply{code.at("50.address"), code.at("50.instruction"), code.at("46.presentationHint"), code.at("52.presentationHint")}, "["+here.String()+" call 1 invalid invalid]")
	e.is(e.ask("setInstructionBreakpoints", object{"breakpoints": []object{{"instructionReference": code.at("51.address").any}, {"instructionReference": "x"}}}).at("breakpoints").each("verified"), "true, false")
	e.is(e.goes("continue", thread, "function breakpoint").at("name"), "joiner-join")
	e.is(e.ask("stackTrace", object{"threadId": 1, "startFrame": 1, "levels": 1}).at("stackFrames").each("name"), "slug-make")
	e.goes("continue", thread, "instruction breakpoint")

	// A command moves the editor too.
	top = e.goes("evaluate", object{"expression": ":origin", "context": "repl"}, "step")
	e.is(top.at("name"), "joiner-join")
	e.is(e.ask("evaluate", object{"expression": "words", "frameId": top.at("id").any, "context": "hover"}).at("result"), `("x" "y")`)
	e.is(e.ask("evaluate", object{"expression": ":print (1+ 2)", "context": "repl"}).at("result"), "3")
	e.refused("evaluate", object{"expression": ":nonsense", "context": "repl"}, "unknown command")
	e.refused("evaluate", object{"expression": "(car 1)"}, "wrong-type-argument")
	e.is(e.ask("completions", object{"text": "(cons joiner-sep x)", "column": 17}).at("targets").each("label", "start", "length"), "joiner-separator=7=10")
	e.is(e.ask("completions", object{"text": ":reverse-c", "column": 11}).at("targets").each("label", "start"), "reverse-continue=2")

	e.goes("reverseContinue", thread, "function breakpoint")
	e.is(e.goes("stepBack", instruction, "step").at("name"), "slug-make")
	e.is(e.goes("stepIn", instruction, "function breakpoint").at("name"), "joiner-join")
	e.goes("continue", thread, "instruction breakpoint")
	e.goes("continue", thread, "finished")
	e.ask("continue", thread)
	e.is(e.await("exited").at("exitCode"), "0")
	e.await("terminated")
	e.ask("disconnect", nil)
	e.exits(0)
}

func TestAdapterReplaysWhatItSaved(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "my run.elcrun")
	e := startAdapter(t).launch(nil, slug(`(slug-make (list "a" "b"))`))
	e.goes("configurationDone", nil, "entry")
	e.ask("evaluate", object{"expression": ":save " + saved, "context": "repl"})

	e = startAdapter(t).launch(nil, object{"replay": saved, "stopOnEntry": true})
	e.ask("setFunctionBreakpoints", object{"breakpoints": []object{{"name": "joiner-join"}}})
	e.is(e.goes("configurationDone", nil, "entry").at("name"), "slug-make")
	e.is(e.variables(e.scope(e.goes("continue", thread, "function breakpoint"), stack)).each("value"), `("a" "b")`)
	e.is(e.goes("stepBack", instruction, "step").at("name"), "slug-make")
}

func TestAdapterValuesAndErrors(t *testing.T) {
	e := startAdapter(t).launch(nil, slug(`(let ((joiner-separator "+"))
		(slug-make nil) (ignore-errors (car 1)) (insert "ab") (setq joiner-separator 5) (joiner-join '("a" "b")))`))
	e.is(e.ask("setExceptionBreakpoints", object{"filters": []string{"throw", "uncaught", "odd"}, "filterOptions": []object{{"filterId": "signal", "condition": "arith-error"}}}).
		at("breakpoints").each("verified"), "true, true, false, true")
	e.goes("configurationDone", nil, "entry")
	top := e.goes("continue", thread, "exception")
	info := e.ask("exceptionInfo", thread)
	e.is([]reply{info.at("exceptionId"), info.at("breakMode")}, "[wrong-type-argument unhandled]")
	e.is(e.variables(e.scope(top, buffer)).at("5.value"), `"ab"`)

	watched := e.ask("dataBreakpointInfo", object{"variablesReference": e.scope(top, bindings), "name": "joiner-separator"})
	e.is(e.ask("dataBreakpointInfo", object{"variablesReference": e.scope(top, stack), "name": "0"}).at("dataId"), "<nil>")
	e.is(e.ask("setDataBreakpoints", object{"breakpoints": []object{{"dataId": watched.at("dataId").any}}}).at("breakpoints").each("verified"), "true")
	e.goes("reverseContinue", thread, "data breakpoint")
	e.refused("exceptionInfo", thread, "not stopped at an error")

	long := e.ask("evaluate", object{"expression": "(mapcar #'vector (number-sequence 0 249))"})
	e.is(long.at("indexedVariables"), "250")
	part := e.ask("variables", object{"variablesReference": long.at("variablesReference").any, "filter": "indexed", "start": 248, "count": 5}).at("variables")
	e.is(part.each("name", "value"), "248=[248], 249=[249]")
	e.is(e.variables(part.at("1.variablesReference").any).each("value"), "249")
	more := e.variables(long.at("variablesReference").any).at("100.variablesReference")
	e.is(e.variables(more.any).at("0.value"), "[100]")
	e.is(e.ask("evaluate", object{"expression": "'#1=(a b . #1#)"}).at("indexedVariables"), "3")

	e.ask("setDataBreakpoints", object{})
	e.ask("setExceptionBreakpoints", object{"filters": []string{}})
	e.goes("continue", thread, "exception")
	e.ask("continue", thread)
	e.is(e.await("exited").at("exitCode"), "1")
	e.await("terminated")
	// Dape answers each terminated with terminate.
	e.ask("terminate", nil)
	e.refused("stackTrace", thread, "nothing is being debugged")
	e.is(e.events, "[]")
}

func TestAdapterStopsAtSignalsAndThrows(t *testing.T) {
	e := startAdapter(t).launch(nil, object{"expression": "(progn (catch 'out (throw 'out 1)) (ignore-errors (/ 1 0)))"})
	e.ask("setExceptionBreakpoints", object{"filters": []string{"throw", "signal"}})
	e.goes("configurationDone", nil, "exception")
	e.is(e.ask("exceptionInfo", thread).at("exceptionId"), "throw")
	e.goes("continue", thread, "exception")
	info := e.ask("exceptionInfo", thread)
	e.is([]reply{info.at("exceptionId"), info.at("breakMode")}, "[arith-error always]")
	e.ask("terminate", nil)
	e.await("terminated")
}

func TestAdapterWhileRunning(t *testing.T) {
	e := startAdapter(t).launch(object{"supportsProgressReporting": true},
		object{"program": oracle.Program(30, "joiner"), "expression": `(progn (read-string "Name? ") (while t (joiner-join nil)))`})
	e.ask("configurationDone", nil)
	for !strings.Contains(e.output, "Name? ") {
		e.receive()
	}
	e.ask("evaluate", object{"expression": "me", "context": "repl"})
	e.await("progressStart")
	e.refused("stackTrace", thread, "notStopped")
	e.refused("next", thread, "notStopped")
	e.is(e.ask("threads", nil).at("threads.0.id"), "1")

	// A breakpoint can be set meanwhile, and the run goes on to it.
	e.ask("setFunctionBreakpoints", object{"breakpoints": []object{{"name": "joiner-join", "hitCondition": ">= 3"}}})
	e.await("progressEnd")
	e.is(e.await("stopped").at("hitBreakpointIds"), "[1]")
	e.ask("setFunctionBreakpoints", object{})
	e.ask("continue", thread)
	e.goes("pause", thread, "pause")

	// Other arguments make a new session.
	e.ask("continue", thread)
	e.ask("restart", object{"arguments": object{"capture": oracle.Testdata("attach", "sample-1.capture"), "expression": "(sample-word)", "noDebug": true}})
	e.await("initialized")
	e.ask("configurationDone", nil)
	e.await("terminated")
	if !strings.Contains(e.output, `finished: "two"`) {
		t.Errorf("the result is not in %q", e.output)
	}
}

func TestAdapterBadClients(t *testing.T) {
	t.Run("requests", func(t *testing.T) {
		e := startAdapter(t)
		e.must(protocol.WriteBaseMessage(e.to, []byte("{no JSON")))
		e.is(e.response(0).at("success"), "false")
		e.refused("goto", nil, "not supported")
		e.refused("continue", thread, "nothing is being debugged")
		e.refused("launch", object{"args": 5}, "bad arguments")
		e.refused("launch", nil, "nothing to debug")
		e.refused("launch", object{"program": "gone.elc"}, "gone.elc")
		e.refused("launch", object{"expression": "1", "args": []string{"--odd"}}, "unknown flag")
		e.refused("attach", object{"server": filepath.Join(t.TempDir(), "none")}, "macs")
		e.launch(nil, slug("(slug-make nil)"))
		e.refused("launch", slug("1"), "already")
		e.refused("stackTrace", thread, "notStopped")
		e.goes("configurationDone", nil, "entry")
		e.refused("variables", object{"variablesReference": 999}, "not known")
		e.refused("source", object{"sourceReference": 999}, "no such code")
		e.refused("disassemble", object{"memoryReference": "0x01000000", "instructionCount": 1 << 40}, "at most")
		e.must(e.to.Close())
		e.exits(0)
	})
	for name, text := range map[string]string{
		"header": "GET / HTTP/1.1\r\n\r\n", "size": "Content-Length: 999999999\r\n\r\n", "flood": strings.Repeat("x", 6<<20),
	} {
		t.Run(name, func(t *testing.T) {
			e := startAdapter(t)
			go func() { _, _ = io.WriteString(e.to, text) }()
			if e.exits(2); !strings.Contains(e.stderr.String(), "does not speak the Debug Adapter Protocol") {
				t.Errorf("it said %q", &e.stderr)
			}
		})
	}
	t.Run("vanishes", func(t *testing.T) {
		e := startAdapter(t).launch(nil, object{"expression": `(while t (princ "noise"))`})
		e.ask("configurationDone", nil)
		e.must(e.from.Close())
		e.exits(0)
	})
}

func TestAdapterListens(t *testing.T) {
	startAdapter(t, "--listen", "no-address").exits(2)
	dir, err := os.MkdirTemp("", "dap") // The name of a socket must be short.
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	e := startAdapter(t, "--listen", filepath.Join(dir, "socket"))
	var conn net.Conn
	for tries := 0; conn == nil && tries < 3000; tries++ {
		time.Sleep(10 * time.Millisecond)
		conn, err = net.Dial("unix", filepath.Join(dir, "socket"))
	}
	e.must(err)
	e.to, e.reader = conn, bufio.NewReader(conn)
	e.launch(nil, slug("(slug-make nil)")).goes("configurationDone", nil, "entry")
	e.must(conn.Close())
	e.exits(0)
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
