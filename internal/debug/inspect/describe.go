package inspect

import (
	"fmt"
	"strings"

	"elcdbg/internal/base/phrase"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/text"
)

// How many bytes of a value are shown.
const (
	BriefPreview = 40
	ShortPreview = 160
	LongPreview  = 1000
)

func (p *Program) Preview(v lisp.Value) string { return p.PreviewUpTo(v, ShortPreview) }

func (p *Program) PreviewUpTo(v lisp.Value, limit int) string {
	if v == lisp.Unbound {
		return Void
	}
	if f := v.Func(); f != nil && !f.Interpreted() {
		if entry := p.Function(f); entry != nil {
			return "#<" + p.NameOf(entry) + ">"
		}
	}
	text := p.M.Preview(v, limit)
	if table := v.HashTable(); table != nil && strings.HasSuffix(text, "…") {
		// Its settings would take up all the room.
		text = fmt.Sprintf("#<table of %d", table.Count())
		for key, value := range table.All {
			if len(text) >= limit {
				return text + " …>"
			}
			text += " (" + p.M.Preview(key, limit/2) + " " + p.M.Preview(value, limit-len(text)) + ")"
		}
		text += ">"
	}
	return text
}

// DescribeArgs gives the arguments as they were passed.
func (p *Program) DescribeArgs(f vm.Frame) string {
	var names, words []string
	if f.Kind == vm.CodeFrame {
		names = p.layoutOf(f).parameters
	}
	for i, v := range f.Args {
		const most = 12
		word := p.PreviewUpTo(v, BriefPreview)
		if i == most {
			return strings.Join(append(words, "…"), " ")
		} else if i < len(names) {
			word = names[i] + "=" + word
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Place spells where a frame is, as a breakpoint would.
func (p *Program) Place(f vm.Frame) string {
	if f.Kind != vm.CodeFrame {
		return p.FrameName(f)
	}
	return fmt.Sprintf("%s+%d", p.FrameName(f), PCOf(f))
}

// Void stands for the value of a variable that has none.
const Void = "#<void>"

func BufferName(b *text.Buffer) string {
	if b == nil || !b.Live() {
		return "(killed)"
	}
	return b.Name().Str().String()
}

// WhichValue says which of a variable's values is in force.
func (p *Program) WhichValue(symbol *lisp.Symbol) string {
	for _, b := range p.Bindings() {
		if b.Symbol == symbol.Base() && (b.Kind != vm.LocalBinding || b.Buffer == p.M.Buffer()) {
			by := p.CallName(b.Frame)
			return symbol.Name() + " as bound" + phrase.Unless(by == "", " by "+by)
		}
	}
	if buffer := p.M.Buffer(); buffer != nil && buffer.Locals.Find(symbol.Base()) != nil {
		return "the value of " + symbol.Name() + " in buffer " + BufferName(buffer)
	}
	return "the global value of " + symbol.Name()
}

var symClass = lisp.Known("cl--class")

// SlotNames returns the type of a record and, if its class is known, the name of
// each slot. cl-defstruct and EIEIO both keep a vector of slot descriptors, each a
// record with the name first, in the class.
func (p *Program) SlotNames(record lisp.Value) (typeName string, names []string) {
	if !record.Is(lisp.KindRecord) || len(record.Slots()) == 0 {
		return "", nil
	}
	tag := record.Slots()[0]
	class := p.M.Get(tag, symClass)
	if tag.Is(lisp.KindRecord) && len(tag.Slots()) > 1 {
		class, tag = tag, tag.Slots()[1]
	}
	for _, field := range class.Slots() {
		descriptors := field.Slots()
		if !field.Is(lisp.KindVector) || len(descriptors) == 0 || len(descriptors[0].Slots()) < 2 {
			continue
		}
		names = []string{"type"}
		for _, descriptor := range descriptors {
			if fields := descriptor.Slots(); len(fields) > 1 {
				names = append(names, fields[1].Name())
			}
		}
		break
	}
	return p.PreviewUpTo(tag, BriefPreview), names[:min(len(names), len(record.Slots()))]
}
