package rehearsal

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/debug/history/memory"
	"elcdbg/internal/source/compile"
	"elcdbg/internal/source/snippet"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Stage is a machine that is put back for each run, so that every one starts as in a
// fresh Emacs, and what files have in common is loaded once. One goroutine at a time may use it.
type Stage struct {
	setup   *loader.Setup
	m       *vm.Machine
	keeper  *memory.Keeper
	bundled []string // Emacs's own folders

	// marks are states on the way to where the runs of a file start, which is the last.
	marks []mark
	// homes is the file that defined each function since the machine was made.
	homes map[*lisp.Symbol]string
}

// mark is the state of the machine after some steps.
type mark struct {
	steps []string
	image memory.Image
	homes map[*lisp.Symbol]string
}

// NewStage returns a stage for the Emacs of a setup.
func NewStage(setup *loader.Setup) *Stage { return &Stage{setup: setup.Plain()} }

// Close ends what the machine has begun.
func (s *Stage) Close() {
	if s.m != nil {
		s.m.Close()
	}
}

const (
	// mostSteps ends a macro or a file that would run for ever.
	mostSteps = 2_000_000_000
	// worthMarking is the instructions that cost more than an image of the machine.
	worthMarking = 300_000
)

var (
	symLoadPath     = lisp.Known("load-path")
	symLoadFileName = lisp.Known("load-file-name")
)

// step is a part of the way to a start. Steps of one name do the same.
type step struct {
	name string
	do   func() error
}

// prepare brings the machine to where the runs of a source start.
func (s *Stage) prepare(ctx context.Context, source string, leading []string, options compile.Options) error {
	steps, err := s.stepsTo(source, leading, options)
	if err != nil {
		return err
	}
	var names []string
	for _, step := range steps {
		names = append(names, step.name)
	}
	s.marks = slices.DeleteFunc(s.marks, func(m mark) bool { return len(m.steps) > len(names) || !slices.Equal(m.steps, names[:len(m.steps)]) })
	done := 0
	if len(s.marks) > 0 {
		s.rewind()
		done = len(s.marks[len(s.marks)-1].steps)
	} else if err := s.start(); err != nil {
		return err
	}
	for clock := s.m.Clock(); done < len(steps); done++ {
		// What fails here fails again in the file's own run, where it is reported.
		if err := s.run(ctx, steps[done].do); ctx.Err() != nil {
			s.marks = nil
			return err
		}
		if done == 0 || done == len(steps)-1 || s.m.Clock()-clock > worthMarking {
			s.marks, clock = append(s.marks, mark{names[:done+1], s.keeper.Take(), maps.Clone(s.homes)}), s.m.Clock()
		}
	}
	return nil
}

func (s *Stage) stepsTo(source string, leading []string, options compile.Options) ([]step, error) {
	where := loader.Options{Beside: source, LoadPath: options.LoadPath, Elpa: options.Elpa}
	folders, err := where.Folders()
	if err != nil {
		return nil, err
	}
	given, err := loader.Options{LoadPath: options.LoadPath}.Folders()
	if err != nil {
		return nil, err
	}
	home, autoloads := filepath.ToSlash(filepath.Dir(source)), where.Autoloads()
	furnish := func(lists ...[]string) step {
		return step{strings.Join(slices.Concat(lists...), "\x00"), func() error {
			args := []lisp.Value{lisp.Str(home)}
			for _, list := range lists {
				var names lisp.ListBuilder
				for _, name := range list {
					names.Add(lisp.Str(name))
				}
				args = append(args, names.List())
			}
			_, err := s.call(snippet.Furnish, args...)
			return err
		}}
	}
	// The packages come first, and in one order, so that those of one folder share that step.
	packages := slices.Clone(folders)
	if !slices.ContainsFunc(autoloads, func(file string) bool { return filepath.ToSlash(filepath.Dir(file)) == home }) {
		packages = slices.DeleteFunc(packages, func(folder string) bool { return folder == home })
	}
	slices.Sort(packages)
	steps := []step{furnish(packages, autoloads, nil), furnish(append(given, home), nil, options.Libraries)}
	for _, feature := range leading {
		steps = append(steps, step{feature, func() error { return s.require(feature) }})
	}
	return steps, nil
}

func (s *Stage) require(feature string) error {
	_, err := s.m.Call(s.m.Intern("require"), s.m.Intern(feature))
	return err
}

func (s *Stage) start() (err error) {
	s.Close()
	if s.m, err = s.setup.Machine(nil, nil); err != nil {
		return err
	}
	s.keeper, s.homes, s.bundled = memory.NewKeeper(s.m), map[*lisp.Symbol]string{}, nil
	for folder := range s.m.Value(symLoadPath).Items {
		s.bundled = append(s.bundled, s.m.Princ(folder)+"/")
	}
	s.m.OnRedefine(func(symbol *lisp.Symbol, _ lisp.Value) {
		if file := s.m.Value(symLoadFileName); file.IsString() {
			s.homes[symbol] = file.Str().String()
		} else {
			s.homes[symbol] = ""
		}
	})
	return nil
}

// rewind puts the machine back to the last mark.
func (s *Stage) rewind() {
	last := s.marks[len(s.marks)-1]
	last.image.Restore()
	s.homes = maps.Clone(last.homes)
}

func (s *Stage) run(ctx context.Context, body func() error) error {
	defer context.AfterFunc(ctx, s.m.Interrupt)()
	s.m.SetLimit(mostSteps)
	_, err := s.m.Run(func() (lisp.Value, error) { return lisp.Nil, body() })
	return err
}

// call calls the function that some Lisp source is.
func (s *Stage) call(source string, args ...lisp.Value) (lisp.Value, error) {
	function, err := loader.ReadExpression(s.m.Heap, source)
	if err == nil {
		function, err = s.m.Eval(function, lisp.T)
	}
	if err != nil {
		return lisp.Nil, err
	}
	return s.m.Call(function, args...)
}

// isEmacs reports whether a function is defined by Emacs, and not by the source that is rehearsed.
func (s *Stage) isEmacs(function lisp.Value, source string) bool {
	home, known := s.homes[s.m.Symbol(function)]
	if !known {
		return s.m.Function(function).IsTrue()
	}
	return home != source && slices.ContainsFunc(s.bundled, func(folder string) bool { return strings.HasPrefix(home, folder) })
}

func compiledName(source string) string { return strings.TrimSuffix(source, ".gz") + "c" }
