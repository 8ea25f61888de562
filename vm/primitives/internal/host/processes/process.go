// Package processes holds the primitives for programs, sockets, file notification and
// waiting. A process here is plain data. All that is live is in package world, and is
// reached only through the log.
package processes

import (
	"fmt"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/host/permit"
	"elcdbg/vm/primitives/internal/host/threads"
	"elcdbg/vm/primitives/internal/host/world"
	"elcdbg/vm/text"
)

// Family is the primitives of this package.
var Family = vm.Family{
	Name: "processes",
	Primitives: slices.Concat(fieldPrimitives, startPrimitives, callPrimitives, waitPrimitives, outputPrimitives,
		controlPrimitives, networkPrimitives, addressPrimitives, tlsPrimitives, watchPrimitives),
	Facts: map[string]string{"gnutls": `(and (gnutls-available-p) t)`},
	Start: func(m *vm.Machine) error {
		buffers.OnKill(m, hangUp)
		folder, err := permit.Temporary(m)
		if folder != "" && err == nil {
			m.SetCell(m.Symbol(symTemporary), lisp.ValueCell, lisp.Str(folder))
		}
		return err
	},
}

var (
	symTemporary = lisp.Known("temporary-file-directory")
	symProcess   = lisp.Known("process")
	symProcessp  = lisp.Known("processp")

	// The types of process.
	symReal    = lisp.Known("real")
	symPipe    = lisp.Known("pipe")
	symNetwork = lisp.Known("network")

	// The statuses. A connection shows run as open, and exit as closed.
	symRun     = lisp.Known("run")
	symStop    = lisp.Known("stop")
	symExit    = lisp.Known("exit")
	symSignal  = lisp.Known("signal")
	symOpen    = lisp.Known("open")
	symClosed  = lisp.Known("closed")
	symConnect = lisp.Known("connect")
	symFailed  = lisp.Known("failed")
	symListen  = lisp.Known("listen")

	keyName     = lisp.Known(":name")
	keyBuffer   = lisp.Known(":buffer")
	keyFilter   = lisp.Known(":filter")
	keySentinel = lisp.Known(":sentinel")
	keyNoQuery  = lisp.Known(":noquery")
	keyStop     = lisp.Known(":stop")
	keyPlist    = lisp.Known(":plist")
)

type process struct {
	lisp.Handle
	name, kind, command, contact    lisp.Value
	buffer, filter, sentinel, plist lisp.Value
	decoding, encoding, thread      lisp.Value
	query, inherit                  lisp.Value // flags
	mark                            *text.Marker

	channel int // in the world, or 0 once its end has been reported
	status  status
	pinned  bool   // only its thread reads it
	paused  bool   // a connection that stop-process was called on
	held    []byte // the start of a character that has yet to come whole
	outputs int    // how often output has come

	pid                     int
	terminal                string
	terminalIn, terminalOut bool
	ownErrors               bool // its standard error goes to a pipe process
	inputEnded              bool

	datagrams bool
	partner   lisp.Value // the address to which datagrams go
	secure    lisp.Value // the TLS parameters, if any
	peer      *world.Peer
}

type status struct {
	symbol  lisp.Value
	code    int
	message string // for the sentinel
}

func (*process) TypeOf() lisp.Value { return symProcess }
func (p *process) String() string   { return "#<process " + p.label() + ">" }

// Name gives value< the order of processes.
func (p *process) Name() lisp.Value { return p.name }

func (p *process) label() string { return p.name.Str().String() }

func (p *process) hasEnded() bool {
	return p.status.symbol == symExit || p.status.symbol == symSignal || p.status.symbol == symFailed
}

// liveBuffer returns the process's buffer, or nil.
func (p *process) liveBuffer() *text.Buffer {
	if b, ok := lisp.As[*text.Buffer](p.buffer); ok && b.Live() {
		return b
	}
	return nil
}

type state struct {
	listed []*process // newest first
	// ready are events that came from no channel, for the next wait.
	ready       []readyEvent
	queries     int // of a status, since the last wait
	connections int // accepted
	forUser     bool
	watcher     watcher
}

type readyEvent struct {
	process *process
	event   world.Event
}

var states = vm.NewState(func(*vm.Machine) *state { return new(state) })

func (s *state) find(test func(*process) bool) *process {
	if i := slices.IndexFunc(s.listed, test); i >= 0 {
		return s.listed[i]
	}
	return nil
}

func (s *state) named(name string) *process {
	return s.find(func(p *process) bool { return p.label() == name })
}

func (s *state) inBuffer(buffer lisp.Value) *process {
	return s.find(func(p *process) bool { return p.buffer == buffer })
}

func valueOf(p *process) lisp.Value {
	if p == nil {
		return lisp.Nil
	}
	return p.Value()
}

