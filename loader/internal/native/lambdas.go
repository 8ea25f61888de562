package native

import (
	"regexp"
	"slices"
	"strconv"

	"elcdbg/loader/internal/elc"
	"elcdbg/loader/internal/eln"
	"elcdbg/loader/internal/image"
	"elcdbg/vm/lisp"
)

// The native compiler numbers lambdas as the byte compiler finishes them, counting
// some that end up in no file. So the numbers give only an order. The two rows of
// lambdas are aligned by what both sides tell of each, and a lambda gets its
// byte-code only if every best alignment agrees.

var lambdaName = regexp.MustCompile(`^F[0-9a-f]+_.*anonymous_lambda_(\d{1,4})$`)

// lambdaNumber returns -1 for the name of any other function.
func lambdaNumber(name string) int {
	parts := lambdaName.FindStringSubmatch(name)
	if parts == nil {
		return -1
	}
	n, _ := strconv.Atoi(parts[1])
	return n
}

// trait is what is known of a lambda. Of a number that was skipped, nothing is.
type trait struct {
	known   bool
	doc     string // with the names of its arguments
	command bool
}

// nativeRow returns the traits of a unit's lambdas, by number.
func nativeRow(unit string, wanted []*image.Native) (row []trait) {
	note := func(n int, t trait) {
		if n >= 0 {
			row = append(row, make([]trait, max(0, n+1-len(row)))...)
			row[n] = t
		}
	}
	if data, err := elc.ReadFile(existing(unit)); err == nil {
		if file, err := eln.Parse(unit, data); err == nil {
			for _, f := range file.Compiled {
				note(lambdaNumber(f.Symbol), trait{true, f.Doc, f.Command})
			}
		}
	}
	for _, f := range wanted {
		note(lambdaNumber(f.Name), trait{true, f.Doc, f.Command})
	}
	return row
}

// lambdas returns the file's code objects that are no plain definitions, each after
// those inside it.
func (c *compiled) lambdas() (all []*elc.Function) {
	inside := map[*elc.Function][]*elc.Function{}
	for _, f := range c.Functions {
		inside[f.Parent] = append(inside[f.Parent], f)
	}
	var visit func(parent *elc.Function)
	visit = func(parent *elc.Function) {
		for _, f := range inside[parent] {
			if visit(f); f.Kind != elc.Expression && c.named[f.Symbol.Name()] != f.Object {
				all = append(all, f)
			}
		}
	}
	visit(nil)
	return all
}

func (c *compiled) assignLambdas(unit string, wanted []*image.Native) {
	const mostPairs = 1 << 24
	row, lambdas := nativeRow(unit, wanted), c.lambdas()
	if len(row)*len(lambdas) > mostPairs {
		return
	}
	traits := make([]trait, len(lambdas))
	for j, f := range lambdas {
		traits[j] = trait{true, f.Doc(), len(f.Object.Slots()) > lisp.FuncInteractive}
	}
	before, after := scores(row, traits), scores(reversed(row), reversed(traits))
	best := before[len(row)][len(traits)]
	for _, f := range wanted {
		i := lambdaNumber(f.Name)
		var fitting, aligned []lisp.Value
		for j, candidate := range lambdas {
			if traits[j] != row[i] || !takes(candidate.Args, f) {
				continue
			}
			fitting = append(fitting, candidate.Object)
			if before[i][j]+weight(row[i], traits[j])+after[len(row)-1-i][len(traits)-1-j] == best {
				aligned = append(aligned, candidate.Object)
			}
		}
		if f.Code = c.only(fitting); f.Code.IsNil() {
			f.Code = c.only(aligned)
		}
	}
}

// only returns the first of some functions if all are equal, else nil.
func (c *compiled) only(functions []lisp.Value) lisp.Value {
	if len(functions) == 0 {
		return lisp.Nil
	}
	for _, other := range functions {
		if same, _ := c.Heap.Equal(other, functions[0]); !same {
			return lisp.Nil
		}
	}
	return functions[0]
}

// takes reports whether byte-code with that argument descriptor has f's arity.
func takes(args lisp.Value, f *image.Native) bool {
	const restBit, countBits = 0x80, 0x7F
	if !args.IsFixnum() {
		return true
	}
	// Native code that has many arguments takes any number.
	return args.Int()&countBits == f.Least && (f.Most == lisp.Many || args.Int()&restBit == 0 && args.Int()>>8 == f.Most)
}

// weight is what pairing two lambdas adds to an alignment.
func weight(a, b trait) int32 {
	switch {
	case !a.known:
		return 1
	case a == b:
		return 3
	}
	return 0
}

// scores returns, for each i and j, the weight of the best alignment of a[:i] and b[:j].
func scores(a, b []trait) [][]int32 {
	table := make([][]int32, len(a)+1)
	for i := range table {
		table[i] = make([]int32, len(b)+1)
		for j := 1; i > 0 && j <= len(b); j++ {
			table[i][j] = max(table[i-1][j], table[i][j-1], table[i-1][j-1]+weight(a[i-1], b[j-1]))
		}
	}
	return table
}

func reversed(row []trait) []trait {
	row = slices.Clone(row)
	slices.Reverse(row)
	return row
}
