//go:build !unix

package system

import "time"

var started = time.Now()

// cpuTime stands in for the processor time with the time since the start.
func cpuTime() time.Duration { return time.Since(started) }
