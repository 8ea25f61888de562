package processes

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files"
	"elcdbg/vm/primitives/internal/host/files/overlay"
	"elcdbg/vm/primitives/internal/host/permit"
	"elcdbg/vm/primitives/internal/host/world"
)

var startPrimitives = []vm.Primitive{
	vm.Def("make-process", 0, lisp.Many, withOptions(makeProcess)),
	vm.Def("make-pipe-process", 0, lisp.Many, withOptions(makePipe)),
}

var (
	symExecPath       = lisp.Known("exec-path")
	symExecSuffixes   = lisp.Known("exec-suffixes")
	symEnvironment    = lisp.Known("process-environment")
	symDirectory      = lisp.Known("default-directory")
	symConnectionType = lisp.Known("process-connection-type")
	symMakeProcess    = lisp.Known("make-process")
	symStartProcess   = lisp.Known("start-process")
	symInvocation     = lisp.Known("command-line-args")
	symPty            = lisp.Known("pty")
	symNull           = lisp.Known("null")
	symMalformed      = lisp.Known("malformed-keyword-arg-list")

	keyCommand        = lisp.Known(":command")
	keyConnectionType = lisp.Known(":connection-type")
	keyStderr         = lisp.Known(":stderr")
	keyFileHandler    = lisp.Known(":file-handler")
)

func withOptions(body func(m *vm.Machine, options lisp.Value) (lisp.Value, error)) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		switch {
		case len(a) == 0:
			return lisp.Nil, nil
		case len(a)%2 != 0 && m.Version >= since.ProcessKeywordsChecked:
			return lisp.Nil, lisp.NewSignal(symMalformed)
		}
		return body(m, lisp.List(a...))
	}
}

func makePipe(m *vm.Machine, options lisp.Value) (lisp.Value, error) {
	p, err := newProcess(m, symPipe, options)
	if err == nil {
		err = p.chooseCoding(m, options, nil)
	}
	if err == nil {
		p.channel, err = act(m, "pipe", p.label(), (*world.World).Pipe)
		err = failure(m, "Creating pipe", err)
	}
	if err != nil {
		return lisp.Nil, err
	}
	return enlist(m, p), nil
}

// failure returns the Lisp error for what act gave.
func failure(m *vm.Machine, action string, err error, data ...lisp.Value) error {
	if stops(err) {
		return err
	}
	return files.Error(m, action, err, data...)
}

func makeProcess(m *vm.Machine, options lisp.Value) (lisp.Value, error) {
	if m.PlistGet(options, keyFileHandler).IsTrue() {
		if handler, err := files.Handler(m, m.Value(symDirectory), symMakeProcess); err != nil {
			return lisp.Nil, err
		} else if handler.IsTrue() {
			return m.Apply(handler, []lisp.Value{symMakeProcess}, options)
		}
	}
	p, err := newProcess(m, symReal, options)
	if err != nil {
		return lisp.Nil, err
	}
	if p.paused {
		return lisp.Nil, lisp.WrongType(symNull, m.PlistGet(options, keyStop))
	}
	p.command = m.PlistGet(options, keyCommand)
	words, err := lisp.AppendItems(nil, p.command)
	if err != nil {
		return lisp.Nil, err
	}
	var call []lisp.Value
	if p.command.Car().IsString() {
		call = append([]lisp.Value{symStartProcess, p.name, p.buffer}, words...)
	}
	if err := p.chooseCoding(m, options, call); err != nil {
		return lisp.Nil, err
	}
	program, err := describeProgram(m, words, p.encoding, false)
	if err == nil {
		err = p.connect(m, options, &program)
	}
	if err == nil {
		err = p.start(m, program)
	}
	if err != nil {
		return lisp.Nil, err
	}
	return enlist(m, p), nil
}

