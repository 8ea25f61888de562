//go:build !linux

package heap

import "math"

// room returns the most memory that the process can hope to get. These systems
// swap rather than refuse.
func room() uint64 { return math.MaxUint64 }
