// Package properties holds the primitives for text properties, overlays and fields.
package properties

import (
	"slices"

	"elcdbg/vm"
)

// Family is the primitives.
var Family = vm.Family{
	Name:       "properties",
	Primitives: slices.Concat(readPrimitives, scanPrimitives, changePrimitives, overlayPrimitives, fieldPrimitives),
}
