package session

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
)

const benchClock = 10_000_000

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return times[len(times)/2]
}

func timed(b *testing.B, f func() error) time.Duration {
	began := time.Now()
	must(b, f())
	return time.Since(began)
}

// BenchmarkBack times "back" with its Snapshot, from clock 10 million.
func BenchmarkBack(b *testing.B) {
	s := start(b, Config{Expr: endless})
	must(b, s.Goto(benchClock))
	var times []time.Duration
	for b.Loop() {
		times = append(times, timed(b, func() error { defer s.Snapshot(); return s.Back(1) }))
	}
	b.ReportMetric(median(times).Seconds()*1000, "median-ms")
	b.ReportMetric(slices.Max(times).Seconds()*1000, "worst-ms")
}

// BenchmarkHistoryMemory reports the live heap after a run and a step back.
func BenchmarkHistoryMemory(b *testing.B) {
	for _, clock := range []int{benchClock, 100 * benchClock} {
		b.Run(fmt.Sprint(clock), func(b *testing.B) {
			for b.Loop() {
				// Not start, whose cleanup would keep every round's session alive.
				s := New(Config{Expr: endless, Open: opener(30, "motions", "")})
				must(b, s.Start())
				must(b, s.Goto(clock))
				must(b, s.Back(1))
				b.ReportMetric(float64(liveHeap())/(1<<20), "live-MiB")
				s.Close()
			}
		})
	}
}

// BenchmarkSnapshot has a list of a million elements on the stack.
func BenchmarkSnapshot(b *testing.B) {
	s := start(b, Config{Expr: "(mo-squares (make-list 1000000 1))"})
	for b.Loop() {
		must(b, s.Step(1))
		s.Snapshot()
	}
}

// BenchmarkIdleBreakpoints runs with none, and with twenty that are never hit.
func BenchmarkIdleBreakpoints(b *testing.B) {
	idle := strings.Fields(`mo-fact mo-squares mo-thrower mo-catcher mo-first mo-guarded mo-cleans mo-count mo-pass mo-ask
		op:nconc op:pushcatch op:concat2 op:length op:switch op:cdr op:memq op:quo op:eq op:unwind-protect`)
	for _, n := range []int{0, len(idle)} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				must(b, start(b, Config{Expr: endless, MaxSteps: benchClock, Breaks: idle[:n]}).Continue())
			}
		})
	}
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
