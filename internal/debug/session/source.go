package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Source is the text that some code was compiled from.
type Source struct {
	// File is the base name of the source, as a breakpoint takes it. It may be "".
	File string
	// Problem says why there are no Lines, such as that the code is stale.
	Problem string
	// Lines is the whole file, with its tabs. It is shared and must not be changed.
	Lines []string
	// Breakpoints has the marks by line number, from 1.
	Breakpoints map[int]Mark
}

// Span is the place of a form in Source.Lines.
type Span = srcmap.Span

// A sourceFile is the source of a compiled file.
type sourceFile struct {
	compiled string // the file's name, or ownFile
	*srcmap.Map
	err     error            // why there is no Map
	scanned *loader.Contents // the compiled file as it was before it ran
}

// ownFile stands for the name of the file being debugged.
const ownFile = ""

// mapped is what is known of the source of some code. Either code or err is set.
type mapped struct {
	file *sourceFile // may be nil
	code *srcmap.Code
	err  error
}

var (
	errSourceOff = errors.New(`that needs a source map: give --source or the command "source", ` +
		"which compile the .el file in real Emacs")
	errBuildInterrupted = errors.New(`was interrupted; "source" tries again`)
	errNoOrigin         = errors.New("this code comes from no compiled file")

	symSymbolFile    = lisp.Known("symbol-file")
	symDefun         = lisp.Known("defun")
	symDataDirectory = lisp.Known("data-directory")
)

// UseSource has source maps built from now on, as they are needed, and tries
// again those that failed. The error says why the code in view has no source.
func (s *Session) UseSource() error {
	if s.config.MapOf == nil {
		return errors.New("there is no source for this program")
	}
	s.config.Source = true
	maps.DeleteFunc(s.sources, func(_ string, file *sourceFile) bool { return file.err != nil })
	clear(s.run.mapped)
	s.calm()
	s.placeLines()
	s.updateDisplays()
	if f, _ := s.selectedFrame(); f.Kind == vm.CodeFrame {
		if m := s.run.sourceOf(f.Func); m.file == nil || m.file.err != nil {
			return m.err
		}
	} else if s.setup.File() != nil {
		return s.sourceFile(ownFile).err
	}
	return nil
}

