package session

import (
	"strings"

	"elcdbg/disasm"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symDefalias = lisp.Known("defalias")
	symQuote    = lisp.Known("quote")
	symMacro    = lisp.Known("macro")
)

// names knows what the code objects of one machine are called. Indexing waits
// until a name is asked for, which most replays never do.
type names struct {
	forms   []loadedForm
	sighted []sighting
	adopted int                      // sightings that have been indexed
	indexes map[string]*loader.Index // by file
	own     *loader.Index
	byCode  map[*lisp.String]*loader.Function
	byName  map[string]*loader.Function
	origins map[*loader.Function]loader.LoadedForm // of those that were loaded
}

type loadedForm struct {
	loader.LoadedForm
	own bool
}

// A sighting is the first run of some code, and the name that it was called by.
type sighting struct {
	f    *lisp.Func
	name lisp.Value
}

func (n *names) add(form loader.LoadedForm, own bool) {
	n.forms = append(n.forms, loadedForm{form, own})
}

func (n *names) catchUp() {
	if n.indexes == nil {
		n.indexes, n.byCode, n.byName = map[string]*loader.Index{}, map[*lisp.String]*loader.Function{}, map[string]*loader.Function{}
		n.origins = map[*loader.Function]loader.LoadedForm{}
	}
	for _, form := range n.forms {
		index := n.indexes[form.File]
		if index == nil || form.own && n.own == nil || len(index.Functions) > 0 && form.Offset <= index.Functions[0].Offset {
			// The file is new, or is being loaded again.
			wasOwn := index != nil && index == n.own
			index = loader.NewIndex(form.Text)
			if n.indexes[form.File] = index; form.own || wasOwn {
				n.own = index
			}
		}
		functions := index.Add(form.Value, form.Offset)
		n.enter(functions, index == n.own)
		for _, f := range functions {
			n.origins[f] = form.LoadedForm
		}
	}
	n.forms = nil
	// What Emacs preloads comes from no file here, so it goes by the name it is called by.
	for _, seen := range n.sighted[n.adopted:] {
		if seen.name.IsTrue() && n.byCode[codeText(seen.f)] == nil {
			form := lisp.List(symDefalias, lisp.List(symQuote, seen.name), seen.f.Value())
			n.enter(loader.NewIndex(nil).Add(form, 0), false)
		}
	}
	n.adopted = len(n.sighted)
}

func (n *names) enter(functions []*loader.Function, own bool) {
	for _, f := range functions {
		if n.byCode[f.Text] == nil {
			n.byCode[f.Text] = f
		}
		if own || n.own == nil || n.own.Named(f.Name) == nil {
			n.byName[f.Name] = f
		}
	}
}

func codeText(f *lisp.Func) *lisp.String { return f.Slots()[lisp.FuncCode].Str() }

// function returns the index's entry for f's code, or nil.
func (n *names) function(f *lisp.Func) *loader.Function {
	n.catchUp()
	return n.byCode[codeText(f)]
}

func (n *names) named(name string) *loader.Function {
	n.catchUp()
	return n.byName[name]
}

// isOwn reports whether f's code is in the file being debugged.
func (n *names) isOwn(f *lisp.Func) bool {
	n.catchUp()
	return n.own != nil && n.own.WithCode(codeText(f)) != nil
}

// inOwnCode reports whether the top frame runs code of the file being debugged.
func (r *run) inOwnCode() bool {
	f := r.m.Frame(r.m.Depth() - 1)
	return f.Kind == vm.CodeFrame && r.isOwn(f.Func)
}

// symbol finds a symbol without interning it, which would change the run.
func (r *run) symbol(name string) *lisp.Symbol { return r.m.Obarray().Find([]byte(name)) }

// definition returns what calling a name would run, or nil. Of a macro, that is its expander.
func (r *run) definition(name string) lisp.Value {
	s := r.symbol(name)
	if s == nil {
		return lisp.Nil
	}
	def, _ := r.m.Indirect(s.Value())
	if def.Car() == symMacro {
		return def.Cdr()
	}
	return def
}

