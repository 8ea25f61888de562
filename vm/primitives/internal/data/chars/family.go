// Package chars holds the primitives on characters and on the tables that
// describe them: char-tables, widths, case tables, categories and Unicode
// properties.
package chars

import "elcdbg/vm"

// Family is the primitives of this package.
var Family = vm.Family{
	Name: "chars",
	Primitives: []vm.Primitive{
		vm.Def("make-char-table", 1, 2, makeCharTable),
		vm.Def("char-table-subtype", 1, 1, onTable(charTableSubtype)),
		vm.Def("char-table-parent", 1, 1, onTable(charTableParent)),
		vm.Def("set-char-table-parent", 2, 2, onTable(setCharTableParent)),
		vm.Def("char-table-extra-slot", 2, 2, onTable(charTableExtraSlot)),
		vm.Def("set-char-table-extra-slot", 3, 3, onTable(setCharTableExtraSlot)),
		vm.Def("char-table-range", 2, 2, onTable(charTableRange)),
		vm.Def("set-char-table-range", 3, 3, onTable(setCharTableRange)),
		vm.Def("optimize-char-table", 1, 2, onTable(optimizeCharTable)),
		vm.Def("map-char-table", 2, 2, mapCharTable),

		vm.Def("unicode-property-table-internal", 1, 1, unicodePropertyTable),
		vm.Def("get-unicode-property-internal", 2, 2, onTable(getUnicodeProperty)),
		vm.Def("put-unicode-property-internal", 3, 3, onTable(putUnicodeProperty)),

		vm.Def("characterp", 1, 2, characterp),
		vm.Def("max-char", 0, 1, maxChar),
		vm.Def("char-resolve-modifiers", 1, 1, charResolveModifiers),
		vm.Def("get-byte", 0, 2, getByte),
		vm.Def("char-width", 1, 1, charWidth),
		vm.Def("string-width", 1, 3, stringWidth),

		vm.Def("case-table-p", 1, 1, caseTableP),
		vm.Def("current-case-table", 0, 0, currentCaseTable),
		vm.Def("standard-case-table", 0, 0, standardCaseTable),
		vm.Def("set-case-table", 1, 1, setCaseTable),
		vm.Def("set-standard-case-table", 1, 1, setStandardCaseTable),

		vm.Def("make-category-set", 1, 1, makeCategorySet),
		vm.Def("category-set-mnemonics", 1, 1, categorySetMnemonics),
		vm.Def("char-category-set", 1, 1, charCategorySet),
		vm.Def("define-category", 2, 3, defineCategory),
		vm.Def("category-docstring", 1, 2, categoryDocstring),
		vm.Def("get-unused-category", 0, 1, getUnusedCategory),
		vm.Def("modify-category-entry", 2, 4, modifyCategoryEntry),
		vm.Def("category-table-p", 1, 1, categoryTableP),
		vm.Def("category-table", 0, 0, currentCategoryTable),
		vm.Def("standard-category-table", 0, 0, standardCategoryTable),
		vm.Def("make-category-table", 0, 0, makeCategoryTable),
		vm.Def("copy-category-table", 0, 1, copyCategoryTable),
		vm.Def("set-category-table", 1, 1, setCategoryTable),
	},
	Facts: map[string]string{
		factCaseTable:     "(standard-case-table)",
		factCategoryTable: "(standard-category-table)",
	},
}
