// Package survey goes through many compiled files at once, and says what they hold.
package survey

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"elcdbg/internal/base/crash"
	"elcdbg/internal/base/pathname"
	"elcdbg/internal/base/problem"
)

// Files returns the paths, with each folder replaced by the .elc and .elc.gz
// files under it. What cannot be searched is added to problems.
func Files(paths []string, problems *problem.List) []string { return search(paths, problems, ".elc") }

// search takes from each folder the files with the first of the suffixes that any has.
func search(paths []string, problems *problem.List, suffixes ...string) []string {
	var files []string
	for _, root := range paths {
		if info, err := os.Stat(root); err != nil || !info.IsDir() || root == "-" {
			files = append(files, root)
			continue
		}
		found := filesUnder(root, problems, suffixes)
		if len(found) == 0 {
			problems.Add(problem.BadInput, "%s: no .elc files in this folder", root)
		}
		files = append(files, found...)
	}
	return files
}

func filesUnder(root string, problems *problem.List, suffixes []string) []string {
	files := map[string][]string{}
	// The separator makes the walk enter a root that is a link to a folder.
	_ = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			problems.Add(problem.BadInput, "%v", err)
		} else if suffix := pathname.Kind(path); slices.Contains(suffixes, suffix) && isFile(path, entry) {
			files[suffix] = append(files[suffix], path)
		}
		return nil
	})
	for _, suffix := range suffixes {
		if files[suffix] != nil {
			return files[suffix]
		}
	}
	return nil
}

// isFile leaves out pipes and devices, whose reading may never end.
func isFile(path string, entry fs.DirEntry) bool {
	if entry.Type().IsRegular() {
		return true
	}
	target, err := os.Stat(path)
	return err == nil && target.Mode().IsRegular()
}

// Map yields work's result for each file, in order, working ahead on every core.
func Map[F, T any](files []F, work func(file F) T) iter.Seq[T] {
	return func(yield func(T) bool) {
		// Little outlives each file, so the collector would run all the time. It
		// counts these pages, which are never touched, as live.
		defer runtime.KeepAlive(make([]byte, 32<<20))
		// Files differ much in size, so the others must be able to run well ahead of a large one.
		ahead, busy := 32*runtime.GOMAXPROCS(0), make(chan struct{}, runtime.GOMAXPROCS(0))
		results, done := make([]T, len(files)), make([]chan error, len(files))
		for i := -ahead; i < len(files); i++ {
			if next := i + ahead; next < len(files) {
				done[next] = make(chan error, 1)
				go func() {
					busy <- struct{}{}
					defer func() { <-busy }()
					done[next] <- crash.Contain(func() error { results[next] = work(files[next]); return nil })
				}()
			}
			if i < 0 {
				continue
			}
			if err := <-done[i]; err != nil {
				panic(err) // Only the caller's goroutine can report it.
			}
			if !yield(results[i]) {
				return
			}
			clear(results[i : i+1])
		}
	}
}
