package rehearsal

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// description is a value as text, less what always differs between source and compiled
// code. A list or a table has an item for each element, as their order may depend on
// what else was loaded.
type description struct {
	items   []string
	preview string
	isAtom  bool
}

const (
	previewSize = 60
	// longestItem and mostItems bound the description of a value that is huge or circular.
	longestItem = 2000
	mostItems   = 2000
	deepestItem = 12
)

// lacks reports whether other has something that d has not.
func (d description) lacks(other description) bool { return d.missing(other) != "" }

func (d description) missing(other description) string {
	has := make(map[string]bool, len(d.items))
	for _, item := range d.items {
		has[item] = true
	}
	if i := slices.IndexFunc(other.items, func(item string) bool { return !has[item] }); i >= 0 {
		return other.items[i]
	}
	return ""
}

// contrast shows two values so that their difference can be seen.
func contrast(source, compiled description) (a, b string) {
	const cut = "…"
	item := []rune(compiled.missing(source))
	if source.isAtom || compiled.isAtom || len(item) == 0 || !strings.Contains(source.preview+compiled.preview, cut) {
		return source.preview, compiled.preview
	} else if len(item) > previewSize {
		item = append(item[:previewSize], []rune(cut)...)
	}
	return "a value that holds " + string(item), "one without that"
}

// describer describes the values of a machine that has loaded a source, or its compiled file.
type describer struct {
	m      *vm.Machine
	source string
}

func (d describer) valueOf(state State) lisp.Value {
	symbol := d.m.Intern(state.Name)
	switch state.Kind {
	case Variable:
		return d.m.ValueIn(d.m.Symbol(symbol), nil)
	case Property:
		return d.m.Get(symbol, d.m.Intern(state.Property))
	}
	if definition := d.m.Function(symbol); definition.IsTrue() {
		return definition
	}
	return lisp.Unbound
}

func (d describer) describe(v lisp.Value) (described description) {
	if v.IsMissing() {
		return description{[]string{"void "}, "void", true}
	}
	described.preview = d.m.Preview(v, previewSize)
	add := func(parts ...lisp.Value) bool {
		var text strings.Builder
		for i, part := range parts {
			if i > 0 {
				text.WriteString(" → ")
			}
			d.write(&text, part, 0)
		}
		described.items = append(described.items, text.String())
		return len(described.items) < mostItems
	}
	switch {
	case v.IsList() && !isCode(v):
		for v.IsCons() && add(v.Car()) {
			v = v.Cdr()
		}
		if !v.IsList() {
			add(v)
		}
	case v.Is(lisp.KindHashTable):
		v.HashTable().All(func(key, value lisp.Value) bool { return add(key, value) })
	default:
		described.isAtom = add(v)
	}
	return described
}

func isCode(v lisp.Value) bool {
	head := v.Car().Name()
	return v.Is(lisp.KindFunc) || head == "lambda" || head == "closure" || head == "byte-code" || head == "macro" && isCode(v.Cdr()) ||
		(head == "function" || head == "quote") && v.Cdr().IsCons() && (v.Nth(1).Is(lisp.KindFunc) || v.Nth(1).Car().Name() == "lambda")
}

func (d describer) write(text *strings.Builder, v lisp.Value, depth int) {
	all := func(open, closing string, parts ...lisp.Value) {
		text.WriteString(open)
		for i, part := range parts {
			if text.Len() > longestItem {
				return
			} else if i > 0 {
				text.WriteByte(' ')
			}
			d.write(text, part, depth+1)
		}
		text.WriteString(closing)
	}
	switch {
	case depth > deepestItem || text.Len() > longestItem:
	case isCode(v):
		text.WriteString("#<function>")
	case v.IsCons():
		var items []lisp.Value
		for ; v.IsCons() && len(items) < longestItem && (items == nil || !isCode(v)); v = v.Cdr() {
			items = append(items, v.Car())
		}
		if all("(", "", items...); v.IsTrue() {
			all(" . ", "", v)
		}
		text.WriteByte(')')
	case v.IsSymbol() && v.IsTrue() && !d.m.Symbol(v).Has(lisp.Interned):
		text.WriteString("#:")
	case v.IsString():
		// The file may well know its own name.
		fmt.Fprintf(text, "%q", strings.NewReplacer(path.Base(compiledName(d.source)), "", path.Base(d.source), "").Replace(v.Str().String()))
	case v.Is(lisp.KindVector):
		all("[", "]", v.Slots()...)
	case v.Is(lisp.KindRecord) && depth < deepestItem/2 && v.Slots()[0].IsSymbol():
		all("#s(", ")", v.Slots()...)
	case v.Is(lisp.KindRecord): // one that leads to its class, and so to all others
		all("#s(", ")", lisp.Int(len(v.Slots())))
	case v.Is(lisp.KindHashTable):
		fmt.Fprintf(text, "#<table of %d>", v.HashTable().Count())
	case v.Is(lisp.KindCharTable):
		v.CharTable().Ranges(func(r lisp.CharRange) bool {
			all(fmt.Sprint("#^[", r.From, "-", r.To, " "), "]", r.Value)
			return text.Len() <= longestItem
		})
	default:
		text.WriteString(d.m.Preview(v, longestItem))
	}
}
