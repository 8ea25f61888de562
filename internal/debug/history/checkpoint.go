package history

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"elcdbg/internal/base/heap"
	"elcdbg/internal/debug/history/memory"
	"elcdbg/internal/debug/inspect"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// A checkpoint is the state of a run before an instruction, or before the first of a call.
type checkpoint struct {
	at    Moment
	first bool // of its phase
	image memory.Image
	names inspect.Mark

	// The Go stack is not saved. Where a primitive such as load had called back, the run
	// can go on from here only until the frame at the index floor is left.
	floor int
	until Moment
}

// Forever is later than any moment.
var Forever = Moment{Phase: math.MaxInt}

const (
	// lookEvery is the instructions between looks at whether a checkpoint is due.
	lookEvery = 1 << 16
	// mostCheckpoints is how many are kept, if they fit in a fifth of the memory budget.
	mostCheckpoints = 160
	// A checkpoint is taken when the run has gone on for worth times what the last one
	// cost, and for leastGap, and for a part in fineness of all its time.
	worth, fineness = 12, 100
	leastGap        = 10 * time.Millisecond
	// All together take at most a part in thrift of the time.
	thrift = 10
	// credit is spent ahead. The first checkpoints, while libraries load, are the dearest,
	// and a gap there would stay however long the run went on.
	credit = 300 * time.Millisecond
)

// checkpoints are those of one run, in the order of their moments.
type checkpoints struct {
	list   []*checkpoint
	keeper *memory.Keeper

	nextLook int64 // the clock
	watched  int   // frames below this index must report that they are left

	// Time counts only while the machine runs.
	resumed      time.Time
	total, since time.Duration    // since the last was taken or restored
	spent        time.Duration    // on taking all
	costs        [2]time.Duration // of the last that had a base to share; one may be a fluke
}

func (cs *checkpoints) countTime() {
	now := time.Now()
	cs.total, cs.since, cs.resumed = cs.total+now.Sub(cs.resumed), cs.since+now.Sub(cs.resumed), now
}

func (cs *checkpoints) isDue() bool {
	cs.countTime()
	return cs.since >= max(leastGap, worth*min(cs.costs[0], cs.costs[1]), cs.total/fineness) && cs.total >= thrift*(cs.spent-min(credit, cs.total/3))
}

// keeping reports whether checkpoints are to be taken now.
func (r *run) keeping() bool {
	return r.phase > 0 && r.active && !r.h.config.Forgetful && !r.goal.survey
}

// considerCheckpoint takes one before the instruction that is about to run, if that pays.
func (r *run) considerCheckpoint() {
	m, at, every := r.M, r.head.Moment, r.h.spacing
	r.kept.nextLook = at.Clock + min(lookEvery, every)
	defer r.watchFloors()
	if m.Threaded() || every == Never && !r.kept.isDue() {
		return
	}
	// A callback that has only just begun is likely to end soon.
	if floor := m.Floor(); floor < 0 || at.Clock-m.Frame(floor).Entered >= min(lookEvery, every) {
		r.takeCheckpoint(&checkpoint{at: at, floor: floor})
	}
}

func (r *run) takeCheckpoint(c *checkpoint) {
	cs := &r.kept
	i, found := slices.BinarySearchFunc(cs.list, c.at, func(c *checkpoint, at Moment) int { return c.at.compare(at) })
	if found {
		return
	}
	// They count against the limit on the program's data, which is half the budget.
	if cs.since = 0; heap.Live() > heap.Budget()/8*3 {
		r.dropCheckpoints()
		return
	}
	if cs.keeper == nil {
		cs.keeper = memory.NewKeeper(r.M, &r.progress)
		cs.keeper.Slack = int(heap.Budget() / 20)
	}
	cs.countTime()
	c.image, c.names, c.until = cs.keeper.Take(), r.Mark(), Forever
	cost := time.Since(cs.resumed)
	if cs.resumed = time.Now(); !c.first {
		cs.spent += cost
	}
	if c.image.IsBase() {
		cost /= 8
	}
	cs.costs = [2]time.Duration{cost, cmp.Or(cs.costs[0], cost)}
	cs.list = slices.Insert(cs.list, i, c)
	cs.thin(c)
}

