package loading

import (
	"bytes"
	"errors"
	"io/fs"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives"
)

var (
	symFunctionDoc     = lisp.Known("function-documentation")
	symSubstituteKeys  = lisp.Known("substitute-command-keys")
	symForceDocs       = lisp.Known("load-force-doc-strings")
	symDocDirectory    = lisp.Known("doc-directory")
	symLispDirectory   = lisp.Known("lisp-directory")
	symDocFileName     = lisp.Known("internal-doc-file-name")
	symVoidFunction    = lisp.Known("void-function")
	symInvalidFunction = lisp.Known("invalid-function")
	symKeymap          = lisp.Known("keymap")
	symLambda          = lisp.Known("lambda")
	symClosure         = lisp.Known("closure")
)

// docSeparator starts each entry of the DOC file. A letter and a name follow.
const docSeparator = "\x1f"

// docFile is the content of a file with doc strings, kept while it is unchanged.
type docFile struct {
	info primitives.FileInfo
	data []byte `checkpoint:"fixed"`
	// inMemory marks compiled code that is not what the disk holds under its name.
	inMemory bool
}

// readDocFile returns a file by its name, which may be relative to a folder of Emacs's.
// A missing file is empty.
func readDocFile(m *vm.Machine, file lisp.Value) ([]byte, error) {
	if !file.IsString() {
		return nil, nil
	}
	folder := symDocDirectory
	if file != m.Value(symDocFileName) && m.Version >= since.DocsInLispDirectory {
		folder = symLispDirectory
	}
	file, err := m.CallPrimitive("expand-file-name", file, m.Value(folder))
	if err != nil {
		return nil, err
	}
	name, cache := file.Str().String(), states.Of(m).docFiles
	if kept := cache[name]; kept.inMemory {
		return kept.data, nil
	}
	info, err := primitives.StatFile(m, name, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if kept, ok := cache[name]; ok && kept.info == info {
		return kept.data, nil
	}
	data, err := readFile(m, name, "Read error on documentation file")
	if err == nil {
		lisp.StoreKey(m.Heap, cache, name, docFile{info: info, data: data})
	}
	return data, err
}

// isDocPlace reports whether doc is an offset in Emacs's DOC file, or (FILE . OFFSET).
func isDocPlace(doc lisp.Value) bool { return doc.IsFixnum() || doc.Cdr().IsFixnum() }

// fetchDoc returns the text at a doc place, or nil if there is none.
func fetchDoc(m *vm.Machine, place lisp.Value) (lisp.Value, error) {
	file, offset := place.Car(), place.Cdr().Int()
	if place.IsFixnum() {
		file, offset = m.Value(symDocFileName), place.Int()
	}
	data, err := readDocFile(m, file)
	if err != nil || offset == 0 {
		return lisp.Nil, err
	}
	if data == nil && file.IsString() {
		return lisp.Str("Cannot open doc string file \"" + file.Str().String() + "\"\n"), nil
	}
	find := lisp.LazyText
	if place.IsFixnum() {
		find = docEntry
	}
	if doc, ok := find(data, max(offset, -offset)); ok {
		return lisp.Str(string(doc)), nil
	}
	return lisp.Nil, nil
}

// docEntry returns the text at an offset of the DOC file, if an entry's starts there.
func docEntry(data []byte, offset int) ([]byte, bool) {
	if offset > len(data) {
		return nil, false
	}
	heading := data[bytes.LastIndex(data[:offset], []byte(docSeparator))+1 : offset]
	doc, _, _ := bytes.Cut(data[offset:], []byte(docSeparator))
	return doc, len(heading) > 0 && bytes.IndexByte(heading, '\n') == len(heading)-1
}

func subrDocumentation(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	subr := a[0].Subr()
	if subr == nil {
		return lisp.T, nil
	}
	data, err := readDocFile(m, m.Value(symDocFileName))
	heading := []byte(docSeparator + "F" + subr.Name + "\n")
	// The last one counts, but a search forwards is many times quicker.
	place := 0
	for at := bytes.Index(data, heading); at >= 0; at = bytes.Index(data[place:], heading) {
		place += at + len(heading)
	}
	return lisp.Int(place), err
}

func documentation(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	name, raw := a[0], a[1]
	if m.Get(name, symFunctionDoc).IsTrue() {
		return documentationProperty(m, []lisp.Value{name, symFunctionDoc, raw})
	}
	def, err := m.Indirect(name)
	if err != nil {
		return lisp.Nil, err
	}
	if def.IsNil() {
		return lisp.Nil, lisp.NewSignal(symVoidFunction, name)
	}
	if def.Car() == symMacro {
		def = def.Cdr()
	}
	var doc lisp.Value
	// From Emacs 29 on, Lisp knows where each kind of function keeps its doc.
	if m.Function(symFunctionDoc).IsTrue() && (!def.Is(lisp.KindSubr) || m.Version >= since.SubrDocInLisp) {
		doc, err = m.Call(symFunctionDoc, def)
	} else {
		doc, err = storedDoc(m, def)
	}
	if err == nil && isDocPlace(doc) {
		doc, err = fetchDoc(m, doc)
	}
	if err != nil {
		return lisp.Nil, err
	}
	return substituted(m, doc, raw)
}

// storedDoc returns the doc string of a function object, its place, or nil.
func storedDoc(m *vm.Machine, def lisp.Value) (lisp.Value, error) {
	var doc lisp.Value
	switch head := def.Car(); {
	case def.Is(lisp.KindSubr):
		return subrDocumentation(m, []lisp.Value{def})
	case def.IsString() || def.Is(lisp.KindVector):
		return lisp.Str("Keyboard macro."), nil
	case head == symKeymap:
		return lisp.Str("Prefix command (definition is a keymap associating keystrokes with commands)."), nil
	case def.Is(lisp.KindFunc):
		if slots := def.Slots(); len(slots) > lisp.FuncDoc {
			doc = slots[lisp.FuncDoc]
		}
	case head == symLambda || head == symAutoload || head == symClosure:
		body := def.Cdr().Cdr()
		if head == symClosure {
			body = body.Cdr()
		}
		if body.Car().IsString() || body.Cdr().IsTrue() {
			doc = body.Car()
		}
	default:
		return lisp.Nil, lisp.NewSignal(symInvalidFunction, def)
	}
	if doc.IsString() || isDocPlace(doc) {
		return doc, nil
	}
	return lisp.Nil, nil
}

func documentationProperty(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := m.CheckSymbol(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	doc := m.Get(a[0], a[1])
	if doc.IsNil() && a[1].Name() == "variable-documentation" && m.Version >= since.AliasDocumentation {
		doc = m.Get(s.Base().Value(), a[1])
	}
	if isDocPlace(doc) {
		doc, err = fetchDoc(m, doc)
	} else if !doc.IsString() {
		doc, err = m.Eval(doc, lisp.Nil)
	}
	if err != nil {
		return lisp.Nil, err
	}
	return substituted(m, doc, a[2])
}

func substituted(m *vm.Machine, doc, raw lisp.Value) (lisp.Value, error) {
	if raw.IsTrue() || !doc.IsString() {
		return doc, nil
	}
	return m.Call(symSubstituteKeys, doc)
}

// fetchBytecode has nothing to do, as lazy byte-code is fetched while it is read.
func fetchBytecode(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) { return a[0], nil }

func documentationStringp(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	doc := a[0]
	return lisp.Bool(doc.IsString() || doc.IsFixnum() || doc.Car().IsString() && doc.Cdr().IsFixnum()), nil
}
