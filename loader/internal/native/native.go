// Package native finds, in compiled files, the byte-code of the functions that a
// captured Emacs had as machine code.
package native

import (
	"crypto/md5" //nolint:gosec // Emacs names .eln files by it.
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"elcdbg/loader/internal/elc"
	"elcdbg/loader/internal/image"
	"elcdbg/vm/lisp"
)

// unitName is BASE-PATH-CONTENT.eln, with hashes of where BASE.el is and what it holds.
var unitName = regexp.MustCompile(`(?s)^(.*?)(?:-[0-9a-f]{8}-([0-9a-f]{8}))?\.eln$`)

// Find sets the Code of the functions that it finds. It returns the compiled files
// that have changed since Emacs loaded their native code.
func Find(request *image.Natives) (changed []string) {
	var units []string
	functions := map[string][]*image.Native{}
	for _, f := range request.Functions {
		if functions[f.Unit] == nil {
			units = append(units, f.Unit)
		}
		functions[f.Unit] = append(functions[f.Unit], f)
	}
	files := map[string][]string{}
	for _, loaded := range request.Loaded {
		stem := strings.TrimSuffix(loaded, ".gz")
		stem = strings.TrimSuffix(stem, filepath.Ext(stem))
		files[filepath.Base(stem)] = append(files[filepath.Base(stem)], stem)
	}
	for _, unit := range units {
		name := unitName.FindStringSubmatch(filepath.Base(unit))
		if name == nil {
			continue
		}
		stems := files[name[1]]
		if stems == nil { // It was loaded by the name of the .eln.
			for _, folder := range request.Folders {
				stems = append(stems, filepath.Join(folder, name[1]))
			}
		}
		if file, stem := choose(request.Heap, stems, functions[unit]); file != nil {
			file.assign(unit, functions[unit])
			if hasChanged(stem, name[2], request.Started) {
				changed = append(changed, file.Name)
			}
		}
	}
	return changed
}

// compiled is an .elc file, with the functions that its top-level forms define.
type compiled struct {
	*elc.Contents
	named map[string]lisp.Value
}

// choose opens, of the files that have one name, the one that defines most functions.
func choose(h *lisp.Heap, stems []string, functions []*image.Native) (best *compiled, bestStem string) {
	most := -1
	for _, stem := range stems {
		file := open(h, stem)
		if file == nil {
			continue
		}
		count := 0
		for _, f := range functions {
			if file.named[f.Name].IsTrue() {
				count++
			}
		}
		if count > most {
			best, bestStem, most = file, stem, count
		}
	}
	return best, bestStem
}

func open(h *lisp.Heap, stem string) *compiled {
	name := existing(stem+".elc", stem+".elc.gz")
	if name == "" {
		return nil
	}
	file, err := elc.Open(name, nil)
	if err != nil {
		return nil
	}
	c := &compiled{file.ScanInto(h), map[string]lisp.Value{}}
	for _, form := range c.Forms {
		if v := form.Value; v.Car().Name() == "defalias" && v.Nth(2).Func() != nil {
			c.named[v.Nth(1).Nth(1).Name()] = v.Nth(2)
		}
	}
	return c
}

// existing returns the first name that is a plain file's. A capture could name a pipe.
func existing(names ...string) string {
	for _, name := range names {
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			return name
		}
	}
	return ""
}

func (c *compiled) assign(unit string, functions []*image.Native) {
	lambdas := slices.DeleteFunc(slices.Clone(functions), func(f *image.Native) bool {
		f.Code = c.named[f.Name]
		return lambdaNumber(f.Name) < 0
	})
	if len(lambdas) > 0 {
		c.assignLambdas(unit, lambdas)
	}
}

// hasChanged reports whether STEM.elc was written after Emacs started, from another
// source than the one with that hash.
func hasChanged(stem, hash string, started int64) bool {
	if info, err := os.Stat(stem + ".elc"); err != nil || info.ModTime().Unix() < started {
		return false
	}
	source, err := elc.ReadFile(existing(stem+".el", stem+".el.gz"))
	return err != nil || fmt.Sprintf("%.4x", md5.Sum(source)) != hash //nolint:gosec
}
