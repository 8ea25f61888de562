package primitives_test

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	callsEach = flag.Int("calls", 120, "how often the awkward tests call each primitive")
	seed      = flag.Uint64("seed", 1, "the seed of the awkward tests")
)

const (
	awkwardSteps = 20_000
	// plainValues is how many of the first values are nil, t and small numbers.
	plainValues = 7
	// patience is far more than a call takes, unless it will never end.
	patience = 10 * time.Second
)

// A caller calls primitives with the values of testdata/awkward.el, and takes back
// what each call did. Writes stay in memory, as in any machine.
type caller struct {
	*testing.T
	m       *vm.Machine
	setup   *loader.Setup
	values  []lisp.Value
	sources []string
	// current describes the call under way, for the report of one that hangs.
	current atomic.Pointer[func() string]
	faults  map[string]bool
	passes  map[string][]int // by predicate
}

// eachCaller runs test with the library of each Emacs, or with none.
func eachCaller(t *testing.T, test func(*caller)) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(512 << 20))
	for _, version := range oracle.Versions {
		t.Run(fmt.Sprint(version), func(t *testing.T) {
			options := loader.Options{Emacs: "none", Version: version, Dir: t.TempDir(), Env: oracle.Environment()}
			if emacs, ok := oracle.Find(t, version); ok {
				options.Emacs = emacs.Path
			}
			c := &caller{T: t, faults: map[string]bool{}, passes: map[string][]int{}}
			var err error
			if c.setup, err = loader.NewSetup(t.Context(), options); err != nil {
				t.Fatal(err)
			}
			c.start()
			go c.watch()
			test(c)
		})
	}
}

// start makes a machine and the values.
func (c *caller) start() {
	text, err := os.ReadFile(oracle.Testdata("awkward.el"))
	if err == nil {
		c.m, err = c.setup.Machine(nil, nil)
	}
	if err != nil {
		c.Fatal(err)
	}
	c.values, c.sources = nil, nil
	for r := lisp.NewReader(c.m.Heap, text); r.More(); {
		start := r.Offset()
		form, err := r.Read()
		if err == nil {
			form, err = c.m.Run(func() (lisp.Value, error) { return c.m.Eval(form, lisp.T) })
		}
		source := strings.Join(strings.Fields(string(text[start:r.Offset()])), " ")
		if err != nil {
			c.Fatalf("%s: %v", source, err)
		}
		c.values, c.sources = append(c.values, form), append(c.sources, source)
	}
}

// watch ends the process if a call hangs, as nothing else can stop it.
func (c *caller) watch() {
	for last := c.current.Load(); ; {
		select {
		case <-c.Context().Done():
			return
		case <-time.After(patience):
		}
		now := c.current.Load()
		if now == last && now != nil {
			debug.SetTraceback("all")
			panic("no end to " + (*now)())
		}
		last = now
	}
}

func (c *caller) primitives() (subrs []*lisp.Subr) {
	for _, p := range c.setup.Primitives() {
		if subr := c.m.Function(c.m.Intern(p.Name)).Subr(); subr != nil && p.Supported {
			subrs = append(subrs, subr)
		}
	}
	return subrs
}

// A call names a primitive, and gives its arguments by their place among the values.
type call struct {
	name string
	args []int
	// variable, if set, is bound to the value at setting.
	variable string
	setting  int
}

func (c *caller) describe(k call) string {
	text := "(" + k.name
	for _, arg := range k.args {
		text += " " + c.sources[arg]
	}
	if k.variable != "" {
		return fmt.Sprintf("(let ((%s %s)) %s))", k.variable, c.sources[k.setting], text)
	}
	return text + ")"
}

var panicSite = regexp.MustCompile(`(?s)\npanic\(.*?\n\t\S*elcdbg\S*?/(\S+:\d+)`)

// An outcome is how a call ended.
type outcome struct {
	worked, slow bool
	// After a wrong-type-argument, the test that failed and the value that failed it.
	predicate string
	culprit   lisp.Value
}

