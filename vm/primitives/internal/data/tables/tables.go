// Package tables is the primitives of hash tables. A weak table keeps its entries, as
// it does in Emacs until a collection.
package tables

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Family is the primitives of this package.
var Family = vm.Family{Name: "tables", Primitives: []vm.Primitive{
	vm.Def("make-hash-table", 0, lisp.Many, makeHashTable),
	vm.Def("define-hash-table-test", 3, 3, defineTest),
	vm.Def("gethash", 2, 3, gethash),
	vm.Def("puthash", 3, 3, puthash),
	vm.Def("remhash", 2, 2, remhash),
	vm.Def("clrhash", 1, 1, clrhash),
	vm.Def("copy-hash-table", 1, 1, onTable(copyTable)),
	vm.Def("hash-table-count", 1, 1, onTable(count)),
	vm.Def("hash-table-size", 1, 1, onTable(size)),
	vm.Def("hash-table-test", 1, 1, onTable(test)),
	vm.Def("hash-table-weakness", 1, 1, onTable(weakness)),
	vm.Def("hash-table-rehash-size", 1, 1, onTable(rehashSize)),
	vm.Def("hash-table-rehash-threshold", 1, 1, onTable(rehashThreshold)),
	vm.Def("sxhash-eq", 1, 1, hashing(symEq)),
	vm.Def("sxhash-eql", 1, 1, hashing(symEql)),
	vm.Def("sxhash-equal", 1, 1, hashing(symEqual)),
	vm.Def("sxhash-equal-including-properties", 1, 1, hashing(symEqual)),
}}