// connect chooses between pipes and a terminal, and where the standard error goes.
func (p *process) connect(m *vm.Machine, options lisp.Value, program *world.Program) error {
	kind := m.PlistGet(options, keyConnectionType)
	kinds := [2]lisp.Value{kind, kind}
	if kind.IsCons() && m.Version >= since.TerminalPerStream {
		kinds = [2]lisp.Value{kind.Car(), kind.Cdr()}
	}
	for i, terminal := range []*bool{&p.terminalIn, &p.terminalOut} {
		if kinds[i].IsTrue() && kinds[i] != symPty && kinds[i] != symPipe {
			return files.Error(m, "Unknown connection type", syscall.EINVAL, kinds[i])
		}
		*terminal = kinds[i] == symPty || kinds[i].IsNil() && isOn(m, symConnectionType)
	}
	if sink := m.PlistGet(options, keyStderr); sink.IsTrue() {
		if _, err := check(sink); err != nil {
			if sink, err = m.CallPrimitive("get-buffer-create", sink); err == nil {
				sink, err = makePipe(m, lisp.List(keyName, lisp.Str(p.label()+" stderr"), keyBuffer, sink, keyNoQuery, lisp.Bool(p.query.IsNil())))
			}
			if err != nil {
				return err
			}
		}
		pipe, _ := check(sink)
		if pipe.kind != symPipe {
			return lisp.Errorf("Process is not a pipe process")
		}
		program.Errors, program.DropErrors, p.ownErrors = pipe.channel, true, true
		if m.Version < since.TerminalPerStream {
			p.terminalIn, p.terminalOut = false, false
		}
	}
	program.TerminalIn, program.TerminalOut = p.terminalIn, p.terminalOut
	return nil
}

func (p *process) start(m *vm.Machine, program world.Program) error {
	started, err := world.Started{}, error(syscall.ENOENT)
	if program.Path != "" || program.Args == nil {
		started, err = start(m, program)
	}
	p.channel, p.pid, p.terminal = started.ID, started.PID, started.Terminal
	switch {
	case stops(err), err != nil && program.Args == nil:
		return failure(m, "Opening pty", err)
	case program.Args == nil:
		p.pid = -2 // as Emacs has it
	case err != nil:
		// In Emacs it is the new process that finds this out, and says so.
		code := 126
		if errors.Is(err, syscall.ENOENT) {
			code = 127
		}
		said := fmt.Sprintf("%s: %s: %s\n", m.Value(symInvocation).Car().Str(), program.Args[0], capitalized(err.Error()))
		s := states.Of(m)
		lisp.Store(m.Heap, &s.ready, append(slices.Clip(s.ready),
			readyEvent{p, world.Event{Kind: world.Output, Data: []byte(said)}}, readyEvent{p, world.Event{Kind: world.Exited, Code: code}}))
	}
	return nil
}

func capitalized(text string) string {
	return strings.ToUpper(text[:min(1, len(text))]) + text[min(1, len(text)):]
}

func start(m *vm.Machine, program world.Program) (world.Started, error) {
	return act(m, "start", strings.Join(program.Args, " "), func(w *world.World) (world.Started, error) { return w.Start(program) })
}

// describeProgram says how to start a command, which may be empty. Unless it must exist,
// a program that is named by its absolute name and cannot be run is left with no Path.
func describeProgram(m *vm.Machine, words []lisp.Value, encoding lisp.Value, mustExist bool) (program world.Program, err error) {
	if program.Dir, err = workingFolder(m); err != nil || len(words) == 0 || words[0].IsNil() && !mustExist {
		return program, err
	}
	for _, word := range words {
		s, err := lisp.CheckString(word)
		if err != nil {
			return program, err
		}
		data := []byte(s.String())
		if s.Multibyte() && !lisp.IsASCII(data) && encoding.IsTrue() && program.Args != nil {
			if data, err = encodeWord(m, s, encoding); err != nil {
				return program, err
			}
		}
		if slices.Contains(data, 0) {
			return program, lisp.WrongType(symFilenamep, word)
		}
		program.Args = append(program.Args, string(data))
	}
	name, err := findProgram(m, words[0])
	if err != nil && !mustExist && files.IsAbsolute(m, program.Args[0]) && name == "" {
		if errors.Is(err, syscall.EISDIR) {
			return program, lisp.Errorf("Specified program for new process is a directory")
		}
		return program, nil
	} else if err != nil {
		return program, searchFailure(m, err, words[0])
	}
	program.Path, program.Args[0], program.Env = name, name, environment(m, program.Dir)
	warnOfMemory(m, program)
	return program, nil
}

