package sexp

import (
	"strings"

	"elcdbg/vm/lisp"
)

const width = 72

// distinguished says how many arguments of a form come before its body.
var distinguished = map[string]int{
	"defun": 2, "defmacro": 2, "defsubst": 2, "cl-defun": 2, "ert-deftest": 2, "condition-case": 2, "internal-make-closure": 3,
	"defalias": 1, "lambda": 1, "let": 1, "let*": 1, "when": 1, "unless": 1, "while": 1, "dolist": 1, "dotimes": 1,
	"catch": 1, "pcase": 1, "prog1": 1, "unwind-protect": 1, "progn": 0, "save-excursion": 0, "with-temp-buffer": 0,
}

var prefixes = map[string]string{"quote": "'", "function": "#'", "`": "`", ",": ",", ",@": ",@"}

// Pretty prints a form on as many lines as it needs, indented much as Emacs would.
func Pretty(v lisp.Value) string {
	if !IsTree(v) {
		return Text(v)
	}
	return pretty(v, 0)
}

// pretty prints v as it is to stand at a column.
func pretty(v lisp.Value, column int) string {
	flat, items, head := Text(v), Items(v), Head(v)
	isDefinition := strings.HasPrefix(head, "def") && distinguished[head] == 2 && len(items) > 3
	if len(items) == 0 || column+len(flat) <= width && !isDefinition {
		return flat
	}
	if prefix := prefixes[head]; prefix != "" && len(items) == 2 {
		return prefix + pretty(items[1], column+len(prefix))
	}
	// The first few items share a line, and each of the rest has its own.
	sharing, indent := 1, column+1
	if count, ok := distinguished[head]; ok {
		sharing, indent = count+1, column+2
	} else if head != "" && column+len(head) < width/2 {
		sharing, indent = 2, column+len(head)+2
	}
	text, at := "(", column+1
	for i, item := range items {
		if head == "if" && i == 3 {
			indent = column + 2
		}
		if i >= sharing {
			text, at = text+"\n"+strings.Repeat(" ", indent), indent
		} else if i > 0 {
			text, at = text+" ", at+1
		}
		part := pretty(item, at)
		if isDefinition && i == 2 && item.IsNil() {
			part = "()"
		}
		text, at = text+part, at+len(part)
		if end := strings.LastIndexByte(part, '\n'); end >= 0 {
			at = len(part) - end - 1
		}
	}
	return text + ")"
}