// codeNamed returns the code object that goes by a name.
func (r *run) codeNamed(name string) (disasm.Code, bool) {
	r.catchUp()
	if r.own != nil && r.own.Named(name) != nil {
		return r.own.Named(name).Code, true
	}
	if code, ok := disasm.CodeOf(r.definition(name)); ok {
		return code, true
	}
	if f := r.named(name); f != nil {
		return f.Code, true
	}
	return disasm.Code{}, false
}

func (r *run) frameName(f vm.Frame) string {
	named := f.Callee.IsSymbol()
	if f.Kind == vm.CodeFrame {
		// Closures share their code, and may be the definitions of many symbols.
		if entry := r.function(f.Func); entry != nil && (!named || entry.Object == f.Func.Value() || entry.Kind == loader.Expression) {
			return entry.Name
		}
	}
	switch {
	case named:
		return f.Callee.Name()
	case f.Callee.Subr() != nil:
		return f.Callee.Subr().Name
	case f.Kind == vm.CallFrame:
		return r.preview(f.Callee)
	}
	return "lambda"
}

// innermostCode returns the index of the newest compiled frame below an index, or -1.
func (r *run) innermostCode(below int) int {
	for below--; below >= 0 && r.m.Frame(below).Kind != vm.CodeFrame; {
		below--
	}
	return max(below, -1)
}

// doc returns the doc string of a code object, with its usage line.
func (r *run) doc(code disasm.Code) (doc string) {
	r.catchUp()
	if entry := r.byCode[code.Text]; entry != nil {
		doc = entry.Doc()
	}
	if doc != "" || len(code.Object.Slots()) <= lisp.FuncDoc {
		return doc
	}
	// Without a doc string the arguments only get plainer names.
	_ = r.look(func() error {
		v, err := r.m.CallPrimitive("documentation", code.Object, lisp.T)
		if v.IsString() {
			doc = v.Str().String()
		}
		return err
	})
	return doc
}

// contents returns what can be read in the file being debugged, or nil if there is none.
func (s *Session) contents() *loader.Contents {
	if s.scanned == nil && s.setup.File() != nil {
		s.scanned = s.setup.File().Scan()
	}
	return s.scanned
}

// fileFunctions lists the code objects of the file, whether or not they have been loaded.
func (s *Session) fileFunctions() []*loader.Function {
	if contents := s.contents(); contents != nil {
		return contents.Functions
	}
	return nil
}

func (s *Session) fileFunction(name string) *loader.Function {
	if contents := s.contents(); contents != nil {
		return contents.Named(name)
	}
	return nil
}

// Defined reports whether some function or code object has that name.
func (s *Session) Defined(name string) bool {
	return s.run.definition(name).IsTrue() || s.run.named(name) != nil || s.fileFunction(name) != nil
}

// Functions lists the code objects of the file, in its order.
func (s *Session) Functions() []Function {
	var list []Function
	for _, f := range s.fileFunctions() {
		list = append(list, Function{
			Name: f.Name, Signature: f.Signature(f.Doc()), Kind: string(f.Kind),
			Callable: (f.Kind == loader.Defun || f.Kind == loader.Macro) && f.Name == f.Symbol.Name(),
			Spelling: s.run.m.Prin1(f.Symbol),
		})
	}
	return list
}

// FunctionNames lists, in no order, the names that Defined accepts.
func (s *Session) FunctionNames() []string {
	list := s.symbolsWith(lisp.FunctionCell, func(v lisp.Value) bool { return v.IsTrue() })
	for _, f := range s.fileFunctions() {
		list = append(list, f.Name)
	}
	return list
}

// VariableNames lists, in no order, the variables that an expression can use.
func (s *Session) VariableNames() []string {
	list := s.symbolsWith(lisp.ValueCell, func(v lisp.Value) bool { return v != lisp.Unbound })
	if f, ok := s.selectedFrame(); ok {
		for _, l := range s.run.locals(f) {
			list = append(list, l.name)
		}
	}
	return list
}

// symbolsWith tests the raw cells, since filling them would decode the whole image.
func (s *Session) symbolsWith(cell lisp.Cell, test func(lisp.Value) bool) (list []string) {
	for _, symbol := range s.run.m.Obarray().Symbols() {
		if test(*symbol.Raw(cell)) && !strings.HasPrefix(symbol.Name(), ":") {
			list = append(list, symbol.Name())
		}
	}
	return list
}
