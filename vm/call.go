package vm

import (
	"errors"
	"slices"

	"elcdbg/internal/base/since"
	"elcdbg/vm/lisp"
)

// frame is one call, or one form being evaluated. The callee lies on the stack just
// below the arguments, and in a FormFrame the form just below that.
type frame struct {
	kind               FrameKind
	link               link
	args, count        int32
	bindings, handlers int32
	entered            int64

	// These are stale in any but a CodeFrame.
	base, ip int32
	code     *Code
	fn       *lisp.Func
	_        [8]byte // a size that is a power of two makes indexing cheap
}

// stackSlack is kept free above the top, for padding a primitive's arguments.
const stackSlack = 32

var (
	symVoidFunction    = lisp.Known("void-function")
	symInvalidFunction = lisp.Known("invalid-function")
	symWrongArgCount   = lisp.Known("wrong-number-of-arguments")
	symCyclicFunction  = lisp.Known("cyclic-function-indirection")
	symExcessiveDepth  = lisp.Known("excessive-lisp-nesting")
	symAutoload        = lisp.Known("autoload")
	symLambda          = lisp.Known("lambda")
	symClosure         = lisp.Known("closure")
	symMacro           = lisp.Known("macro")
	symEqual           = lisp.Known("equal")
)

func invalidFunction(f lisp.Value) error { return lisp.NewSignal(symInvalidFunction, f) }

func wrongArgCount(f lisp.Value, count int) error {
	return lisp.NewSignal(symWrongArgCount, f, lisp.Int(count))
}

// Call calls a function, as funcall does.
func (m *Machine) Call(f lisp.Value, args ...lisp.Value) (lisp.Value, error) {
	base := m.top
	m.push(f, args)
	v, err := m.callPushed(base+1, len(args), unlinked)
	m.top = base
	return v, err
}

// Apply calls a function with args and then the elements of a list.
func (m *Machine) Apply(f lisp.Value, args []lisp.Value, list lisp.Value) (lisp.Value, error) {
	return m.apply(f, args, list, unlinked)
}

func (m *Machine) apply(f lisp.Value, args []lisp.Value, list lisp.Value, l link) (lisp.Value, error) {
	more, err := lisp.Length(list)
	if err != nil {
		return lisp.Nil, err
	}
	base := m.top
	m.push(f, args)
	m.reserveStack(m.top + more)
	for ; list.IsCons(); list = list.Cdr() {
		m.stack[m.top] = list.Car()
		m.top++
	}
	v, err := m.callPushed(base+1, len(args)+more, l)
	m.top = base
	return v, err
}

func (m *Machine) push(f lisp.Value, args []lisp.Value) {
	top := m.top
	m.top += 1 + len(args)
	m.reserveStack(m.top)
	slots := lisp.WindowOn(m.stack).From(offset(int32(top)))
	*slots.At(0) = f
	for i, arg := range args {
		*slots.At(offset(int32(1 + i))) = arg
	}
}

// reserveStack may move the stack. Slices of the old one still read right, as
// arguments never change.
func (m *Machine) reserveStack(top int) {
	if top+stackSlack > len(m.stack) {
		m.growStack(top)
	}
}

func (m *Machine) growStack(top int) {
	m.stack = slices.Grow(m.stack, top+stackSlack)
	m.stack = m.stack[:cap(m.stack)]
}

// quickDefinition is Indirect for a fast path: it takes one step, and fills no cell.
func (m *Machine) quickDefinition(callee lisp.Value) lisp.Value {
	if s := m.Symbol(callee); s != nil {
		return *s.Raw(lisp.FunctionCell)
	}
	return callee
}

func (m *Machine) callPushed(args, count int, l link) (lisp.Value, error) {
	def := m.quickDefinition(m.stack[args-1])
	if fn := def.Func(); fn != nil && m.pushPlainCall(fn, args, count, l) != nil {
		if m.probe != nil {
			m.noteCall(m.topFrame().code)
		}
		return m.run()
	}
	if m.tooDeep() {
		if err := m.nestingError(false); err != nil {
			return lisp.Nil, m.raise(err)
		}
	}
	m.pushFrame(CallFrame, l, args, count)
	if subr := def.Subr(); subr != nil {
		return m.leave(m.callSubr(subr))
	}
	v, inCode, err := m.enter()
	if inCode {
		return m.run()
	}
	return m.leave(v, err)
}

func (m *Machine) pushFrame(kind FrameKind, l link, args, count int) {
	if len(m.frames) == cap(m.frames) {
		// With no room past maxFrames, the fast path need not look out for that.
		m.frames = slices.Grow(m.frames, 1)
		m.frames = m.frames[:len(m.frames):min(cap(m.frames), max(maxFrames, len(m.frames)+1))]
	}
	m.nextFrame(kind, l, args, count)
}

