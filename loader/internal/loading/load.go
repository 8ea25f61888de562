package loading

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"

	"elcdbg/internal/base/heap"
	"elcdbg/loader/internal/elc"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives"
)

var (
	symLoad              = lisp.Known("load")
	symLoadFileName      = lisp.Known("load-file-name")
	symLoadTrueFileName  = lisp.Known("load-true-file-name")
	symLoadInProgress    = lisp.Known("load-in-progress")
	symLoadSource        = lisp.Known("load-source-file-function")
	symForceMessages     = lisp.Known("force-load-messages")
	symLexicalBinding    = lisp.Known("lexical-binding")
	symInhibitOperation  = lisp.Known("inhibit-file-name-operation")
	symAfterLoad         = lisp.Known("do-after-load-evaluation")
	symUnescaped         = lisp.Known("lread--unescaped-character-literals")
	symUnescapedWarning  = lisp.Known("byte-run--unescaped-character-literals-warning")
	symCompressedHandler = lisp.Known("jka-compr-handler")
	symGetFileChar       = lisp.Known("get-file-char")
	symFileError         = lisp.Known("file-error")
)

// A loading is one call of load whose file was found.
type loading struct {
	m              *vm.Machine
	asked          lisp.Value // the name as the caller gave it
	found          string
	noError, quiet bool
}

func load(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	if _, err := lisp.CheckString(a[0]); err != nil {
		return lisp.Nil, err
	}
	handler, err := m.CallPrimitive("find-file-name-handler", a[0], symLoad)
	if err != nil {
		return lisp.Nil, err
	}
	// The handler of compressed files would start a program.
	if handler.IsTrue() && handler != symCompressedHandler {
		return m.Call(handler, append([]lisp.Value{symLoad}, a...)...)
	}
	l := loading{m: m, noError: a[1].IsTrue(), quiet: a[2].IsTrue() && m.Value(symForceMessages).IsNil()}
	if l.asked, err = m.CallPrimitive("substitute-in-file-name", a[0]); err != nil {
		return lisp.Nil, err
	}
	if err := l.locate(a[3].IsTrue(), a[4].IsTrue()); err != nil || l.found == "" {
		return lisp.Nil, err
	}
	return l.run(l.fromDisk)
}

// Compiled loads a compiled file that is already in memory, under an absolute name.
func Compiled(m *vm.Machine, name string, data []byte) error {
	l := loading{m: m, asked: lisp.Str(name), found: name, quiet: true}
	if !strings.HasSuffix(name, ".elc") {
		lisp.StoreKey(m.Heap, states.Of(m).docFiles, name, docFile{data: data, inMemory: true})
	}
	_, err := l.run(func() (lisp.Value, error) { return l.compiled(data) })
	return err
}

func (l *loading) locate(noSuffix, mustSuffix bool) error {
	name := l.asked.Str().String()
	s, err := librarySearch(l.m, name, noSuffix, mustSuffix)
	if err != nil {
		return err
	}
	if name == "" {
		s.suffixes = nil
	}
	if l.found, err = s.find(l.asked, l.m.Value(symLoadPath)); err != nil || l.found != "" || l.noError {
		return err
	}
	if !HasLibrary(l.m) && errors.Is(s.failure, fs.ErrNotExist) {
		return NeedsEmacs("library " + name)
	}
	return primitives.FileError(l.m, "Cannot open load file", s.failure, l.asked)
}

// run does what every kind of load does around body.
func (l *loading) run(body func() (lisp.Value, error)) (lisp.Value, error) {
	m, files := l.m, &states.Of(l.m).files
	return scoped(m, func() (lisp.Value, error) {
		if enter(m, files, lisp.Str(l.found), func(other lisp.Value) bool { return other.Str().String() == l.found }) {
			names, _ := lisp.AppendItems(nil, *files)
			return lisp.Nil, lisp.ErrorWith("Recursive load", names...)
		}
		return m.With(func() (lisp.Value, error) {
			v, err := body()
			if err == nil && m.Value(symUnescaped).IsTrue() {
				err = l.warnOfLiterals()
			}
			return v, err
		}, symLexicalBinding, lisp.Nil, symUnescaped, lisp.Nil)
	})
}

func (l *loading) warnOfLiterals() error {
	warning, err := callIfDefined(l.m, symUnescapedWarning)
	if err != nil || warning.IsNil() {
		return err
	}
	return message(l.m, "Loading `%s': %s", l.asked, warning)
}