// sourceFile builds the map of a compiled file, once. Interrupt ends the build.
func (s *Session) sourceFile(compiled string) *sourceFile {
	if file := s.sources[compiled]; file != nil {
		return file
	}
	file, name := &sourceFile{compiled: compiled}, compiled
	if compiled == ownFile {
		file.scanned, name = s.contents(), s.setup.File().Name
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	s.stopBuild.Store(&cancel)
	file.Map, file.err = s.config.MapOf(ctx, name, s.config.Busy)
	if s.sources == nil {
		s.sources = map[string]*sourceFile{}
	}
	s.sources[compiled] = file
	return file
}

// sourceOf maps a function, building the map of its file if need be.
func (r *run) sourceOf(f *lisp.Func) mapped {
	if !r.s.config.Source {
		return mapped{err: errSourceOff}
	}
	m, known := r.mapped[codeText(f)]
	if !known {
		m.err = errNoOrigin
		if entry := r.function(f); entry != nil {
			if compiled, ok := r.compiledFile(entry); ok {
				m = r.mapIn(r.s.sourceFile(compiled), entry)
			}
		}
		r.mapped[codeText(f)] = m
	}
	return m
}

// loadedFrom returns the file that the run loaded a function from, if it did.
func (r *run) loadedFrom(entry *loader.Function) (compiled string, ok bool) {
	if r.own != nil && r.own.WithCode(entry.Text) != nil {
		return ownFile, true
	}
	origin, ok := r.origins[entry]
	return origin.File, ok
}

// compiledFile is loadedFrom, but also knows the files that Emacs preloads.
func (r *run) compiledFile(entry *loader.Function) (compiled string, ok bool) {
	if compiled, ok = r.loadedFrom(entry); ok {
		return compiled, true
	}
	for entry.Parent != nil {
		entry = entry.Parent
	}
	_ = r.look(func() error {
		v, err := r.m.Call(symSymbolFile, entry.Symbol, symDefun)
		if ok = v.IsString(); ok {
			compiled = v.Str().String()
		}
		return err
	})
	return compiled, ok
}

// mapIn maps a function by the source of a file.
func (r *run) mapIn(file *sourceFile, entry *loader.Function) mapped {
	if file.err != nil {
		return mapped{file: file, err: file.err}
	}
	heap := r.m.Heap
	// The run may have changed a constant, which does not make the file stale.
	if origin, loaded := r.origins[entry]; loaded {
		if file.compiled != ownFile && (file.scanned == nil || !bytes.Equal(file.scanned.Data, origin.Text)) {
			if parsed, err := loader.ParseFile(origin.File, origin.Text); err == nil {
				file.scanned = parsed.Scan()
			}
		}
		if file.scanned != nil {
			if twin := file.scanned.Named(entry.Name); twin != nil && bytes.Equal(twin.Bytes(), entry.Bytes()) {
				heap, entry = file.scanned.Heap, twin
			}
		}
	}
	code, err := file.For(heap, entry)
	if errors.Is(err, srcmap.ErrStale) && file.scanned != nil {
		err = file.Stale(file.scanned.File)
	}
	return mapped{file, code, err}
}

// codeIn maps f if it comes from a file, which may be nil or from before a restart.
func (r *run) codeIn(file *sourceFile, f *lisp.Func) *srcmap.Code {
	entry := r.function(f)
	if file == nil || entry == nil || file != r.s.sources[file.compiled] {
		return nil
	}
	if compiled, loaded := r.loadedFrom(entry); loaded && compiled != file.compiled || !loaded && file.compiled == ownFile {
		return nil
	}
	return r.mapIn(file, entry).code
}

// isEmacsOwn reports whether f is part of Emacs's library and not of the file being debugged.
func (r *run) isEmacsOwn(f *lisp.Func) bool {
	entry := r.function(f)
	if entry == nil {
		return false
	}
	compiled, loaded := r.loadedFrom(entry)
	data := r.m.Value(symDataDirectory)
	return !loaded || data.IsString() &&
		strings.HasPrefix(filepath.Clean(compiled), filepath.Join(data.Str().String(), "..", "lisp")+string(filepath.Separator))
}

// addSource puts into view the source of the code that it lists.
func (s *Session) addSource(view *Code, f *lisp.Func) {
	if !s.config.Source {
		return
	}
	m := s.run.sourceOf(f)
	if own := s.fileFunction(view.Name); own != nil && own.Text == codeText(f) { // It is not loaded yet.
		if m.file = s.sourceFile(ownFile); m.file.err != nil {
			m.err = m.file.err
		} else {
			m.code, m.err = m.file.For(s.contents().Heap, own)
		}
	}
	view.Source = new(Source)
	if m.file != nil && m.file.Map != nil {
		view.Source.File = baseName(m.file.File)
	}
	if m.err != nil {
		view.Source.Problem = m.err.Error()
		return
	}
	view.Source.Lines, view.Source.Breakpoints = m.code.Lines, s.lineMarks(m.file)
	for i := range view.Lines {
		view.Lines[i].Form, view.Lines[i].Variable = m.code.Span(i), m.code.VariableUsed(i)
	}
	for index, name := range m.code.Captures() {
		view.Constants[index].Name = name
	}
}

func baseName(source string) string { return strings.TrimSuffix(filepath.Base(source), ".gz") }

// placeInSource returns a frame's place as FILE:LINE, or "". It builds no map.
func (r *run) placeInSource(f vm.Frame) string {
	if f.Kind != vm.CodeFrame || !r.s.config.Source {
		return ""
	}
	if _, known := r.mapped[codeText(f.Func)]; !known {
		entry := r.function(f.Func)
		if entry == nil {
			return ""
		}
		if compiled, loaded := r.loadedFrom(entry); !loaded || compiled != ownFile && r.s.sources[compiled] == nil {
			return ""
		}
	}
	code := r.sourceOf(f.Func).code
	if code == nil || code.Span(f.Index).Line == 0 {
		return ""
	}
	return fmt.Sprintf("%s:%d", baseName(code.File), code.Span(f.Index).Line)
}
