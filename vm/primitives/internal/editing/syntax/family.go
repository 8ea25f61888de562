// Package syntax holds syntax tables and the primitives that move over text by
// them: words, comments, lists and the parser state.
package syntax

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives of this package.
var Family = vm.Family{
	Name: "syntax",
	Primitives: []vm.Primitive{
		vm.Def("syntax-table-p", 1, 1, syntaxTableP),
		vm.Def("syntax-table", 0, 0, syntaxTable),
		vm.Def("standard-syntax-table", 0, 0, standardSyntaxTable),
		vm.Def("copy-syntax-table", 0, 1, copySyntaxTable),
		vm.Def("set-syntax-table", 1, 1, setSyntaxTable),
		vm.Def("char-syntax", 1, 1, charSyntax),
		vm.Def("matching-paren", 1, 1, matchingParen),
		vm.Def("syntax-class-to-char", 1, 1, syntaxClassToChar),
		vm.Def("string-to-syntax", 1, 1, stringToSyntax),
		vm.Def("modify-syntax-entry", 2, 3, modifySyntaxEntry),
		vm.Def("internal-describe-syntax-value", 1, 1, describeSyntaxValue),

		vm.Def("skip-chars-forward", 1, 2, skipChars(true)),
		vm.Def("skip-chars-backward", 1, 2, skipChars(false)),
		vm.Def("skip-syntax-forward", 1, 2, skipSyntax(true)),
		vm.Def("skip-syntax-backward", 1, 2, skipSyntax(false)),
		vm.Def("forward-word", 0, 1, forwardWord),
		vm.Def("forward-comment", 1, 1, forwardComment),
		vm.Def("scan-lists", 3, 3, scanLists),
		vm.Def("scan-sexps", 2, 2, scanSexps),
		vm.Def("backward-prefix-chars", 0, 0, backwardPrefixChars),
		vm.Def("parse-partial-sexp", 2, 6, parsePartialSexp),
	},
	Facts: map[string]string{factStandardTable: "(standard-syntax-table)"},
}

// The variables and functions that scanning consults.
var (
	symLookUpProperties = lisp.Known("parse-sexp-lookup-properties")
	symIgnoreComments   = lisp.Known("parse-sexp-ignore-comments")
	symWideIsSymbol     = lisp.Known("multibyte-syntax-as-symbol")
	symEndEscapable     = lisp.Known("comment-end-can-be-escaped")
	symColumnZeroParen  = lisp.Known("open-paren-in-column-0-is-defun-start")
	symUsePPSS          = lisp.Known("comment-use-syntax-ppss")
	symSyntaxPPSS       = lisp.Known("syntax-ppss")
	symPropertized      = lisp.Known("syntax-propertize--done")
	symPropertize       = lisp.Known("internal--syntax-propertize")
	symWordEscapes      = lisp.Known("words-include-escapes")
	symBoundaryFinders  = lisp.Known("find-word-boundary-function-table")
)