func (l *loading) fromDisk() (lisp.Value, error) {
	plain := strings.TrimSuffix(l.found, ".gz")
	isCompiled := strings.HasSuffix(plain, ".elc")
	if isModule(plain) {
		return lisp.Nil, vm.Unsupported("module-load", l.found)
	}
	var data []byte
	decoder := l.m.Value(symLoadSource)
	// Compiled code is told by its header, whatever its name; but a zipped source is not worth the look.
	if !strings.HasSuffix(l.found, ".el.gz") || decoder.IsNil() {
		var err error
		if data, err = readFile(l.m, l.found, "Cannot open load file"); err != nil {
			return lisp.Nil, err
		}
	}
	switch file := (elc.File{Data: data}); {
	case file.Loadable() || isCompiled:
		return l.compiled(data)
	case decoder.IsNil():
		return l.source(data)
	}
	name := lisp.Str(l.found)
	return l.m.Call(decoder, name, name, lisp.Bool(l.noError), lisp.Bool(l.quiet))
}

// readFile returns the content of a file, unzipped if need be.
func readFile(m *vm.Machine, name, action string) ([]byte, error) {
	data, err := primitives.ReadFile(m, name, int64(heap.MostText()))
	if err != nil {
		return nil, primitives.FileError(m, action, err, lisp.Str(name))
	}
	if data, err = elc.Unzip(name, data); err != nil {
		return nil, lisp.NewSignal(symFileError, lisp.Str(action), lisp.Str(err.Error()))
	}
	return data, nil
}

func (l *loading) compiled(data []byte) (lisp.Value, error) {
	file := elc.File{Name: l.found, Data: data}
	if len(data) > 0 && !file.Loadable() {
		return lisp.Nil, lisp.Errorf("File `%s' was not compiled in Emacs", l.found)
	}
	if err := l.announceCompiled(); err != nil {
		return lisp.Nil, err
	}
	reader := file.Reader(l.m.Heap)
	st := states.Of(l.m)
	outer, _ := lisp.Length(st.files.Cdr())
	return l.evaluate(reader, func(form lisp.Value, offset int) error {
		evaluate := func() error {
			_, err := l.m.EvalHere(form)
			return err
		}
		if st.observer == nil || l.m.Looking() {
			return evaluate()
		}
		return st.observer(Form{l.found, data, offset, form, outer}, evaluate)
	})
}

func (l *loading) announceCompiled() error {
	source := strings.TrimSuffix(l.found, "c")
	switch stale := l.m.Value(symLoadPreferNewer).IsNil() && source != l.found && isNewer(l.m, source, l.found); {
	case stale && l.quiet:
		return message(l.m, "Source file `%s' newer than byte-compiled file; using older file", lisp.Str(source))
	case stale:
		return message(l.m, "Loading %s (compiled; note, source file is newer)...", l.asked)
	case !l.quiet:
		return message(l.m, "Loading %s...", l.asked)
	}
	return nil
}

func isNewer(m *vm.Machine, name, other string) bool {
	info, err := primitives.StatFile(m, name, 0)
	if err != nil {
		return false
	}
	otherInfo, err := primitives.StatFile(m, other, 0)
	return err == nil && info.Modified.After(otherInfo.Modified)
}

// source loads text, taken as UTF-8, when there is no load-source-file-function.
func (l *loading) source(data []byte) (lisp.Value, error) {
	if !l.quiet {
		if err := message(l.m, "Loading %s (source)...", lisp.Str(l.found)); err != nil {
			return lisp.Nil, err
		}
	}
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	lexical, err := dialect(l.m, data, lisp.Str(l.found))
	if err == nil {
		err = l.m.Set(symLexicalBinding, lexical)
	}
	if err != nil {
		return lisp.Nil, err
	}
	reader := lisp.NewReader(l.m.Heap, lisp.AppendDecoded(nil, data))
	reader.FileName = lisp.Str(l.found)
	return l.evaluate(reader, func(form lisp.Value, _ int) error {
		_, err := expandAndEval(l.m, form, 0)
		return err
	})
}

// evaluate gives each form of the file to eval, and then runs what waited for it.
func (l *loading) evaluate(reader *lisp.Reader, eval func(form lisp.Value, offset int) error) (lisp.Value, error) {
	m, name := l.m, reader.FileName
	_, err := m.With(func() (lisp.Value, error) {
		return lisp.Nil, recording(m, name, symGetFileChar, true, func() error {
			for reader.More() {
				offset := reader.Offset()
				reader.FetchDocs = m.Value(symForceDocs).IsTrue()
				form, err := reader.Read()
				if err == nil {
					err = eval(form, offset)
				}
				if err != nil {
					return err
				}
			}
			return nil
		})
	}, symLoadFileName, name, symLoadTrueFileName, name, symInhibitOperation, lisp.Nil, symLoadInProgress, lisp.T)
	if err == nil {
		_, err = callIfDefined(m, symAfterLoad, name)
	}
	return lisp.T, err
}

// HasLibrary reports whether m has Emacs's own library, rather than the prelude.
func HasLibrary(m *vm.Machine) bool { return m.Function(symAfterLoad).IsTrue() }

// NeedsEmacs returns the stop for something that the prelude lacks.
func NeedsEmacs(what string) error {
	return vm.Unsupported(what, "not built in; to use Emacs's own library, install Emacs or name one with --emacs PATH")
}