// nextFrame is pushFrame when there is room. It leaves the fields of a CodeFrame.
func (m *Machine) nextFrame(kind FrameKind, l link, args, count int) *frame {
	m.frames = m.frames[:len(m.frames)+1]
	f := &m.frames[len(m.frames)-1]
	f.kind, f.link, f.args, f.count, f.entered = kind, l, int32(args), int32(count), m.clock
	f.bindings, f.handlers = int32(len(m.bindings)), int32(len(m.handlers))
	return f
}

func (m *Machine) topFrame() *frame { return &m.frames[len(m.frames)-1] }

func (m *Machine) tooDeep() bool { return int64(len(m.frames)) >= min(m.maxDepth.Int64(), maxFrames) }

// nestingError returns the error for a frame too many, if it is one.
func (m *Machine) nestingError(byOpcode bool) error {
	const least = 100
	if len(m.frames) < m.roomUntil {
		return nil
	}
	if m.maxDepth.Int64() < least {
		if m.Assign(m.maxDepth, lisp.Int(least)); !m.tooDeep() {
			return nil
		}
	}
	if m.Version >= since.DepthErrors && !byOpcode {
		return lisp.NewSignal(symExcessiveDepth, lisp.Int(len(m.frames)+1))
	}
	if byOpcode && m.Version >= since.DepthErrors && len(m.frames) >= maxFrames {
		return errStackOverflow()
	}
	return lisp.Errorf("Lisp nesting exceeds `max-lisp-eval-depth'")
}

func errStackOverflow() error { return lisp.Errorf("Bytecode stack overflow") }

// enter starts the call in the top frame. Byte-code is left for the loop to run;
// anything else has its result.
func (m *Machine) enter() (v lisp.Value, inCode bool, err error) {
	callee := m.stack[m.topFrame().args-1]
	for {
		def, err := m.Indirect(callee)
		switch {
		case err != nil:
		case def.Car() == symAutoload:
			if err = m.Autoload(def, callee, lisp.Nil); err == nil {
				continue
			}
		case def.IsNil():
			err = m.voidFunction(callee)
		default:
			return m.enterDefinition(def, callee)
		}
		return lisp.Nil, false, err
	}
}

func (m *Machine) enterDefinition(def, callee lisp.Value) (v lisp.Value, inCode bool, err error) {
	if f := def.Func(); f != nil && !f.Interpreted() {
		err = m.enterCode(f)
		return lisp.Nil, err == nil, err
	}
	switch head := m.Bare(def.Car()); {
	case def.Is(lisp.KindSubr):
		v, err = m.callSubr(def.Subr())
	case def.Is(lisp.KindFunc), head == symLambda, head == symClosure && m.Version < since.FunctionObjects:
		v, err = m.callInterpreted(def)
	default:
		err = invalidFunction(callee)
	}
	return v, false, err
}

func (m *Machine) voidFunction(symbol lisp.Value) error {
	if m.config.Undefined != nil {
		if err := m.config.Undefined(symbol); err != nil {
			return err
		}
	}
	return lisp.NewSignal(symVoidFunction, symbol)
}

// Indirect follows a chain of function symbols to its end, which is nil if void.
func (m *Machine) Indirect(f lisp.Value) (lisp.Value, error) {
	const longestChain = 10_000
	def := f
	for range longestChain {
		s := m.AsSymbol(def)
		if s == nil || def.IsNil() {
			return def, nil
		}
		def = m.Cell(s, lisp.FunctionCell)
	}
	return lisp.Nil, lisp.NewSignal(symCyclicFunction, m.Function(m.Bare(f)))
}

// Autoload loads the file of def, an autoload object, as autoload-do-load does.
func (m *Machine) Autoload(def, name, macroOnly lisp.Value) error {
	m.preparing++
	_, err := m.CallPrimitive("autoload-do-load", def, name, macroOnly)
	m.preparing--
	if err == nil {
		err = m.Poll()
	}
	return err
}

// SetFunction sets a symbol's function cell.
func (m *Machine) SetFunction(s *lisp.Symbol, def lisp.Value) error {
	if m.onRedefine != nil {
		m.onRedefine(s, m.Cell(s, lisp.FunctionCell))
	}
	m.SetCell(s, lisp.FunctionCell, def)
	if m.observed&Defined != 0 {
		return m.report(Event{Kind: Defined, Symbol: s.Value(), Value: def})
	}
	return nil
}

// OnRedefine has f, which may be nil, told of each function cell that is about to be
// set. It returns the function that was told before.
func (m *Machine) OnRedefine(f func(s *lisp.Symbol, old lisp.Value)) func(*lisp.Symbol, lisp.Value) {
	before := m.onRedefine
	m.onRedefine = f
	return before
}

