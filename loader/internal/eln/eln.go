// Package eln reads the files that Emacs's native compiler makes, as data. It
// never loads one.
package eln

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"elcdbg/loader/internal/elc"
	"elcdbg/vm/lisp"
)

// File is what a natively compiled file says of itself.
type File struct {
	// Contents has the byte-code that is left: of top-level forms, macros, closures
	// and functions at speed -1. Its Release is known only from the folder's name.
	*elc.Contents
	// ABI is the comp-abi-hash of the one build of Emacs that can load it.
	ABI string
	// Speed and Debug are the values that native-comp-speed and native-comp-debug had.
	Speed, Debug int
	// Compiler is the version of libgccjit, or "".
	Compiler string
	// Machine names the processor, such as "x86_64".
	Machine string
	// Compiled are the functions in machine code, as they are defined at loading.
	Compiled []Function
	// Constants are those of all the functions, pooled, with their inferred types.
	Constants []lisp.Value
}

// Is reports whether a file is meant as native code: it is ELF, or is named so.
func Is(name string, data []byte) bool {
	return bytes.HasPrefix(data, []byte(elf.ELFMAG)) || filepath.Ext(name) == ".eln"
}

var errNotEln = errors.New("not an .elc or .eln file: it is in ELF format, but Emacs's native compiler did not make it")

// foreign tells the containers that other systems use by their first bytes.
var foreign = []struct{ prefix, format string }{
	{"\xcf\xfa\xed\xfe", "Mach-O format, for macOS"},
	{"\xce\xfa\xed\xfe", "Mach-O format, for macOS"},
	{"\xca\xfe\xba\xbe", "Mach-O format, for macOS"},
	{"MZ", "PE format, for Windows"},
}

// Parse reads the content of an .eln file.
func Parse(name string, data []byte) (*File, error) {
	for _, other := range foreign {
		if bytes.HasPrefix(data, []byte(other.prefix)) {
			return nil, fmt.Errorf("%s: an .eln in %s; only ELF can be read, so use the .elc of the same source", name, other.format)
		}
	}
	f, err := parse(name, data)
	switch {
	case err == nil:
		return f, nil
	case errors.Is(err, errNotEln):
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(data) == 0:
		err = errors.New("it is empty")
	case !bytes.HasPrefix(data, []byte(elf.ELFMAG)):
		err = errors.New("it does not start as an ELF file does")
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("it is cut short")
	}
	return nil, fmt.Errorf("%s: cannot read this .eln: %w", name, err)
}

// pools are the objects that the compiler prints into a file.
type pools struct {
	abi, options lisp.Value
	constants    lisp.Value // of the functions
	forms        lisp.Value // at top level
	loading      lisp.Value // what defines the functions
	docs         lisp.Value
}

func parse(name string, data []byte) (*File, error) {
	o, err := openObject(data)
	if err != nil {
		return nil, err
	}
	if _, ok := o.symbols["comp_unit"]; !ok {
		return nil, errNotEln
	}
	// Only the syntax and the opcodes hang on this, so it need not be exact.
	version := 28
	if _, ok := o.symbols["f_symbols_with_pos_enabled_reloc"]; ok {
		version = 30
	}
	heap := lisp.NewHeap(version)
	p, err := readPools(o, heap)
	if err != nil {
		return nil, err
	}
	f := &File{ABI: p.abi.Str().String(), Constants: p.constants.Slots()}
	f.Machine = strings.ToLower(strings.TrimPrefix(o.Machine.String(), "EM_"))
	f.Contents = &elc.Contents{
		File: &elc.File{Name: name, Release: releaseOf(name, f.ABI), Version: version}, Index: elc.NewIndex(nil), Heap: heap,
	}
	f.noteOptions(p.options)
	if f.Compiled, err = functions(o, p); err != nil {
		return nil, err
	}
	f.index(p)
	return f, nil
}

func readPools(o *object, heap *lisp.Heap) (p pools, err error) {
	for _, blob := range []struct {
		name string
		into *lisp.Value
		kind lisp.Kind
	}{
		{"freloc_hash_blob", &p.abi, lisp.KindString},
		{"text_optim_qly_blob", &p.options, lisp.KindCons},
		{"text_data_reloc_blob", &p.constants, lisp.KindVector},
		{"text_data_reloc_imp_blob", &p.forms, lisp.KindVector},
		{"text_data_reloc_eph_blob", &p.loading, lisp.KindVector},
		{"text_data_fdoc_blob", &p.docs, lisp.KindVector},
	} {
		if _, ok := o.symbols[blob.name]; !ok && blob.into == &p.forms {
			continue // Emacs 31 pools them with the constants.
		}
		text, err := o.blob(blob.name)
		if err != nil {
			return p, err
		}
		if *blob.into, err = lisp.NewReader(heap, text).Read(); err != nil {
			return p, fmt.Errorf("%s is not Lisp text: %.200s", blob.name, err.Error())
		} else if !blob.into.Is(blob.kind) {
			return p, fmt.Errorf("%s holds the wrong kind of object", blob.name)
		}
	}
	return p, nil
}

// releaseOf returns the version of Emacs in the name of the folder VERSION-ABI
// that a file lies in, or "".
func releaseOf(name, abi string) string {
	path, _ := filepath.Abs(name)
	folder := filepath.Dir(path)
	if filepath.Base(folder) == "preloaded" {
		folder = filepath.Dir(folder)
	}
	if release, ok := strings.CutSuffix(filepath.Base(folder), "-"+abi); ok {
		return release
	}
	return ""
}

func (f *File) noteOptions(options lisp.Value) {
	for option := range options.Items {
		switch name, value := option.Car().Name(), option.Cdr(); {
		case name == "native-comp-speed" && value.IsFixnum():
			f.Speed = value.Int()
		case name == "native-comp-debug" && value.IsFixnum():
			f.Debug = value.Int()
		case name == "gccjit" && value.Nth(0).IsFixnum() && value.Nth(1).IsFixnum() && value.Nth(2).IsFixnum():
			f.Compiler = strconv.Itoa(value.Nth(0).Int()) + "." + strconv.Itoa(value.Nth(1).Int()) + "." + strconv.Itoa(value.Nth(2).Int())
		}
	}
}

// index names the byte-code in the pools.
func (f *File) index(p pools) {
	for _, form := range p.forms.Slots() {
		f.Add(form, 0)
	}
	// Code in these is named after the first argument of the call that they are put in.
	list, quote := f.Heap.Intern("list"), f.Heap.Intern("quote")
	f.Add(lisp.List(list, lisp.List(quote, f.Heap.Intern("constants")), p.constants), 0)
	f.Add(lisp.List(list, lisp.List(quote, f.Heap.Intern("interactive")), p.loading), 0)
}
