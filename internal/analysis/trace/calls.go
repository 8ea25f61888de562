package trace

import (
	"errors"
	"fmt"

	"elcdbg/internal/base/heap"
	"elcdbg/internal/base/safetext"
	"elcdbg/internal/debug/query"
	"elcdbg/internal/debug/session"
)

// printCalls prints the calls in the order in which they begin. Each waits for its
// outcome, and so do all that follow it.
func (t *Trace) printCalls(s *session.Session, out Output) error {
	if t.Opcodes != nil {
		return errors.New("--op chooses instructions, so it does not go with --calls")
	}
	var waiting []*query.Call
	var size uint64
	encoder := safetext.JSON(out)
	flush := func(all bool) {
		for ; len(waiting) > 0 && (all || waiting[0].Ended()); waiting = waiting[1:] {
			if c := waiting[0]; t.JSON {
				_ = encoder.Encode(c)
			} else {
				fmt.Fprintln(out, safetext.Line(fmt.Sprintf("%7d  %s%s", c.Clock, query.Indent(c.Depth), c)))
			}
		}
		if len(waiting) == 0 {
			size = 0
		}
	}
	full := func() bool { return size > heap.Budget()/4 }
	log := &query.CallLog{Names: t.Functions, Own: t.Own, Whole: t.JSON, Ended: func() { flush(false) }}
	log.Wanted = func(depth int, _ *query.Call) bool {
		return (t.Depth == 0 || depth < t.Depth) && s.Clock() >= t.From && !full()
	}
	log.Begun = func(c *query.Call) {
		const overhead = 400
		waiting, size = append(waiting, c), size+overhead
		for _, arg := range c.Args {
			size += uint64(len(arg))
		}
	}
	overflowed := false
	err := s.FollowCalls(log, t.To, func() bool {
		overflowed = full()
		return overflowed || out.Flush() != nil
	})
	if flush(true); err == nil && overflowed {
		err = errors.New("too many calls wait for the outermost to return; choose fewer with --function, --depth, --from or --to")
	}
	return err
}