// try makes a call. Any Lisp error is fine; a Go panic is not.
func (c *caller) try(k call) (o outcome) {
	c.current.Store(new(func() string { return c.describe(k) }))
	defer func() {
		c.current.Store(nil)
		if cause := recover(); cause != nil {
			if site := string(panicSite.FindSubmatch(debug.Stack())[1]); !c.faults[site] {
				c.faults[site] = true
				c.Errorf("%s: %v, at %s", c.describe(k), cause, site)
			}
			c.start()
			o.slow = true
		}
	}()
	m := c.m
	_ = m.Look(awkwardSteps, func() error {
		v, err := m.Run(func() (lisp.Value, error) { return c.perform(k) })
		m.Preview(v, 100) // A malformed result shows when it is printed.
		o.worked = err == nil && v.IsTrue()
		_, o.slow = errors.AsType[*vm.LimitError](err)
		if signal, ok := errors.AsType[*lisp.Signal](err); ok && signal.Symbol.Name() == "wrong-type-argument" {
			o.predicate, o.culprit = signal.Data.Car().Name(), signal.Data.Nth(1)
		}
		return nil
	})
	return o
}

func (c *caller) perform(k call) (lisp.Value, error) {
	m, name, args := c.m, c.m.Intern(k.name), make([]lisp.Value, len(k.args))
	for i, arg := range k.args {
		args[i] = c.values[arg]
	}
	if k.variable != "" {
		if err := m.Bind(m.Intern(k.variable), c.values[k.setting]); err != nil {
			return lisp.Nil, err
		}
	}
	if subr := m.Function(name).Subr(); subr != nil && subr.Max == lisp.Unevalled {
		return m.Eval(lisp.Cons(name, lisp.List(args...)), lisp.T)
	}
	return m.Call(name, args...)
}

// passing returns the places of the values that pass a predicate.
func (c *caller) passing(predicate string) []int {
	places, known := c.passes[predicate]
	if !known {
		for i := range c.values {
			if c.try(call{name: predicate, args: []int{i}}).worked {
				places = append(places, i)
			}
		}
		c.passes[predicate] = places
	}
	return places
}

// explore calls a primitive many times, and returns the calls that worked. Random
// arguments would seldom pass its first checks, so one that is refused for its type
// is replaced by one of that type, and calls that worked are varied.
func (c *caller) explore(subr *lisp.Subr, times int) (good []call) {
	random := rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(subr.Name)))))
	most := subr.Max
	switch {
	case most < 0:
		most = subr.Min + 4
	case most == 0:
		times = 1
	}
	args, last := make([]int, subr.Min), outcome{}
	for slow := 0; times > 0 && slow < 10; times-- {
		args = slices.Clone(args)
		at := slices.IndexFunc(args, func(arg int) bool { return c.values[arg] == last.culprit })
		if fit := c.passing(last.predicate); at >= 0 && len(fit) > 0 && random.IntN(8) > 0 {
			args[at] = fit[random.IntN(len(fit))]
		} else if most > 0 {
			if len(good) > 0 && random.IntN(2) == 0 {
				args = slices.Clone(good[random.IntN(len(good))].args)
			}
			at = random.IntN(most)
			args = append(args, make([]int, max(0, at+1-len(args)))...)
			if args[at] = random.IntN(len(c.values)); random.IntN(4) == 0 {
				args[at] %= plainValues
			}
		}
		k := call{name: subr.Name, args: args}
		if last = c.try(k); last.worked {
			good = append(good, k)
		} else if last.slow {
			slow++
		}
	}
	if len(good) == 0 {
		good = append(good, call{name: subr.Name, args: args})
	}
	return good
}

func TestAwkwardArguments(t *testing.T) {
	eachCaller(t, func(c *caller) {
		for _, subr := range c.primitives() {
			c.explore(subr, *callsEach)
		}
	})
}

// Primitives also read variables, which a program can set to anything.
func TestAwkwardVariables(t *testing.T) {
	eachCaller(t, func(c *caller) {
		var variables []string
		// An empty heap has just the symbols that our Go code names.
		for _, named := range lisp.NewHeap(c.m.Version).Obarray().Symbols() {
			if s := c.m.Symbol(c.m.Intern(named.Name())); s.Has(lisp.Special) && !s.Has(lisp.Constant) {
				variables = append(variables, s.Name())
			}
		}
		random := rand.New(rand.NewPCG(*seed, 0))
		for _, subr := range c.primitives() {
			good := c.explore(subr, *callsEach/8)
			for i := 0; i < *callsEach/6; i++ {
				k := good[random.IntN(len(good))]
				k.variable, k.setting = variables[random.IntN(len(variables))], random.IntN(len(c.values))
				c.try(k)
			}
		}
	})
}
