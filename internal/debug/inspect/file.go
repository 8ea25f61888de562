package inspect

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/breakpoints"
	"elcdbg/disasm"
	"elcdbg/internal/base/near"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
)

// File is what has been worked out about the file being debugged since it was read.
// It serves every machine that runs it.
type File struct {
	Setup *loader.Setup
	Maps  *Maps

	scanned     *loader.Contents
	sources     map[string]*SourceFile // by compiled file
	opcodes     map[bytecode.Op]bool
	suggestions map[string]string
	usages      map[string][]string // of primitives
}

// NewFile returns the File of a setup, which need not have one to debug.
func NewFile(setup *loader.Setup, maps *Maps) *File {
	return &File{Setup: setup, Maps: maps, suggestions: map[string]string{}, usages: map[string][]string{}}
}

// FileName returns the base name of the file, or "".
func (p *File) FileName() string {
	if file := p.Setup.File(); file != nil {
		return filepath.Base(file.Name)
	}
	return ""
}

// Contents returns what can be read in the file being debugged, or nil if there is none.
func (p *File) Contents() *loader.Contents {
	if p.scanned == nil && p.Setup.File() != nil {
		p.scanned = p.Setup.File().Scan()
	}
	return p.scanned
}

// FileFunctions lists the code objects of the file, whether or not they have been loaded.
func (p *File) FileFunctions() []*loader.Function {
	if contents := p.Contents(); contents != nil {
		return contents.Functions
	}
	return nil
}

func (p *File) FileFunction(name string) *loader.Function {
	if contents := p.Contents(); contents != nil {
		return contents.Named(name)
	}
	return nil
}

// Suggest remembers its answers, as each Snapshot asks again.
func (p *File) Suggest(key string, candidates func() []string) string {
	text, known := p.suggestions[key]
	if !known {
		text = near.Suggestion(strings.TrimPrefix(key, "variable "), candidates())
		p.suggestions[key] = text
	}
	return text
}

func (p *File) fileUses(spec breakpoints.Spec) bool {
	if p.opcodes == nil {
		p.opcodes = map[bytecode.Op]bool{}
		for _, f := range p.FileFunctions() {
			for _, in := range Decoded(f.Code) {
				p.opcodes[in.Op] = true
			}
		}
	}
	ops, _ := breakpoints.Opcodes(spec.Name)
	return slices.ContainsFunc(ops, func(op bytecode.Op) bool { return p.opcodes[op] })
}

// SourceFile builds the map of a compiled file, once. Interrupt ends the build.
func (p *File) SourceFile(compiled string) *SourceFile {
	if file := p.sources[compiled]; file != nil {
		return file
	}
	file, name := &SourceFile{compiled: compiled}, compiled
	if compiled == OwnFile {
		file.scanned, name = p.Contents(), p.Setup.File().Name
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	p.Maps.stop.Store(&cancel)
	if p.Maps.Saved == nil {
		file.Map, file.Err = p.Maps.Of(ctx, name)
	} else if file.Map = p.Maps.Saved[compiled]; file.Map == nil {
		file.Err = errNotSaved
	} else if file.scanned == nil {
		_, file.scanned = file.Origin()
	}
	if p.sources == nil {
		p.sources = map[string]*SourceFile{}
	}
	p.sources[compiled] = file
	return file
}

// BuiltMaps returns the maps that have been built, by compiled file.
func (p *File) BuiltMaps() map[string]*srcmap.Map {
	built := map[string]*srcmap.Map{}
	maps.Copy(built, p.Maps.Saved)
	for compiled, file := range p.sources {
		if file.Err == nil {
			built[compiled] = file.Map
		}
	}
	return built
}

// Decoded returns the instructions of code, as far as they can be read.
func Decoded(code disasm.Code) []bytecode.Instruction {
	instructions, _ := bytecode.Decode(code.Bytes())
	return instructions
}
