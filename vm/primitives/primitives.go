// Package primitives holds the functions that Emacs writes in C, a package for
// each family.
package primitives

import (
	"elcdbg/vm"
	"elcdbg/vm/primitives/internal/buffers"
	"elcdbg/vm/primitives/internal/casing"
	"elcdbg/vm/primitives/internal/chars"
	"elcdbg/vm/primitives/internal/codecs"
	"elcdbg/vm/primitives/internal/coding"
	"elcdbg/vm/primitives/internal/columns"
	"elcdbg/vm/primitives/internal/commands"
	"elcdbg/vm/primitives/internal/control"
	"elcdbg/vm/primitives/internal/display"
	"elcdbg/vm/primitives/internal/files"
	"elcdbg/vm/primitives/internal/keymaps"
	"elcdbg/vm/primitives/internal/lists"
	"elcdbg/vm/primitives/internal/memory"
	"elcdbg/vm/primitives/internal/numbers"
	"elcdbg/vm/primitives/internal/printing"
	"elcdbg/vm/primitives/internal/properties"
	"elcdbg/vm/primitives/internal/search"
	"elcdbg/vm/primitives/internal/strings"
	"elcdbg/vm/primitives/internal/symbols"
	"elcdbg/vm/primitives/internal/syntax"
	"elcdbg/vm/primitives/internal/system"
	"elcdbg/vm/primitives/internal/tables"
)

// Families returns every family, in the order in which they start.
func Families() []vm.Family {
	return []vm.Family{
		buffers.Family,
		symbols.Family,
		control.Family,
		numbers.Family,
		lists.Family,
		strings.Family,
		tables.Family,
		casing.Family,
		syntax.Family,
		search.Family,
		memory.Family,
		chars.Family,
		properties.Family,
		columns.Family,
		printing.Family,
		system.Family,
		coding.Family,
		files.Family,
		codecs.Family,
		keymaps.Family,
		commands.Family,
		display.Family,
	}
}
