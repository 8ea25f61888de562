package view

import (
	"fmt"

	"elcdbg/breakpoints"
	"elcdbg/internal/debug/inspect"
	"elcdbg/internal/source/srcmap"
)

// Snapshot is all that a front end shows of one position in a run. It is
// plain data, safe to keep and to read while the run goes on. Lisp values are
// printed and cut short; Session.Whole and Session.Tree give the rest. Text
// from the program is not escaped for a terminal.
type Snapshot struct {
	File  string // base name of the file being debugged
	Emacs string // version of the Emacs imitated, or "" with none
	Expr  string // what is being evaluated, or ""

	// Mapping is set once source maps are in use.
	Mapping bool

	// Run changes whenever the moments that were listed before may mean something else.
	Run int
	// Blaming is set where blame has led, and can go further back.
	Blaming bool

	Stop     Stop
	Progress Progress

	// Explanation says what the next instruction will do, with the real values.
	Explanation string

	Frames   []Frame // innermost first
	Selected int     // the index in Frames of the frame that Code and Stack show

	Code     *Code     // nil when the selected frame runs no byte-code
	Stack    []Slot    // bottom first; the arguments of a frame with no byte-code
	Locals   []Local   // outermost first; only the arguments without a source map
	Bindings []Binding // innermost first
	Handlers []Handler // innermost first

	// Findings are the errors and warnings of "check" about the whole file, such as
	// that it is stale. Those about an instruction are in its Line.
	Findings []Finding

	// Stages has, by function, the lines that the stages command has given.
	Stages map[string][]string

	Displays    []Display
	Breakpoints []Breakpoint
	Output      string  // the end of what the program has printed up to here
	Buffer      *Buffer // nil while the code has not worked on text
}

// Reason is why a run is paused.
type Reason string

// The reasons, spelt as the state command prints them.
const (
	Ready       Reason = "ready" // the file is loaded and nothing is called yet
	Stepped     Reason = "step"
	AtBreak     Reason = "breakpoint"
	AtWatch     Reason = "watch"
	Failed      Reason = "error"
	Unsupported Reason = "unsupported"
	Interrupted Reason = "interrupted"
	AtLimit     Reason = "limit"
	Finished    Reason = "finished"
)

// Stop describes a pause.
type Stop struct {
	Reason Reason
	// Summary is one line for the user, such as "breakpoint 1 (op:mult)".
	Summary string
	// Notes say more: the value that a frame returned, or what to do next.
	Notes []string
	// Breaks are the numbers of the breakpoints that were hit.
	Breaks []int
	// Loading is set while the file's own top-level forms run.
	Loading bool
	// Within is the filter, sentinel, timer or thread that runs, or "".
	Within string
	// Form is the one that a motion by forms has stopped before or after, or zero.
	Form Span
}

// Progress is a place in a run, in instructions.
type Progress struct {
	Clock     int64
	Furthest  int64 // the highest clock seen in this run
	Ended     bool  // Furthest is the end of the run
	Replaying bool  // while running: the way to Target is being retraced
	Target    int64
}

// FrameKind says what runs in a frame.
type FrameKind int

// The kinds of frame.
const (
	Compiled FrameKind = iota
	Primitive
	Interpreted
)

// Frame is a function call in progress.
type Frame struct {
	Name string
	Kind FrameKind
	PC   int    // for Compiled
	Line string // as "foo.el:12", if its file has been mapped
	Args string // as "x=5 y=nil", or just the values where names are unknown
}

// Code is the listing of one code object.
type Code struct {
	Name      string // accepted by breakpoints, as NAME and NAME+PC
	Signature string // such as "(x &optional y)"
	Doc       string
	Lines     []Line
	Current   int // index in Lines of the frame's instruction, or -1
	Constants []Constant
	Jumps     []Jump
	Limple    *Limple // nil unless it is switched on
	Source    *Source // nil unless source maps are in use
	Counted   bool    // Line.Count is valid
	Foreign   bool    // it is not in the file being debugged
}

// Line is one instruction.
type Line struct {
	PC         int
	Label      string // set if something jumps here
	Op         string
	Operand    string
	Variable   string // whose slot it reads or sets, if that is known
	Targets    []int  // the pcs that it may jump to
	Constant   int    // index in Code.Constants of the one it uses, or -1
	Breakpoint Mark
	Form       Span  // what it was compiled from; zero with no source
	Count      int64 // how often it has run so far
	Findings   []Finding
}

// Finding is a fault that shows without running the code.
type Finding struct {
	Severity string // "error" or "warning"
	Rule     string // such as "macro-as-function"
	Message  string // the cause and the cure, in a sentence or two
}

