// Package primitives holds the functions that Emacs writes in C, a package for
// each family.
package primitives

import (
	"elcdbg/vm"
	"elcdbg/vm/primitives/internal/data/chars"
	"elcdbg/vm/primitives/internal/data/lists"
	"elcdbg/vm/primitives/internal/data/numbers"
	"elcdbg/vm/primitives/internal/data/strings"
	"elcdbg/vm/primitives/internal/data/symbols"
	"elcdbg/vm/primitives/internal/data/tables"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/editing/casing"
	"elcdbg/vm/primitives/internal/editing/codecs"
	"elcdbg/vm/primitives/internal/editing/coding"
	"elcdbg/vm/primitives/internal/editing/columns"
	"elcdbg/vm/primitives/internal/editing/properties"
	"elcdbg/vm/primitives/internal/editing/search"
	"elcdbg/vm/primitives/internal/editing/syntax"
	"elcdbg/vm/primitives/internal/host/files"
	"elcdbg/vm/primitives/internal/host/processes"
	"elcdbg/vm/primitives/internal/host/sqlite"
	"elcdbg/vm/primitives/internal/host/system"
	"elcdbg/vm/primitives/internal/host/threads"
	"elcdbg/vm/primitives/internal/interaction/commands"
	"elcdbg/vm/primitives/internal/interaction/display"
	"elcdbg/vm/primitives/internal/interaction/keymaps"
	"elcdbg/vm/primitives/internal/runtime/control"
	"elcdbg/vm/primitives/internal/runtime/memory"
	"elcdbg/vm/primitives/internal/runtime/printing"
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
		threads.Family,
		processes.Family,
		sqlite.Family,
		codecs.Family,
		keymaps.Family,
		commands.Family,
		display.Family,
	}
}
