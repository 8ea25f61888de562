package eln

import (
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"elcdbg/vm/lisp"
)

// Function is a function in machine code.
type Function struct {
	// Name is its Lisp name, or "" for a lambda. Where the file does not tell
	// several names apart, they are joined by " or ".
	Name string
	// Symbol is its name in the ELF file, as a profiler or a core dump has it.
	Symbol string
	// Size is the bytes of its machine code.
	Size uint64
	// Doc is its doc string, with the usage line.
	Doc string
	// Command says that it has an interactive spec.
	Command bool
}

// functions reads the pool that defines them, in which each symbol's name is
// followed by (DOC-INDEX INTERACTIVE ...). The Lisp name comes just before,
// unless it has been pooled already.
func functions(o *object, p pools) ([]Function, error) {
	var all []Function
	pool, docs, names := p.loading.Slots(), p.docs.Slots(), newNames(p)
	room := 16 * len(o.data)
	for i := 0; i+1 < len(pool); i++ {
		if !pool[i].IsString() || !pool[i+1].Car().IsNatural() {
			continue
		}
		f := Function{Symbol: pool[i].Str().String(), Command: pool[i+1].Nth(1).IsTrue()}
		if doc := pool[i+1].Car().Int(); doc < len(docs) && docs[doc].IsString() {
			f.Doc = docs[doc].Str().String()
		}
		if room -= len(f.Symbol) + len(f.Doc); room < 0 {
			return nil, errors.New("its functions have far more text than the file has")
		}
		symbol, ok := o.symbols[f.Symbol]
		if !ok || elf.ST_TYPE(symbol.Info) != elf.STT_FUNC {
			return nil, fmt.Errorf("it lacks the code of %.80q", f.Symbol)
		}
		f.Size, f.Name = symbol.Size, names.of(f.Symbol, pool[max(i-1, 0)])
		all = append(all, f)
	}
	return all, nil
}

// names holds the Lisp symbols in the pools, by the start of the ELF symbol that
// each would get.
type names struct{ pooled, defined map[string][]string }

func newNames(p pools) names {
	n := names{map[string][]string{}, map[string][]string{}}
	seen := map[lisp.Value]bool{}
	for _, v := range slices.Concat(p.constants.Slots(), p.forms.Slots()) {
		if v.IsSymbol() && !seen[v] {
			seen[v] = true
			key := mangle(v.Name())
			n.pooled[key] = append(n.pooled[key], v.Name())
		}
	}
	return n
}

// mangle gives the first two hex digits of each character, so above U+00FF
// several names can come out alike.
func mangle(name string) string {
	key := []byte("F")
	for _, c := range name {
		for c > 0xFF {
			c >>= 4
		}
		key = fmt.Appendf(key, "%02x", c)
	}
	return string(key)
}

var lambdaKeys = []string{mangle("anonymous-lambda"), mangle("--anonymous-lambda")}

// of returns the Lisp name of an ELF symbol, given what is before it in the pool.
func (n names) of(symbol string, before lisp.Value) string {
	const mostAlternatives = 4
	key, _, _ := strings.Cut(symbol, "_")
	candidates := n.pooled[key]
	switch {
	case slices.Contains(lambdaKeys, key):
		return ""
	case before.IsSymbol() && len(before.Name()) < 2*len(key) && mangle(before.Name()) == key:
		n.defined[key] = append(n.defined[key], before.Name())
		return before.Name()
	case candidates == nil:
		candidates = n.defined[key] // It is defined a second time.
	}
	if len(candidates) == 0 || len(candidates) > mostAlternatives {
		return symbol
	}
	return strings.Join(candidates, " or ")
}
