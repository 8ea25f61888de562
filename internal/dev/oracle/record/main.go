// Record has each installed Emacs compile the files of testdata/forms and
// testdata/programs, and notes its answer to each form and the LIMPLE of each
// function.
//
// Usage:
//
//	go run ./internal/dev/oracle/record [NAME...]
//
// A NAME has no ".el" and may be a pattern such as '*'. Without one, the files
// whose recordings are stale are recorded.
package main

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"elcdbg/internal/dev/oracle"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(patterns []string) error {
	sources, err := selectSources(patterns)
	if err != nil {
		return err
	}
	installed, err := oracle.Installed()
	if err != nil {
		return err
	}
	var failures []error
	for _, version := range slices.Concat(oracle.Versions, oracle.Others) {
		i := slices.IndexFunc(installed, func(e oracle.Emacs) bool { return e.Version == version })
		if slices.Contains(oracle.Others, version) {
			if i >= 0 {
				failures = append(failures, recordAnswers(installed[i], sources, len(patterns) > 0))
			}
			continue
		} else if i < 0 {
			failures = append(failures, fmt.Errorf("no Emacs %d; list one in ELCDBG_TEST_EMACS", version))
			continue
		}
		for _, source := range sources {
			var err error
			if len(patterns) > 0 || source.Stale(version) {
				err = record(installed[i], source)
			} else if _, stale := source.Limple(version); stale == nil {
				continue
			}
			if err == nil {
				err = source.RecordLimple(installed[i])
			}
			if err != nil {
				failures = append(failures, fmt.Errorf("%s.el, Emacs %d: %w", source.Name, version, err))
				continue
			}
			fmt.Printf("recorded %s/%d/%s\n", source.Dir, version, source.Name)
		}
	}
	return errors.Join(failures...)
}

// recordAnswers records only the forms, and no LIMPLE.
func recordAnswers(emacs oracle.Emacs, sources []oracle.Source, again bool) error {
	var failures []error
	for _, source := range sources {
		if source.Dir != "forms" || !again && !source.Stale(emacs.Version) {
			continue
		}
		if err := record(emacs, source); err != nil {
			failures = append(failures, fmt.Errorf("%s.el, Emacs %d: %w", source.Name, emacs.Version, err))
		} else {
			fmt.Printf("recorded %s/%d/%s\n", source.Dir, emacs.Version, source.Name)
		}
	}
	return errors.Join(failures...)
}

func selectSources(patterns []string) ([]oracle.Source, error) {
	all := oracle.Sources("forms", "programs")
	if len(patterns) == 0 {
		return all, nil
	}
	var selected []oracle.Source
	for _, pattern := range patterns {
		before := len(selected)
		for _, source := range all {
			if ok, _ := path.Match(pattern, source.Name); ok {
				selected = append(selected, source)
			}
		}
		if len(selected) == before {
			return nil, fmt.Errorf("no %s.el in testdata/forms or testdata/programs", pattern)
		}
	}
	return selected, nil
}
