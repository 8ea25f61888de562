package session

import (
	"slices"

	"elcdbg/internal/debug/history"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Routine is a function as a trace or a profile sees it. All closures of one lambda share one.
type Routine struct {
	Name         string
	Instructions []bytecode.Instruction // nil if it has no byte-code
	Own          bool                   // it is in the file being debugged
}

// Context is a chain of calls. Equal chains are one Context.
type Context struct {
	*Routine
	Caller *Context // nil for the outermost
	Depth  int      // 0 for the outermost
	Tally  history.Tally

	callees map[*Routine]*Context
	// The last call from here, which is likely to be the next as well.
	lastCode   *vm.Code
	lastCallee *Context
}

// contexts finds those of the frames of one machine.
type contexts struct {
	p        *inspect.Program
	byCode   map[*lisp.String]*Routine
	byName   map[string]*Routine
	byCallee map[lisp.Value]*Routine
	root     Context
	frames   []known    // by index in the machine; only those of compiled frames are set
	counted  []*Context // that have a tally, oldest first
}

type known struct {
	context *Context
	code    *vm.Code
	entered int64
}

func newContexts(p *inspect.Program) *contexts {
	return &contexts{
		p: p, root: Context{Depth: -1},
		byCode: map[*lisp.String]*Routine{}, byName: map[string]*Routine{}, byCallee: map[lisp.Value]*Routine{},
	}
}

// at returns the context of the compiled frame at an index.
func (c *contexts) at(index int) *Context {
	f := c.p.M.Frame(index)
	if index >= len(c.frames) {
		c.frames = slices.Grow(c.frames, index+1-len(c.frames))[:index+1]
	}
	if k := c.frames[index]; k.code != f.Code || k.entered != f.Entered {
		caller, below := &c.root, c.p.InnermostCode(index)
		if below >= 0 {
			caller = c.at(below)
		}
		c.frames[index] = known{c.from(caller, below, index), f.Code, f.Entered}
	}
	return c.frames[index].context
}

// from returns the context of the frame at an index, given that of one below it.
func (c *contexts) from(context *Context, below, index int) *Context {
	for i := below + 1; i <= index; i++ {
		if f := c.p.M.Frame(i); f.Kind != vm.FormFrame {
			context = context.callee(c.routineOf(f))
		}
	}
	return context
}

// tallyOf serves a history.Counter.
func (c *contexts) tallyOf(code *vm.Code, frame int, caller *history.Tally, below int) *history.Tally {
	outer := &c.root
	if caller != nil {
		outer = caller.Owner.(*Context)
	}
	if below == frame-1 && outer.lastCode == code {
		return &outer.lastCallee.Tally
	}
	context := c.from(outer, below, frame)
	if below == frame-1 {
		outer.lastCode, outer.lastCallee = code, context
	}
	if context.Tally.Owner == nil {
		context.Tally.Owner, c.counted = context, append(c.counted, context)
	}
	return &context.Tally
}

func (c *Context) callee(routine *Routine) *Context {
	next := c.callees[routine]
	if next == nil {
		next = &Context{Routine: routine, Depth: c.Depth + 1}
		if c.Routine != nil {
			next.Caller = c
		}
		if c.callees == nil {
			c.callees = map[*Routine]*Context{}
		}
		c.callees[routine] = next
	}
	return next
}

func (c *contexts) routineOf(f vm.Frame) *Routine {
	if f.Kind != vm.CodeFrame {
		routine := c.byCallee[f.Callee]
		if routine == nil {
			name := c.p.FrameName(f)
			if routine = c.byName[name]; routine == nil {
				routine = &Routine{Name: name}
			}
			if c.byName[name] = routine; f.Callee.IsSymbol() {
				c.byCallee[f.Callee] = routine
			}
		}
		return routine
	}
	routine := c.byCode[f.Code.Text()]
	if routine == nil {
		routine = &Routine{c.p.FrameName(f), f.Code.Instructions(), c.p.IsOwn(f.Func)}
		if entry := c.p.Function(f.Func); entry != nil {
			routine.Name = entry.Name
		}
		c.byCode[f.Code.Text()] = routine
	}
	return routine
}
