// Package coding holds the primitives for coding systems and character sets. Their
// definitions come from the user's Emacs. Unicode, raw text and the systems that
// are a list of charsets are converted here; the others by that Emacs.
package coding

import (
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives for coding systems and character sets.
var Family = vm.Family{
	Name:       "coding",
	Primitives: slices.Concat(systemPrimitives, convertPrimitives, choicePrimitives, charsetPrimitives, cclPrimitives),
	Facts: map[string]string{
		"coding-systems": `(delq nil (mapcar (lambda (c)
			(let ((names (coding-system-aliases c)))
			  (and (eq c (car names)) (list names (coding-system-eol-type c) (coding-system-plist c)))))
			coding-system-list))`,
		"coding-priorities": `(coding-system-priority-list)`,
		"ccl-programs":      `(let (all) (mapatoms (lambda (s) (if (get s 'ccl-program-idx) (setq all (cons s all))))) all)`,
		"charset-folder":    `(car charset-map-path)`,
		"charsets": `(mapcar (lambda (c) (cons (charset-id-internal c) (charset-plist c)))
			(charset-priority-list))`,
		"charset-aliases": `(delq nil (mapcar (lambda (c)
			(let ((name (plist-get (charset-plist c) :name))) (unless (eq c name) (cons c name))))
			charset-list))`,
	},
}

// withoutEmacs stands in for the facts when there is no Emacs to ask.
var withoutEmacs = map[string]string{
	"coding-systems": `(
		((no-conversion binary) 0 (:name no-conversion :coding-type raw-text :ascii-compatible-p t :for-unibyte t))
		((raw-text) nil (:name raw-text :coding-type raw-text :ascii-compatible-p t :for-unibyte t))
		((undecided) nil (:name undecided :coding-type undecided :ascii-compatible-p t))
		((utf-8) nil (:name utf-8 :coding-type utf-8 :ascii-compatible-p t :charset-list (unicode)
		              :category coding-category-utf-8))
		((utf-8-emacs) nil (:name utf-8-emacs :coding-type utf-8 :ascii-compatible-p t :charset-list (emacs)))
		((iso-latin-1 iso-8859-1 latin-1) nil (:name iso-latin-1 :coding-type charset :ascii-compatible-p t
		                                       :charset-list (iso-8859-1) :category coding-category-charset)))`,
	"coding-priorities": `(utf-8 iso-latin-1)`,
	"charsets": `((0 :name ascii :dimension 1 :code-space [0 127] :code-offset 0)
		(1 :name iso-8859-1 :dimension 1 :code-space [0 255] :code-offset 0)
		(2 :name unicode :dimension 3 :code-space [0 255 0 255 0 16] :code-offset 0)
		(3 :name emacs :dimension 3 :code-space [0 255 0 255 0 63] :code-offset 0)
		(4 :name eight-bit :dimension 1 :code-space [128 255] :code-offset 4194176))`,
	"ccl-programs":    `()`,
	"charset-aliases": `((ucs . unicode))`,
}

func fact(m *vm.Machine, name string) lisp.Value {
	v, ok := m.Fact(name)
	if !ok {
		v, _ = lisp.NewReader(m.Heap, []byte(withoutEmacs[name])).Read() // the text above is well formed
	}
	return v
}

// needsEmacs stops at an unknown name, unless the user's Emacs has said what exists.
func needsEmacs(m *vm.Machine, what string) error {
	if _, ok := m.Fact("coding-priorities"); ok {
		return nil
	}
	return vm.Unsupported(what, "only an installed Emacs can tell whether it exists")
}

// push adds an item to the front of a variable's list.
func push(m *vm.Machine, variable, item lisp.Value) error {
	return m.Set(variable, lisp.Cons(item, m.Value(variable)))
}

// toFront returns the items of first, and then the other items of all.
func toFront[T comparable](first, all []T) (ordered []T) {
	for _, item := range slices.Concat(first, all) {
		if !slices.Contains(ordered, item) {
			ordered = append(ordered, item)
		}
	}
	return ordered
}

// names lists what name gives for each item, or gives it for the first alone.
func names[T any](items []T, name func(T) lisp.Value, onlyFirst bool) lisp.Value {
	var list lisp.ListBuilder
	for _, item := range items {
		list.Add(name(item))
	}
	if onlyFirst {
		return list.List().Car()
	}
	return list.List()
}
