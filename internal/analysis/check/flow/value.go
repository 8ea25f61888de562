// Package flow follows values through a code object without running it. It tells
// what each call is given, and which tests the code passed to get there.
package flow

import "elcdbg/vm/lisp"

// Kind says where a Value came from.
type Kind uint8

// The kinds of Value.
const (
	Unknown  Kind = iota
	Literal       // a constant
	Argument      // the argument at Index
	Variable      // the dynamic variable Name; Args holds what this code stored in it, if anything
	Result        // of calling Name, which may be "", on Args
	Either        // one of Args, by the path taken
)

// Value is what is known of a stack slot.
type Value struct {
	Kind    Kind
	Literal lisp.Value
	Name    string
	// Symbolic is the symbol of a Variable, which may be an uninterned one.
	Symbolic lisp.Value
	Args     []*Value
	Index    int
	PC       int // of the instruction that pushed it
}

var unknown = new(Value)

// Arg returns an operand, which is Unknown if there is none at i.
func (v *Value) Arg(i int) *Value {
	if i < 0 || i >= len(v.Args) {
		return unknown
	}
	return v.Args[i]
}

// Symbol returns the name of the symbol that v is for certain, or "". Nil and t
// do not count.
func (v *Value) Symbol() string {
	if v.Kind != Literal || v.Literal.IsNil() || v.Literal == lisp.T {
		return ""
	}
	return v.Literal.Name()
}

// Calls reports whether v is the result of the named function.
func (v *Value) Calls(name string) bool { return v.Kind == Result && v.Name == name }

// Choices yields each value that v may be, through merged paths and variables.
func (v *Value) Choices(yield func(*Value) bool) {
	// Merges share their parts, so a full walk could take exponential time.
	patience := 128
	v.choices(yield, &patience)
}

func (v *Value) choices(yield func(*Value) bool, patience *int) bool {
	if *patience--; *patience < 0 || v.Kind != Either && !yield(v) {
		return false
	}
	if v.Kind == Either || v.Kind == Variable {
		for _, choice := range v.Args {
			if !choice.choices(yield, patience) {
				return false
			}
		}
	}
	return true
}

func either(a, b *Value) *Value {
	if a == b || a.Kind == Literal && b.Kind == Literal && a.Literal == b.Literal {
		return a
	}
	return &Value{Kind: Either, Args: []*Value{a, b}}
}

// Action is what a Step does.
type Action uint8

// The actions.
const (
	Call   Action = iota // Value is the Result
	Read                 // Value is the Variable
	Write                // likewise, with what is stored as its operand
	Store                // likewise, for the value of a new binding
	Bind                 // Value is a Variable that is bound somewhere, even in dead code
	Define               // likewise, for an uncompiled defvar or defconst
	Push                 // Value is a Literal
	Return               // Value is what is returned
	Switch               // Value is the Literal that is the table
)

// Step is one thing that the code may do.
type Step struct {
	Action Action
	Value  *Value
	PC     int
	// From is the pc at which a call's function was pushed: its arguments are
	// computed between there and PC.
	From int
	// Callee is what a call instruction calls. It is nil for an opcode.
	Callee *Value
	// Guards are the tests that every path to here has passed, innermost first.
	Guards *Guard
}
