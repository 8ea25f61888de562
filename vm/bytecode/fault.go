package bytecode

import "fmt"

// FaultKind classifies what is wrong with a piece of code.
type FaultKind uint8

// The kinds of fault.
const (
	// InvalidOpcode is the one kind that leaves the code safe to run: Emacs
	// signals an error if it gets to that byte, and not before.
	InvalidOpcode FaultKind = iota
	Truncated               // the last instruction lacks its operand
	BadOperand              // a constant is missing or of the wrong type
	BadTarget               // a jump leads to no instruction
	BadDepth                // the stack underflows, overflows or differs between paths
	Unbalanced              // bindings or handlers are not undone as they were made
	NoReturn                // control runs off the end
)

// Fault is a defect of the instruction at PC.
type Fault struct {
	Kind    FaultKind
	PC      int
	Message string
}

// Error returns the pc and the message.
func (f *Fault) Error() string { return fmt.Sprintf("pc %d: %s", f.PC, f.Message) }

func faultf(kind FaultKind, pc int, format string, args ...any) *Fault {
	return &Fault{Kind: kind, PC: pc, Message: fmt.Sprintf(format, args...)}
}
