// Package fuzz looks for faults in the compiler with programs made at random.
package fuzz

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"elcdbg/internal/analysis/lab"
	"elcdbg/internal/analysis/lab/reduce"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/base/crash"
)

// Campaign is one run of the fuzzer.
type Campaign struct {
	Rig  rig.Options
	Seed uint64
	// Time is how long to search, and Programs, if not 0, how many to try at most.
	Time     time.Duration
	Programs uint64
	Native   bool
	// Dir takes the reduced files.
	Dir string
	// Found is told of each distinct fault, once it is saved, and Progress of the counts so far.
	Found    func(Finding)
	Progress func(Tally)

	deadline time.Time
	next     atomic.Uint64
	lock     sync.Mutex
	tally    Tally
	// attempts counts, by group, the reductions that were begun, and met the faults.
	// A group that is saved, or is being reduced, is taken.
	attempts map[string]int
	met      map[string]int
	taken    map[string]bool
	saved    map[string]bool
}

// Finding is a distinct fault.
type Finding struct {
	// File is the reduced program, and Report a bug report beside it.
	File   string `json:"file"`
	Report string `json:"report,omitempty"`
	*lab.Fault
}

// Tally counts the programs that were tried, those that showed a fault, and the distinct faults.
type Tally struct{ Programs, Faulty, Distinct int }

const (
	// grace is how long a reduction may go on after the search.
	grace = 5 * time.Second
	// patience is far more than a generated program takes.
	patience = 500 * time.Millisecond
	// nativeBatch is how many programs share an .eln, which takes long to make.
	nativeBatch = 24
)

// Run searches on every core. What was saved stays, even with an error.
func (c *Campaign) Run(ctx context.Context) (Tally, error) {
	if err := os.MkdirAll(c.Dir, 0o777); err != nil {
		return c.tally, err
	}
	c.deadline = time.Now().Add(c.Time)
	c.attempts, c.met, c.taken, c.saved = map[string]int{}, map[string]int{}, map[string]bool{}, map[string]bool{}
	group, ctx := errgroup.WithContext(ctx)
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error { return crash.Contain(func() error { return c.work(ctx) }) })
	}
	err := group.Wait()
	return c.tally, err
}

func (c *Campaign) work(ctx context.Context) error {
	r, err := rig.New(ctx, c.Rig)
	if err != nil {
		return err
	}
	defer r.Close()
	if release, native := r.Release(); c.Native && !native && r.Err() == nil {
		return fmt.Errorf("--native: this Emacs %s has no native compiler", release)
	}
	e := lab.Examiner{Rig: r, Patience: min(patience, r.Limit)}
	var sound []*lab.Trial
	for r.Err() == nil && time.Now().Before(c.deadline) && err == nil {
		index := c.next.Add(1)
		if c.Programs > 0 && index > c.Programs {
			break
		}
		t := e.Interpret(Generate(c.Seed, index))
		var fault *lab.Fault
		switch {
		case !t.Source.IsValue():
		case t.Differs():
			fault, _ = t.Blame() // a program that is rejected shows nothing
		case c.Native && t.Lexical:
			sound = append(sound, t)
		}
		if err = c.note(r, t, fault, 1); len(sound) == nativeBatch && err == nil {
			err, sound = c.tryNatively(r, sound), nil
		}
	}
	if err == nil && sound != nil && time.Now().Before(c.deadline) {
		err = c.tryNatively(r, sound)
	}
	return errors.Join(err, r.Err())
}

func (c *Campaign) tryNatively(r *rig.Rig, trials []*lab.Trial) error {
	all := trials[0].With(nil)
	for _, t := range trials {
		all.Forms = append(all.Forms, t.Forms...)
	}
	eln, failure := r.CompileNatively(all, lab.UsualSpeed, "")
	if failure != nil {
		eln = "" // each is built alone, to find the one at fault
	}
	for _, t := range trials {
		if r.Err() == nil && time.Now().Before(c.deadline) && t.DiffersNatively(eln) && (eln == "" || t.DiffersNatively("")) {
			if err := c.note(r, t, t.BlameNative(), 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// note counts programs, and pursues a fault, which may be nil, if it is a new one.
func (c *Campaign) note(r *rig.Rig, t *lab.Trial, fault *lab.Fault, programs int) error {
	const mostAttempts = 3
	c.lock.Lock()
	c.tally.Programs += programs
	isNew := false
	if fault != nil && r.Err() == nil {
		c.tally.Faulty++
		group := fault.Group()
		// Code that verifies makes a better example, so it is given a chance to turn up.
		c.met[group]++
		if !c.taken[group] && c.attempts[group] < mostAttempts && (!fault.Invalid || c.met[group] > 2 || time.Until(c.deadline) < c.Time/2 || c.Programs > 0) {
			isNew, c.taken[group] = true, true
			c.attempts[group]++
		}
	}
	c.Progress(c.tally)
	c.lock.Unlock()
	if !isNew {
		return nil
	}
	reducer := reduce.Reducer{Rig: r, Native: fault.Stage == rig.Native, OnlyOrdinary: true, Deadline: c.deadline.Add(grace), Progress: func(*rig.Program) {}}
	if fault.Fatal {
		reducer.Deadline = time.Now().Add(min(time.Until(reducer.Deadline), 3*r.Limit))
	}
	result, _ := reducer.Fault(t.Program) // one that cannot be confirmed is no finding
	release, _ := r.Release()

	c.lock.Lock()
	defer c.lock.Unlock()
	if result == nil || c.saved[result.Fault.Group()] {
		c.taken[fault.Group()] = c.saved[fault.Group()]
		return nil
	}
	return c.save(result, release)
}

var unfitForName = regexp.MustCompile(`[^a-zA-Z0-9]+`)

// save never writes over a file, which an earlier campaign may have left.
func (c *Campaign) save(result *reduce.Result, release string) error {
	f := result.Fault
	base := strings.Trim(unfitForName.ReplaceAllString(string(f.Stage)+"-"+f.Rule, "-"), "-")
	if !result.Confirmed {
		base = "unconfirmed-" + base
	}
	found := Finding{Fault: f}
	for n := 1; found.File == "" || slices.ContainsFunc([]string{found.File, found.Report}, exists); n++ {
		name := filepath.Join(c.Dir, fmt.Sprint(base, "-", n))
		found.File, found.Report = name+".el", name+".txt"
	}
	var report strings.Builder
	result.Report(&report, release, found.File, c.Rig.Build.CompileWith)
	if err := errors.Join(os.WriteFile(found.File, []byte(result.Source()), 0o666), os.WriteFile(found.Report, []byte(report.String()), 0o666)); err != nil {
		return err
	}
	if result.Confirmed {
		c.taken[f.Group()], c.saved[f.Group()] = true, true
		c.tally.Distinct++
		c.Found(found)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
