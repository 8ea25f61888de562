package system

import (
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/consult"
)

var (
	symNoGrammar     = lisp.Known("treesit-load-language-error")
	symNotFound      = lisp.Known("not-found")
	symNodep         = lisp.Known("treesit-node-p")
	symParserp       = lisp.Known("treesit-parser-p")
	symQueryp        = lisp.Known("treesit-compiled-query-p")
	symCompiledQuery = lisp.Known("treesit-compiled-query")
)

// A query waits for its grammar to be compiled with.
type query struct {
	lisp.Handle
	language lisp.Value
}

func (*query) TypeOf() lisp.Value { return symCompiledQuery }
func (*query) String() string     { return "#<treesit-compiled-query>" }

func isQuery(v lisp.Value) bool {
	_, ok := lisp.As[*query](v)
	return ok
}

// treeSitterPrimitives answers for a machine on which no grammar is installed, so
// that no parser or node can exist. Modes such as js-mode try for one as they load.
func treeSitterPrimitives() []vm.Primitive {
	list := []vm.Primitive{
		vm.Def("treesit-available-p", 0, 0, none),
		vm.Def("treesit-language-abi-version", 0, 1, none),
		vm.Def("treesit-parser-list", 0, 3, none),
		vm.Def("treesit-parser-p", 1, 1, none),
		vm.Def("treesit-node-p", 1, 1, none),
		vm.Def("treesit-parser-create", 1, 4, noGrammar),
		vm.Def("treesit-query-capture", 2, 5, noGrammar),
		vm.Def("treesit-query-compile", 2, 3, compileQuery),
		vm.Def("treesit-language-available-p", 1, 2, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			if a[1].IsNil() {
				return lisp.Nil, nil
			}
			return lisp.List(lisp.Nil, symNotFound), nil
		}),
		vm.Def("treesit-compiled-query-p", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			return lisp.Bool(isQuery(a[0])), nil
		}),
		vm.Def("treesit-query-p", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			return lisp.Bool(isQuery(a[0]) || a[0].IsCons() || a[0].IsString()), nil
		}),
		vm.Def("treesit-query-language", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
			if q, ok := lisp.As[*query](a[0]); ok {
				return q.language, nil
			}
			return lisp.Nil, lisp.WrongType(symQueryp, a[0])
		}),
		vm.Def("treesit-node-child", 2, 3, ofNode),
		vm.Def("treesit-node-child-by-field-name", 2, 2, ofNode),
		vm.Def("treesit-node-check", 2, 2, ofNode),
	}
	list = append(list, consult.Def("treesit-library-abi-version", 0, 1), consult.Def("treesit-pattern-expand", 1, 1), consult.Def("treesit-query-expand", 1, 1))
	for verb := range strings.FieldsSeq("descendant-for-range eq field-name-for-child first-child-for-pos match-p") {
		list = append(list, vm.Def("treesit-node-"+verb, 2, 4, ofNode))
	}
	for verb := range strings.FieldsSeq("node-parser induce-sparse-tree search-forward search-subtree subtree-stat") {
		list = append(list, vm.Def("treesit-"+verb, 1, 5, needs(symNodep)))
	}
	for verb := range strings.FieldsSeq("add-notifier buffer delete included-ranges language notifiers remove-notifier root-node set-included-ranges tag") {
		list = append(list, vm.Def("treesit-parser-"+verb, 1, 2, needs(symParserp)))
	}
	for field := range strings.FieldsSeq("type start end string parent") {
		list = append(list, vm.Def("treesit-node-"+field, 1, 1, ofNode))
	}
	for field := range strings.FieldsSeq("child-count next-sibling prev-sibling") {
		list = append(list, vm.Def("treesit-node-"+field, 1, 2, ofNode))
	}
	return list
}

// needs fails for a first argument of a type that cannot be made here.
func needs(predicate lisp.Value) vm.Func {
	return func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Nil, lisp.WrongType(predicate, a[0])
	}
}

func noGrammar(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, err := m.CheckSymbol(a[0]); err != nil {
		return lisp.Nil, err
	}
	return lisp.Nil, lisp.NewSignal(symNoGrammar, symNotFound, lisp.Str("elcdbg loads no tree-sitter grammars"))
}

func compileQuery(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	switch {
	case a[2].IsTrue() || !a[0].IsSymbol():
		return noGrammar(m, a)
	case isQuery(a[1]):
		return a[1], nil
	}
	q := &query{language: a[0]}
	q.Init(q)
	return q.Value(), nil
}

// ofNode gives nil for nil, as all that asks about a node does.
func ofNode(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if a[0].IsNil() {
		return lisp.Nil, nil
	}
	return lisp.Nil, lisp.WrongType(symNodep, a[0])
}
