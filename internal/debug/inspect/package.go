package inspect

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/loader"
	"elcdbg/vm/lisp"
)

// stemOf returns the name of the library in a file.
func stemOf(file string) string {
	stem, _, _ := strings.Cut(filepath.Base(file), ".el")
	return stem
}

func hasStem(name, stem string) bool { return name == stem || strings.HasPrefix(name, stem+"-") }

// inPackage returns the test of whether a file is of the package of the one being debugged.
// Those beside it are, if the folder is named for it; else only those that are so named.
func (p *File) inPackage() func(file string) bool {
	folderOf := func(file string) string {
		folder, _ := filepath.Abs(filepath.Dir(file)) // If that fails, so did opening the file.
		return folder
	}
	folder, stem := folderOf(p.Setup.File().Name), stemOf(p.Setup.File().Name)
	prefix, _, _ := strings.Cut(stem, "-")
	named := hasStem(filepath.Base(folder), prefix) || filepath.Base(folder) == "lisp" && hasStem(filepath.Base(filepath.Dir(folder)), prefix)
	return func(file string) bool { return folderOf(file) == folder && (named || hasStem(stemOf(file), stem)) }
}

// PackageFunctions lists the code objects that have been loaded from the other files of the
// package being debugged.
func (p *Program) PackageFunctions() (list []*loader.Function) {
	if p.catchUp(); p.Setup.File() == nil {
		return nil
	}
	inPackage := p.inPackage()
	for _, file := range slices.Sorted(maps.Keys(p.indexes)) {
		if index := p.indexes[file]; index != p.own && inPackage(file) {
			list = append(list, slices.DeleteFunc(slices.Clone(index.Functions), (*loader.Function).IsForm)...)
		}
	}
	return list
}

// PackageAutoloads lists the functions that are named for that package and have yet to be loaded.
func (p *Program) PackageAutoloads() (list []lisp.Value) {
	if p.Setup.File() == nil {
		return nil
	}
	stem := stemOf(p.Setup.File().Name)
	for _, symbol := range p.M.Obarray().Symbols() {
		if hasStem(symbol.Name(), stem) && p.M.Function(symbol.Value()).Car().Name() == "autoload" {
			list = append(list, symbol.Value())
		}
	}
	return list
}