// IsFunction is functionp.
func (m *Machine) IsFunction(f lisp.Value) bool {
	def, _ := m.Indirect(f)
	if subr := def.Subr(); subr != nil {
		return subr.Max != lisp.Unevalled
	}
	head := m.Bare(def.Car())
	if head == symAutoload && m.AsSymbol(f) != nil {
		return def.Nth(4).IsNil()
	}
	return def.Is(lisp.KindFunc) || head == symLambda || head == symClosure && m.Version < since.FunctionObjects
}

func (m *Machine) callSubr(subr *lisp.Subr) (lisp.Value, error) {
	f := m.topFrame()
	f.kind = PrimitiveFrame
	args, count := int(f.args), int(f.count)
	switch {
	case count < subr.Min || count > subr.Max && subr.Max >= 0:
		if subr.Max == lisp.Unevalled && m.Version >= since.SpecialFormCallsInvalid {
			return lisp.Nil, invalidFunction(subr.Value())
		}
		return lisp.Nil, wrongArgCount(subr.Value(), count)
	case subr.Max == lisp.Unevalled:
		return lisp.Nil, invalidFunction(subr.Value())
	}
	b := subr.Body.(*body)
	a := m.padded(args, count, b.slots)
	reported := m.count(Entered) || b.trapped
	if m.noteCall(nil); reported {
		if err := m.counted(Event{Kind: Entered, Trapped: b.trapped}); err != nil {
			return lisp.Nil, err
		}
	}
	return b.run(m, a)
}

// enterCode turns the top frame into one that is about to run f.
func (m *Machine) enterCode(f *lisp.Func) error {
	code, err := m.prepare(f)
	if err != nil {
		return err
	}
	top := m.topFrame()
	args, count := int(top.args), int(top.count)
	base := args + count
	if base+code.size > maxStackSize {
		return errStackOverflow()
	}
	m.reserveStack(base + code.size)
	if code.dynamic {
		_, err = m.bindParameters(f.Value(), f.Slots()[lisp.FuncArgs], m.stack[args:base], lisp.Nil)
	} else {
		err = code.passArguments(m.stack[args:base], m.stack[base:])
	}
	if err != nil {
		return err
	}
	top = m.topFrame()
	top.kind, top.code, top.fn, top.base, top.ip = CodeFrame, code, f, int32(base), 0
	m.top, top.entered = base+code.entryDepth, m.clock
	m.noteCall(code)
	return nil
}

// prepare returns f's Code, with its traps in place.
func (m *Machine) prepare(f *lisp.Func) (*Code, error) {
	if code, ok := f.Program.(*Code); ok && code.epoch == m.trapEpoch {
		return code, nil
	}
	if f.Program == nil && f.Slots()[lisp.FuncCode].IsCons() {
		if _, err := m.CallPrimitive("fetch-bytecode", f.Value()); err != nil {
			return nil, err
		}
	}
	code, err := m.codeOf(f)
	if err != nil {
		if invalid, ok := errors.AsType[*InvalidCodeError](err); ok {
			invalid.Function = m.stack[m.topFrame().args-1].Name()
		}
		return nil, err
	}
	if code.epoch != m.trapEpoch {
		m.placeTraps(f, code)
	}
	return code, nil
}

func (c *Code) passArguments(args, slots []lisp.Value) error {
	if len(args) < c.required || len(args) > c.fixed && !c.rest {
		return wrongArgCount(lisp.Cons(lisp.Int(c.required), lisp.Int(c.fixed)), len(args))
	}
	given := copy(slots[:c.fixed], args)
	clear(slots[given:c.fixed])
	if c.rest {
		slots[c.fixed] = lisp.List(args[given:]...)
	}
	return nil
}

// leave removes the top frame, which has ended with v or err.
func (m *Machine) leave(v lisp.Value, err error) (lisp.Value, error) {
	index := len(m.frames) - 1
	if err == nil && index >= m.leaveDepth && len(m.bindings) == int(m.frames[index].bindings) && m.probe == nil {
		m.frames = m.frames[:index]
		return v, nil
	}
	if err = m.raise(err); len(m.bindings) > int(m.frames[index].bindings) {
		v, err = m.Unwind(int(m.frames[index].bindings), v, err)
	}
	m.dropHandlers(int(m.frames[index].handlers))
	v, err = arrive(index, v, err)
	if index < m.leaveDepth && !isAbort(err) {
		if stop := m.report(Event{Kind: Leaving, Value: v, Unwinding: err != nil}); stop != nil {
			v, err = arrive(index, lisp.Nil, stop)
		}
	}
	m.noteLeaving(v, err != nil)
	m.frames = m.frames[:index]
	return v, err
}

// arrive ends a forced return if it is meant for the frame at an index.
func arrive(index int, v lisp.Value, err error) (lisp.Value, error) {
	if e, ok := err.(*exit); ok && e.handler < 0 && e.frame == index { //nolint:errorlint // exits are never wrapped
		return e.value, nil
	}
	return v, err
}