// dropCheckpoints lets go of all, and reports whether there were any.
func (r *run) dropCheckpoints() bool {
	had := len(r.kept.list) > 0
	r.kept.list, r.kept.keeper = nil, nil
	return had
}

// thin drops those that leave the least gap, which counts for more near the present.
func (cs *checkpoints) thin(present *checkpoint) {
	for {
		images := make([]memory.Image, len(cs.list))
		for i, c := range cs.list {
			images[i] = c.image
		}
		size, own := memory.Sizes(images)
		tooMany := len(cs.list) > mostCheckpoints
		if !tooMany && uint64(size) <= heap.Budget()/5 {
			return
		}
		worst, least := -1, math.Inf(1)
		span := cs.list[len(cs.list)-1].at.Clock - cs.list[0].at.Clock
		for i, c := range cs.list[:len(cs.list)-1] {
			if i == 0 || c == present || c.first && c.at.Phase == present.at.Phase || !tooMany && own[i] == 0 {
				continue
			}
			gap, distance := cs.list[i+1].at.Clock-cs.list[i-1].at.Clock, max(c.at.Clock-present.at.Clock, present.at.Clock-c.at.Clock)
			if loss := float64(gap) / float64(1+min(span/64+distance, span/16)); loss < least {
				worst, least = i, loss
			}
		}
		if worst < 0 {
			return
		}
		cs.list = slices.Delete(cs.list, worst, worst+1)
	}
}

// watchFloors arranges to hear when a checkpoint stops being good.
func (r *run) watchFloors() {
	r.kept.watched = 0
	for _, c := range r.kept.list {
		switch {
		case c.floor < 0 || c.until != Forever:
		case r.head.Before(c.at):
			r.kept.nextLook = min(r.kept.nextLook, c.at.Clock)
		default:
			r.kept.watched = max(r.kept.watched, c.floor+1)
		}
	}
}

// expire notes that the main thread's frame at an index is being left.
func (r *run) expire(frame int) {
	now := Moment{r.phase, r.M.Position(), Inside}
	for _, c := range r.kept.list {
		if c.floor >= frame && c.until == Forever && c.at.Before(now) {
			c.until = now
		}
	}
	// Without them, what follows is far from any.
	r.kept.since, r.kept.nextLook = r.kept.total+leastGap, now.Clock
	r.watchFloors()
}

// forgetAfter is for when the run gets another future.
func (cs *checkpoints) forgetAfter(at Moment) {
	cs.list = slices.DeleteFunc(cs.list, func(c *checkpoint) bool { return at.Before(c.at) })
	for _, c := range cs.list {
		if at.Before(c.until) {
			c.until = Forever
		}
	}
}

// best returns the latest before one moment from which the run gets to another, or nil.
// The first of that one's phase will do, if none is early enough.
func (cs *checkpoints) best(before, until Moment) *checkpoint {
	for _, c := range slices.Backward(cs.list) {
		if c.at.Before(until) && until.Before(c.until) && (c.at.Before(before) || c.first && c.at.Phase == until.Phase) {
			return c
		}
	}
	return nil
}

// restore pauses the run at a checkpoint.
func (r *run) restore(c *checkpoint) {
	r.close()
	r.window.drop(r.M)
	r.sentry.arm(nil, -1, nil)
	r.M.SetProbe(nil)
	c.image.Restore()
	r.Rewind(c.names)
	r.sentry, r.traps = newSentry(r.Program), nil
	r.head, r.pending, r.polls, r.from = Point{Moment: c.at}, Point{}, 0, c
	r.kept.since, r.kept.nextLook = 0, c.at.Clock+min(lookEvery, r.h.spacing)
	r.watchFloors()
	if c.first {
		r.start(r.evaluate)
		return
	}
	r.start(func() (lisp.Value, error) {
		v, err := r.M.GoOn()
		if errors.Is(err, vm.ErrStranded) {
			c.until, r.stranded = Moment{r.phase, r.M.Position(), Inside}, true
			panic(abandoned{})
		}
		return v, err
	})
	// The hook must not take an interrupt for the next point.
	_ = r.M.Look(1, r.M.Poll)
	r.advance(surveying(goalAt(c.at)))
}

// Space has a checkpoint taken every so many instructions, whatever they cost.
func (h *History) Space(instructions int64) { h.spacing, h.run.kept.nextLook = instructions, 0 }
