// Package display holds the one frame of batch Emacs, with its terminal, windows
// and faces. Nothing is ever drawn, so the answers are those of a frame that has
// never been redisplayed.
package display

import (
	"slices"

	"elcdbg/vm"
)

// Family is the primitives of frames, windows and faces.
var Family = vm.Family{
	Name: "display",
	Facts: map[string]string{
		// The parameters that are stored come after those that are worked out.
		"frame-parameters":    "(let ((all (frame-parameters))) (cdr (memq (assq 'foreground-color all) all)))",
		"terminal-parameters": "(terminal-parameters)",
		"frame-faces":         "(if (fboundp 'frame--face-hash-table) (frame--face-hash-table) (frame-face-alist))",
		"face-font":           "(face-font 'default)",
	},
	Start: start,
	Primitives: slices.Concat(
		windowPrimitives, bufferPrimitives, treePrimitives, listPrimitives, configurationPrimitives,
		scrollPrimitives, framePrimitives, terminalPrimitives, facePrimitives, colorPrimitives, redisplayPrimitives,
		fontPrimitives, compositionPrimitives, windowSystemPrimitives(), absentPrimitives(),
	),
}
