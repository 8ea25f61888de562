// Package keymaps holds the primitives of keymaps, events and key descriptions.
package keymaps

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// Family is the primitives of keymaps.
var Family = vm.Family{
	Name:  "keymaps",
	Facts: map[string]string{"global-map": "(current-global-map)"},
	Primitives: append([]vm.Primitive{
		script.Def("make-keymap", 0, 1, makeKeymap),
		script.Def("make-sparse-keymap", 0, 1, makeSparseKeymap),
		script.Def("keymapp", 1, 1, keymapp),
		script.Def("keymap-prompt", 1, 1, keymapPrompt),
		script.Def("keymap-parent", 1, 1, keymapParent),
		script.Def("set-keymap-parent", 2, 2, setKeymapParent),
		script.Def("copy-keymap", 1, 1, copyKeymap),
		script.Def("map-keymap", 2, 3, mapKeymap),
		script.Def("map-keymap-internal", 2, 2, mapKeymapInternal),
		script.Def("keymap--get-keyelt", 2, 2, getKeyelt),
		script.Def("define-key", 3, 4, defineKey),
		script.Def("lookup-key", 2, 3, lookupKey),

		script.Def("use-global-map", 1, 1, useGlobalMap),
		script.Def("use-local-map", 1, 1, useLocalMap),
		script.Def("current-global-map", 0, 0, currentGlobalMap),
		script.Def("current-local-map", 0, 0, currentLocalMap),
		script.Def("current-minor-mode-maps", 0, 0, currentMinorModeMaps),
		script.Def("current-active-maps", 0, 2, currentActiveMaps),
		script.Def("key-binding", 1, 4, keyBinding),
		script.Def("minor-mode-key-binding", 1, 2, minorModeKeyBinding),
		script.Def("command-remapping", 1, 3, commandRemapping),
		script.Def("accessible-keymaps", 1, 2, accessibleKeymaps),
		script.Def("where-is-internal", 1, 5, whereIsInternal),

		script.Def("event-convert-list", 1, 1, eventConvertList),
		script.Def("internal-event-symbol-parse-modifiers", 1, 1, parseModifiers),
		script.Def("key-description", 1, 2, keyDescription),
		script.Def("single-key-description", 1, 2, singleKeyDescription),
		script.Def("text-char-description", 1, 1, textCharDescription),
		script.Def("describe-vector", 1, 2, describeVector),
		script.Def("help--describe-vector", 7, 7, helpDescribeVector),
		script.Def("describe-buffer-bindings", 1, 3, describeBufferBindings),
	}, olderPrimitives...),
}

var (
	symKeymap   = lisp.Known("keymap")
	symMenuItem = lisp.Known("menu-item")
	symRemap    = lisp.Known("remap")
	symAutoload = lisp.Known("autoload")
)
