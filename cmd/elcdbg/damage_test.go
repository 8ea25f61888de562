package main

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/survey"
	"elcdbg/internal/base/crash"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

var (
	damageCopies  = flag.Int("damage.copies", 100, "how many damaged copies to try")
	damageFirst   = flag.Int("damage.first", 0, "the number of the first copy, which is its seed")
	damageFolders = flag.String("damage.folders", oracle.Testdata("programs"), "the list of folders whose .elc files are damaged")
	damageEmacs   = flag.String("damage.emacs", "none", "the Emacs whose library the copies run on")
)

// harms are the ways in which a file gets damaged at a place.
var harms = []func(r *rand.Rand, data []byte, at int) []byte{
	func(r *rand.Rand, data []byte, at int) []byte { data[at] ^= 1 << r.IntN(8); return data },
	func(r *rand.Rand, data []byte, at int) []byte { data[at] = byte(r.IntN(256)); return data },
	func(_ *rand.Rand, data []byte, at int) []byte { return data[:at+1] },
	func(r *rand.Rand, data []byte, at int) []byte { clear(stretch(r, data, at)); return data },
	func(r *rand.Rand, data []byte, at int) []byte {
		return slices.Delete(data, at+1, at+len(stretch(r, data, at)))
	},
	func(r *rand.Rand, data []byte, at int) []byte {
		return slices.Insert(data, r.IntN(len(data)), stretch(r, data, at)...)
	},
	func(r *rand.Rand, data []byte, at int) []byte {
		syntax := strings.Fields(`( ) [ ] " \ . ' #[ #( #s( #1= #1# #$ #@9 #^[ nil -1 99999999999 1e999`)
		return slices.Insert(data, at, []byte(syntax[r.IntN(len(syntax))])...)
	},
	// The last two leave the file readable, and so reach the verifier and the machine.
	func(r *rand.Rand, data []byte, at int) []byte {
		if i := bytes.IndexAny(data[at:], "01234567"); i >= 0 {
			data[at+i] = '0' + byte(r.IntN(8))
		}
		return data
	},
	func(r *rand.Rand, data []byte, at int) []byte {
		if i := bytes.Index(data[at:], []byte(`\30`)); i >= 0 {
			data = slices.Replace(data, at+i, min(at+i+4, len(data)), fmt.Appendf(nil, `\%03o`, r.IntN(256))...)
		}
		return data
	},
}

func stretch(r *rand.Rand, data []byte, at int) []byte {
	return data[at:min(len(data), at+1+r.IntN(1<<r.IntN(10)))]
}

// callsInto returns flags that call some of a file's functions.
func callsInto(r *rand.Rand, file *loader.File) (flags []string) {
	contents := file.Scan()
	values := []string{"nil", "2", `"ab"`, "'(1 2)", "'car"}
	for _, i := range r.Perm(len(contents.Functions)) {
		if f := contents.Functions[i]; f.Kind == loader.Defun && len(flags) < 40 {
			name := contents.Heap.Prin1(f.Symbol)
			flags = append(flags, "-e", fmt.Sprintf("(apply '%s (make-list (car (func-arity '%[1]s)) %s))", name, values[r.IntN(len(values))]))
		}
	}
	return append(flags, "-e", "t")
}

// TestDamagedFiles runs in this process, since starting one would take most of the time.
func TestDamagedFiles(t *testing.T) {
	const largest = 64 << 10
	files := slices.DeleteFunc(survey.Files(filepath.SplitList(*damageFolders), new(problem.List)), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.Size() > largest
	})
	path := filepath.Join(t.TempDir(), "damaged.elc")
	statuses := map[string]*[4]int{"info": {}, "disasm": {}, "check": {}, "run": {}}
	for seed := *damageFirst; seed < *damageFirst+*damageCopies; seed++ {
		r := rand.New(rand.NewPCG(uint64(seed), 0))
		file, err := loader.OpenFile(files[r.IntN(len(files))], nil)
		if err != nil {
			t.Fatal(err)
		}
		data := bytes.Clone(file.Data)
		for range 1 + r.IntN(1<<r.IntN(4)) {
			data = harms[r.IntN(len(harms))](r, data, r.IntN(len(data)))
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		for _, args := range [][]string{
			{"info"},
			{"disasm", "--format", []string{"text", "emacs", "dot"}[seed%3]},
			{"check"},
			append([]string{"run", "--json", "--max-steps", "20000"}, callsInto(r, file)...),
		} {
			what := fmt.Sprintf("%s of copy %d, made of %s", args[0], seed, file.Name)
			statuses[args[0]][survive(t, what, append(args, path, "--emacs", *damageEmacs, "-L", filepath.Dir(file.Name)))]++
		}
	}
	for _, name := range []string{"info", "disasm", "check", "run"} {
		t.Logf("%s of copies of %d files: %v with the exit statuses 0 to 3", name, len(files), *statuses[name])
		if statuses[name][cli.BadInput] == *damageCopies && *damageCopies > 10 {
			t.Errorf("%s refused every copy, so little was tried", name)
		}
	}
}

// survive runs elcdbg, which may end in any way but by a panic or not at all.
func survive(t *testing.T, what string, args []string) cli.Status {
	defer time.AfterFunc(time.Minute, func() { panic("no end to " + what) }).Stop()
	var messages strings.Builder
	root := newRoot()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(""))
	root.SetOut(&messages)
	root.SetErr(&messages)
	status := cli.Report(&messages, crash.Contain(root.Execute))
	if _, bug, found := strings.Cut(messages.String(), "elcdbg has a bug"); found {
		t.Errorf("%s: %.300s", what, bug)
	}
	return status
}