// newProcess returns a process with the options that all types take. It is not yet listed.
func newProcess(m *vm.Machine, kind, options lisp.Value) (p *process, err error) {
	get := func(key lisp.Value) lisp.Value { return m.PlistGet(options, key) }
	p = &process{
		name: get(keyName), kind: kind, contact: options, buffer: get(keyBuffer), thread: threads.Current(m),
		filter: or(get(keyFilter), symDefaultFilter), sentinel: or(get(keySentinel), symDefaultSentinel),
		query: lisp.Bool(get(keyNoQuery).IsNil()), mark: text.NewMarker(false), status: status{symbol: symRun},
		paused: get(keyStop).IsTrue(),
	}
	p.Init(p)
	if _, err := lisp.CheckString(p.name); err != nil {
		if m.Version >= since.ProcessKeywordsChecked && m.PlistMember(options, keyName).IsNil() {
			return nil, lisp.Errorf("Missing :name keyword parameter")
		} else if m.Version >= since.ProcessKeywordsChecked {
			return nil, lisp.Errorf(":name value not a string")
		}
		return nil, err
	}
	if kind == symPipe {
		p.buffer = or(p.buffer, p.name)
	}
	if p.buffer.IsTrue() {
		p.buffer, err = m.CallPrimitive("get-buffer-create", p.buffer)
	}
	if kind != symReal && err == nil {
		p.plist, err = m.CallPrimitive("copy-sequence", get(keyPlist))
	}
	return p, err
}

// Dead returns a process that has ended, and is in no list.
func Dead(m *vm.Machine, name string) lisp.Value {
	p, _ := newProcess(m, symReal, lisp.List(keyName, lisp.Str(name))) // With no buffer it cannot fail.
	p.status = status{symExit, 0, "finished\n"}
	return p.Value()
}

// isOn reports whether a variable that Emacs starts as t still is. With no library it is void.
func isOn(m *vm.Machine, variable lisp.Value) bool {
	return m.ValueIn(m.Symbol(variable), m.Buffer()).IsTrue()
}

func or(v, otherwise lisp.Value) lisp.Value {
	if v.IsNil() {
		return otherwise
	}
	return v
}

// enlist gives a new process a name that no other has, and adds it to the list.
func enlist(m *vm.Machine, p *process) lisp.Value {
	s := states.Of(m)
	for base, n := p.label(), 1; s.named(p.label()) != nil; n++ {
		p.name = lisp.Str(fmt.Sprintf("%s<%d>", base, n))
	}
	if b := p.liveBuffer(); b != nil {
		p.mark.Set(m.Heap, b, b.Max())
	}
	lisp.Store(m.Heap, &s.listed, append([]*process{p}, s.listed...))
	return p.Value()
}

func unlist(m *vm.Machine, p *process) {
	s := states.Of(m)
	lisp.Store(m.Heap, &s.listed, slices.DeleteFunc(slices.Clone(s.listed), func(other *process) bool { return other == p }))
}

// designated returns the process that v is, names, or is the buffer of. Nil stands for
// the current buffer.
func designated(m *vm.Machine, v lisp.Value) (_ *process, err error) {
	s, owner := states.Of(m), or(v, m.Buffer().Value())
	if v.IsString() {
		if p := s.named(v.Str().String()); p != nil {
			return p, nil
		}
		if owner, err = m.CallPrimitive("get-buffer", v); err != nil {
			return nil, err
		} else if owner.IsNil() {
			return nil, lisp.Errorf("Process %s does not exist", v.Str())
		}
	}
	switch b, ok := lisp.As[*text.Buffer](owner); {
	case !ok:
		return check(owner)
	case !b.Live():
		return nil, lisp.Errorf("Attempt to get process for a dead buffer")
	case s.inBuffer(owner) == nil:
		return nil, lisp.Errorf("Buffer %s has no process", b.Name().Str())
	}
	return s.inBuffer(owner), nil
}

func check(v lisp.Value) (*process, error) {
	if p, ok := lisp.As[*process](v); ok {
		return p, nil
	}
	return nil, lisp.WrongType(symProcessp, v)
}

// A method is the body of a primitive whose first argument gives a process.
type method func(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error)

// on wants the process itself.
func on(body method) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		p, err := check(a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return body(m, p, a)
	}
}

// onAny takes whatever designated does.
func onAny(body method) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		p, err := designated(m, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return body(m, p, a)
	}
}

// act does something to the world, once. What is only looked at may not.
func act[T any](m *vm.Machine, kind, key string, do func(*world.World) (T, error)) (T, error) {
	if m.Looking() {
		return *new(T), vm.Unsupported(kind+" "+key, "only the run itself may act on programs and connections")
	}
	return vm.Take(m, kind, key, func() (T, error) { return do(world.Of(m)) })
}

// stops reports whether an error of act ends the run, rather than being a failure outside.
func stops(err error) bool {
	switch err.(type) { //nolint:errorlint // these are never wrapped
	case *vm.UnsupportedError, *vm.ReplayError:
		return true
	}
	return false
}

// tell is act for what has no outcome.
func tell(m *vm.Machine, kind, key string, do func(*world.World)) error {
	_, err := act(m, kind, key, func(w *world.World) (bool, error) { do(w); return false, nil })
	return err
}
