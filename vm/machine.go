// Package vm is the Lisp machine: frames, bindings, handlers, the byte-code loop
// and eval. Emacs's other C functions are plugged in as a Table of primitives.
//
// A machine repeats a run exactly when it is given the Log of the first run.
package vm

import (
	"math"
	"sync/atomic"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// Config is what a machine is made from.
type Config struct {
	// Version is the major version of the Emacs whose C code is imitated.
	Version int
	Table   *Table
	// Host takes the output and answers prompts. Without one, output is dropped.
	Host Host
	// Log, if set, records what comes from outside, and replays what it holds.
	Log *Log
	// Answers are given to the first prompts, before the Host is asked.
	Answers []string
	// Writable is the folders in which files may really be changed.
	Writable []string
	Allowed  Allowed
	// Fact gives the value that the user's Emacs gave for a family's fact.
	Fact func(m *Machine, name string) (lisp.Value, bool)
	// Undefined, if set, may give another error than void-function.
	Undefined func(symbol lisp.Value) error
}

// settings is what belongs to a machine but not to any moment of its run.
type settings struct {
	Config
	unlogged   *Log                 // holds the resources of a machine with no Log
	variables  map[*lisp.String]int // the entries of the Environment
	coroutines map[int]*coroutine   // by thread
}

// Machine runs Lisp. It must be used by one goroutine at a time, but for Interrupt.
type Machine struct {
	*lisp.Heap
	Control
	limits
	debugging `checkpoint:"-"`

	config                   settings `checkpoint:"-"`
	buffer                   *text.Buffer
	subrs                    map[string]*lisp.Subr `checkpoint:"-"`
	states                   []any
	madeCode                 map[*lisp.String]*Code
	logged                   int // entries of the log that this run has passed
	answered                 int
	digested                 Position
	refusals                 []refusal
	lastThread, threadStacks int
	onRedefine               func(s *lisp.Symbol, old lisp.Value)
	looking                  bool
	interrupt                atomic.Bool // something wants a checkpoint at once
	asked                    atomic.Bool // that something is Interrupt
	spareExit                *exit
	memory                   memoryGuard

	// The value cells of the two depth limits, which every call consults.
	maxDepth, maxBindings *lisp.Value
	quitFlag              *lisp.Value
}

// Control is the state of a machine that is not in its heap.
type Control struct {
	frames   []frame
	stack    []lisp.Value
	top      int // the first free slot of stack
	bindings []binding
	handlers []handler
	env      lisp.Value // eval's lexical environment; nil under dynamic binding

	clock     int64 // byte-code instructions begun
	events    int64 // see Position
	work      int64 // forms evaluated, and polls by primitives
	preparing int

	thread   int
	activity string
}

var (
	symMaxEvalDepth = lisp.Known("max-lisp-eval-depth")
	symMaxSpecpdl   = lisp.Known("max-specpdl-size")
)

// New returns a machine with no function and no variable defined. Once its symbols
// are filled, call Start.
func New(config Config) *Machine {
	m := &Machine{Heap: lisp.NewHeap(config.Version), config: settings{Config: config}}
	m.subrs = map[string]*lisp.Subr{}
	m.madeCode = map[*lisp.String]*Code{}
	m.states = make([]any, stateCount)
	m.stack = make([]lisp.Value, firstStackSize)
	m.FindTest = m.findHashTest
	m.debugging, m.limits = noDebugging, noLimits
	m.guardMemory()
	unlimited := lisp.Int(math.MaxInt32)
	m.maxDepth, m.maxBindings = &unlimited, &unlimited
	m.quitFlag = new(lisp.Value)
	return m
}

// Start lets each family set itself up, in the order of the table.
func (m *Machine) Start() error {
	m.maxDepth = m.limitCell(symMaxEvalDepth, 1600)
	if m.Version < since.DepthErrors {
		m.maxBindings = m.limitCell(symMaxSpecpdl, 2500)
	}
	quit := m.Symbol(symQuitFlag)
	m.SetCell(quit, lisp.ValueCell, lisp.Nil)
	m.SetFlags(quit, lisp.Special|lisp.Urgent, true)
	m.quitFlag = quit.Raw(lisp.ValueCell)
	_, err := m.Run(func() (lisp.Value, error) {
		for _, family := range m.config.Table.families {
			if family.Start == nil {
				continue
			}
			if err := family.Start(m); err != nil {
				return lisp.Nil, err
			}
		}
		return lisp.Nil, nil
	})
	return err
}

func (m *Machine) limitCell(variable lisp.Value, standard int) *lisp.Value {
	s := m.Symbol(variable)
	if m.Cell(s, lisp.ValueCell) == lisp.Unbound {
		m.SetCell(s, lisp.ValueCell, lisp.Int(standard))
	}
	m.SetFlags(s, lisp.Special|lisp.BuiltIn|lisp.IntegerOnly, true)
	return s.Raw(lisp.ValueCell)
}

// Buffer returns the current buffer.
func (m *Machine) Buffer() *text.Buffer { return m.buffer }

// SetBuffer makes b current.
func (m *Machine) SetBuffer(b *text.Buffer) { lisp.Store(m.Heap, &m.buffer, b) }

// Writable returns the folders in which files may really be changed.
func (m *Machine) Writable() []string { return m.config.Writable }

// Fact returns what the user's Emacs gave for one of a family's Facts. It is
// absent if there is no Emacs, or if the expression failed there.
func (m *Machine) Fact(name string) (v lisp.Value, ok bool) {
	if m.config.Fact != nil {
		m.Quietly(func() { v, ok = m.config.Fact(m, name) })
	}
	return v, ok
}

var stateCount int

// State is a family's own part of every machine.
type State[T any] struct {
	index int
	make  func(*Machine) *T
}

// NewState declares such a part. Call it only to initialise a package variable.
// make runs on first use, off the journal, and must not run Lisp or change
// anything else: it has to give the same result whenever that is.
func NewState[T any](make func(m *Machine) *T) State[T] {
	stateCount++
	return State[T]{stateCount - 1, make}
}

// Of returns m's part.
func (s State[T]) Of(m *Machine) *T {
	if part, ok := m.states[s.index].(*T); ok {
		return part
	}
	return s.first(m)
}

func (s State[T]) first(m *Machine) (part *T) {
	m.Quietly(func() { part = s.make(m) })
	m.states[s.index] = part
	return part
}