var symFilenamep = lisp.Known("filenamep")

// encodeWord converts an argument, unless the system would spoil ASCII.
func encodeWord(m *vm.Machine, s *lisp.String, system lisp.Value) ([]byte, error) {
	if probe, err := encode(m, lisp.NewString([]byte("a\n"), true), system); err != nil || string(probe) != "a\n" {
		return []byte(s.String()), err
	}
	return encode(m, s, system)
}

func searchFailure(m *vm.Machine, err error, name lisp.Value) error {
	if _, ok := errors.AsType[syscall.Errno](err); !ok {
		return err
	}
	return files.Error(m, "Searching for program", err, name)
}

// findProgram returns the file that a name stands for. A program that is there, but is
// not allowed, counts as missing; its name is returned with the error.
func findProgram(m *vm.Machine, name lisp.Value) (hidden string, failure error) {
	failure = syscall.ENOENT
	folders := or(m.Value(symExecPath), lisp.List(lisp.Nil))
	if files.IsAbsolute(m, name.Str().String()) {
		folders = lisp.List(lisp.Nil)
	}
	for folder := range folders.Items {
		base, err := files.Expand(m, name, folder)
		if err != nil {
			return "", err
		}
		for suffix := range or(m.Value(symExecSuffixes), lisp.List(lisp.Str(""))).Items {
			if !suffix.IsString() {
				continue
			}
			file := strings.TrimPrefix(base.Str().String(), "/:") + suffix.Str().String()
			switch info, err := files.FS(m).Stat(file, true); {
			case err != nil:
			case info.Mode.IsDir():
				failure = syscall.EISDIR
			case files.FS(m).Access(file, overlay.Execute) != nil:
				failure = syscall.EACCES
			case permit.Program(m, file):
				return file, nil
			default:
				// Another of that name further on would not be what Emacs runs.
				return file, syscall.ENOENT
			}
		}
	}
	return "", failure
}

// workingFolder returns the local folder in which a program starts.
func workingFolder(m *vm.Machine) (string, error) {
	folder, err := m.CallPrimitive("unhandled-file-name-directory", or(m.Value(symDirectory), lisp.Str("~")))
	if err == nil {
		folder, err = files.Expand(m, or(folder, lisp.Str("~")), lisp.Nil)
	}
	if err != nil {
		return "", err
	}
	name := path.Clean(strings.TrimPrefix(folder.Str().String(), "/:"))
	return name, files.Error(m, "Setting current directory", files.FS(m).Access(name+"/.", overlay.Execute), m.Value(symDirectory))
}

// environment returns a program's variables. The first entry of a name counts, and one
// with no value unsets it.
func environment(m *vm.Machine, dir string) []string {
	env, seen := []string{}, map[string]bool{}
	for entry := range m.Value(symEnvironment).Items {
		if !entry.IsString() {
			continue
		}
		text := entry.Str().String()
		switch name, _, set := strings.Cut(text, "="); {
		case seen[name] || !set:
			seen[name] = true
		case name == "PWD":
			seen[name], env = true, slices.Insert(env, 0, "PWD="+dir)
		default:
			seen[name], env = true, append(env, text)
		}
	}
	return env
}

// warnOfMemory tells the user of files that a program is pointed to and cannot see.
func warnOfMemory(m *vm.Machine, program world.Program) {
	for _, word := range append([]string{program.Dir}, program.Args...) {
		_, value, _ := strings.Cut(word, "=")
		for _, name := range []string{word, value} {
			if name == "" {
				continue
			} else if !files.IsAbsolute(m, name) {
				name = program.Dir + "/" + name
			}
			if files.FS(m).InMemory(name) {
				files.NoticeOnce(m, fmt.Sprintf("%s cannot see what was written to %q, which is only in memory (--allow-write DIR lets it reach the disk)",
					path.Base(program.Path), path.Clean(name)))
			}
		}
	}
}
