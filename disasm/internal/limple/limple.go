// Package limple rewrites verified byte-code as LIMPLE, the form in which
// Emacs's native compiler first sees a function: basic blocks of instructions on
// numbered slots. What it writes was learnt from that compiler's log, to which
// the tests hold it.
package limple

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// Block is a basic block, under the name that Emacs gives it.
type Block struct {
	Name         string
	Instructions []Instruction
}

// Instruction is one step of LIMPLE.
type Instruction struct {
	// PC is that of the byte-code that it comes from, or -1 in the entry blocks.
	PC int
	// Text is as in Emacs's log, but with slot N spelt $N and a constant as itself.
	Text string
	// Targets names the blocks that it leads to.
	Targets []string
}

// Function is byte-code that has passed the verifier.
type Function struct {
	Version      int // of the Emacs whose native compiler is meant
	Instructions []bytecode.Instruction
	Depths       []int  // before each instruction
	IsTarget     []bool // whether anything jumps to each
	Constants    []lisp.Value
	// The arguments that fill slots: none if they are bound dynamically.
	Required, Positional int
	Rest                 bool
	// Spell prints a constant.
	Spell func(lisp.Value) string
}

// maxText bounds the result. A few bytes of code can name thousands of slots or
// cases, over and over.
const maxText = 64 << 20

// withoutRelativeJumps is an Emacs that has dropped them. No native compiler had them.
const withoutRelativeJumps = 30

// block is a Block that is being written.
type block struct {
	Block
	first int // the index of the instruction that it stands at
}

type translator struct {
	*Function
	blocks  []*block
	at      map[int]*block // those that start with an instruction, by its index
	pending []*block       // those of them that are still empty
	named   int            // blocks numbered so far
	size    int            // of the text so far

	current *block
	index   int // of the instruction being rewritten
}

// Translate returns the blocks that can be reached, in the order of the byte-code.
func Translate(f *Function) ([]Block, error) {
	for _, in := range f.Instructions {
		if in.Op.Obsolete() || !in.ValidIn(withoutRelativeJumps) {
			return nil, fmt.Errorf("pc %d: the native compiler does not know opcode %d (%s)", in.PC, in.Raw, in.Op)
		}
	}
	t := &translator{Function: f, at: map[int]*block{}, index: -1}
	t.entry()
	// Taking the newest first gives each block the number that Emacs gives it.
	for len(t.pending) > 0 {
		b := t.pending[len(t.pending)-1]
		t.pending = t.pending[:len(t.pending)-1]
		if err := t.fill(b); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(t.blocks, func(a, b *block) int { return cmp.Compare(a.first, b.first) })
	blocks := make([]Block, len(t.blocks))
	for i, b := range t.blocks {
		blocks[i] = b.Block
	}
	return blocks, nil
}

// fill rewrites instructions into b until one leaves it or the next is a target.
func (t *translator) fill(b *block) error {
	t.current = b
	for t.index = b.first; ; t.index++ {
		in := t.Instructions[t.index]
		if t.size > maxText {
			return fmt.Errorf("it would be larger than the limit of %d MB", maxText>>20)
		}
		if t.leave(in) {
			return nil
		}
		t.compute(in)
		if t.IsTarget[t.index+1] {
			t.branch("jump", t.next())
			return nil
		}
	}
}

// add makes a block that stands at the instruction being rewritten.
func (t *translator) add(name string) *block {
	b := &block{Block{Name: name}, t.index}
	t.blocks = append(t.blocks, b)
	return b
}

func (t *translator) numbered(suffix string) *block {
	t.named++
	return t.add("bb_" + strconv.Itoa(t.named-1) + suffix)
}

// blockAt returns the block that starts with the instruction of that index.
func (t *translator) blockAt(index int) *block {
	if t.at[index] == nil {
		b := t.numbered("")
		b.first, t.at[index] = index, b
		t.pending = append(t.pending, b)
	}
	return t.at[index]
}

func (t *translator) next() *block { return t.blockAt(t.index + 1) }

func (t *translator) indexOf(pc int) int {
	index, _ := bytecode.IndexOf(t.Instructions, pc)
	return index
}

func (t *translator) emit(words ...string) { t.branch(strings.Join(words, " ")) }

// branch adds an instruction that ends in the names of the blocks it leads to.
func (t *translator) branch(head string, targets ...*block) {
	in := Instruction{PC: -1}
	if t.index >= 0 {
		in.PC = int(t.Instructions[t.index].PC)
	}
	for _, target := range targets {
		in.Targets = append(in.Targets, target.Name)
	}
	in.Text = form(append([]string{head}, in.Targets...)...)
	t.size += len(in.Text)
	t.current.Instructions = append(t.current.Instructions, in)
}

// within runs write with b as the current block.
func (t *translator) within(b *block, write func()) {
	outer := t.current
	t.current = b
	write()
	t.current = outer
}

func form(words ...string) string { return "(" + strings.Join(words, " ") + ")" }

func slot(n int) string { return "$" + strconv.Itoa(n) }

// down names the slot n below the top of the stack.
func (t *translator) down(n int) string { return slot(t.Depths[t.index] - 1 - n) }

// immediate spells a constant as an operand, quoted unless it stands for itself.
func (t *translator) immediate(v lisp.Value) string {
	text := t.Spell(v)
	if v.IsCons() || v.IsSymbol() && v != lisp.Nil && v != lisp.T && !strings.HasPrefix(text, ":") {
		return "'" + text
	}
	return text
}
