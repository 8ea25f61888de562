// Package heap tells how much memory the process has, and how much of it is in use.
package heap

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// usualBudget holds unless the system has little room, or $GOMEMLIMIT is set.
const usualBudget = 2 << 30

// Budget returns the bytes within which Go's collector tries to keep the process.
func Budget() uint64 {
	if limit := debug.SetMemoryLimit(-1); limit < math.MaxInt64 {
		return uint64(limit)
	}
	// The rest is for what overshoots, and for gaps between large objects.
	return min(usualBudget, room()/2)
}

// MostText returns the most bytes that are taken from one file or program. Read as
// Lisp, they can come to some thirty times as much.
func MostText() int { return int(min(max(Budget()/32, 8<<20), 1<<30)) }

// TooLarge returns the error for a text beyond MostText, to follow its name.
func TooLarge() error { return LargerThan(MostText()) }

// LargerThan is TooLarge for another limit.
func LargerThan(limit int) error { return fmt.Errorf("is larger than the limit of %d MiB", limit>>20) }

// Live returns the bytes that were in use at the last collection.
func Live() uint64 { return metric("/gc/heap/live:bytes") }

// Taken returns the bytes that are in use now, or are garbage not yet collected.
func Taken() uint64 { return metric("/memory/classes/heap/objects:bytes") }

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// AfterCollections calls f, on another goroutine, after each collection until it
// returns false.
func AfterCollections(f func() (again bool)) {
	// The pointer keeps the object from sharing its place with others.
	runtime.AddCleanup(new(*byte), func(struct{}) {
		if f() {
			AfterCollections(f)
		}
	}, struct{}{})
}