// Mark says whether a breakpoint covers an instruction.
type Mark int

// The marks, weakest first.
const (
	Unmarked Mark = iota
	MarkDisabled
	MarkEnabled
)

// Constant is an element of a constants vector.
type Constant struct {
	Value    string
	InUse    bool   // by the current instruction
	Captured bool   // a variable that the closure captured
	Name     string // of that variable, given a source map
	Function string // if it is a code object, its name for Session.Listing
}

// Jump is one way to reach a label.
type Jump struct {
	Label string
	To    int    // pc
	From  int    // pc
	Via   string // the mnemonic at From
	Key   string // for a switch, the key that leads here
	Taken int64
	Next  bool // the current instruction is about to take it
}

// Slot is an element of a frame's value stack.
type Slot struct {
	Value   string
	Name    string // of the argument or local variable
	Boxed   bool   // the slot holds a cons that closures share, and Value is its car
	Role    string // set on the operands of the next instruction
	Changed bool   // by the last motion
}

// BindingKind says what an entry of the binding stack will undo.
type BindingKind int

// The kinds of binding.
const (
	Variable BindingKind = iota
	Cleanup              // unwind-protect, save-excursion and their kin
)

// Binding is a dynamic binding or a pending cleanup.
type Binding struct {
	Kind    BindingKind
	Name    string // the variable, or the form such as "unwind-protect"
	Value   string // the variable's value, or what the cleanup will do
	Shadows string // the value that comes back; Void if there is none
	Buffer  string // set if the binding is local to a buffer
	Frame   string // the function that made it
	Own     bool   // the selected frame made it
	Changed bool
}

// Void stands for the value of a variable that has none.
const Void = inspect.Void

// Handler is an active catch or condition-case clause.
type Handler struct {
	Kind   string // "catch", "condition-case" or "handler-bind"
	Tag    string // the tag, or the conditions
	Frame  string // the function that it belongs to
	Target int    // the pc at which it lands, or -1 outside byte-code
}

// Display is an expression that is shown at each stop.
type Display struct {
	ID      int
	Expr    string
	Value   string // or the error's message, if Failed
	Failed  bool
	Changed bool
}

// Breakpoint is an entry in the list of breakpoints.
type Breakpoint struct {
	breakpoints.Breakpoint
	ID      int
	Hits    int
	Warning string // why it cannot fire, as things stand
}

// Area is a place that holds values.
type Area int

// The areas. Ref.Index counts as the Snapshot's slices do.
const (
	InStack    Area = iota // Snapshot.Stack
	InConstant             // Snapshot.Code.Constants, or those of Ref.Text
	InBinding              // Snapshot.Bindings
	InExpr                 // the value of Ref.Text in the selected frame
	InResult               // the value or the error at which the run has halted
	InLocal                // Snapshot.Locals
)

// Ref names a value at the present position.
type Ref struct {
	Area  Area
	Index int
	Text  string
	Path  string // of a Node: Session.Whole prints only that part
}

// Node is one row of a value tree.
type Node struct {
	Path     string // identifies the row among those that are unfolded
	Depth    int
	Label    string // an index, a key or a slot's name
	Value    string
	Type     string // such as "list of 3"
	Foldable bool
	Open     bool
	More     bool // it stands for further elements, which follow it when it is open
	Same     int  // rows that share a number above 0 hold objects that are eq
}

// Source is the text that some code was compiled from.
type Source struct {
	// File is the base name of the source, as a breakpoint takes it. It may be "".
	File string
	// Path is the name by which the source was read.
	Path string
	// Problem says why there are no Lines, such as that the code is stale.
	Problem string
	// Lines is the whole file, with its tabs. It is shared and must not be changed.
	Lines []string
	// Breakpoints has the marks by line number, from 1.
	Breakpoints map[int]Mark
}

// Span is the place of a form in Source.Lines.
type Span = srcmap.Span

// Local is a lexical variable of the selected frame.
type Local struct {
	Name  string
	Value string // or Unavailable
	Place string // such as "$2", "$2, boxed", "captured" or "constant"
}

// Unavailable stands for the value of a variable that the code does not keep.
const Unavailable = "#<not kept>"

// PlacedFinding is a Finding with where it is.
type PlacedFinding struct {
	Finding
	Place    string // NAME+PC, NAME, or "" for the whole file
	Function string
	PC       int // negative if it is about no one instruction
}

// String gives the severity, the message and the rule.
func (f Finding) String() string { return fmt.Sprintf("%s: %s [%s]", f.Severity, f.Message, f.Rule) }
