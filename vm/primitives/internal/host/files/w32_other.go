//go:build !windows

package files

import "elcdbg/vm"

var platformPrimitives []vm.Primitive
