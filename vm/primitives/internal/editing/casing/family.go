// Package casing holds the primitives that change the case of characters,
// strings and buffer text.
package casing

import "elcdbg/vm"

// Family is the primitives of this package.
var Family = vm.Family{
	Name: "casing",
	Primitives: []vm.Primitive{
		vm.Def("upcase", 1, 1, onObject(Upper)),
		vm.Def("downcase", 1, 1, onObject(Lower)),
		vm.Def("capitalize", 1, 1, onObject(Capital)),
		vm.Def("upcase-initials", 1, 1, onObject(Initials)),
		vm.Def("upcase-region", 2, 3, onRegion(Upper)),
		vm.Def("downcase-region", 2, 3, onRegion(Lower)),
		vm.Def("capitalize-region", 2, 3, onRegion(Capital)),
		vm.Def("upcase-initials-region", 2, 3, onRegion(Initials)),
		vm.Def("upcase-word", 1, 1, onWords(Upper)),
		vm.Def("downcase-word", 1, 1, onWords(Lower)),
		vm.Def("capitalize-word", 1, 1, onWords(Capital)),
	},
	Facts: map[string]string{
		// Asking for a table may load its file, which must leave no trace.
		factTables: `(let ((char-code-property-alist (copy-alist char-code-property-alist))
		                   (load-history (copy-sequence load-history)))
		               (vconcat (mapcar #'unicode-property-table-internal
		                                '(titlecase special-uppercase special-lowercase special-titlecase))))`,
	},
}
