package inspect

import (
	"slices"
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
	seen    map[any]bool             // the code of each sighting
	indexed int                      // forms
	adopted int                      // sightings that have been indexed
	indexes map[string]*loader.Index // by file
	own     *loader.Index
	byCode  map[*lisp.String]*loader.Function
	sharers map[*lisp.String][]*loader.Function // the lambdas whose code an earlier one has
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

// Add notes a top-level form that is about to be loaded.
func (n *names) Add(form loader.LoadedForm, own bool) {
	n.forms = append(n.forms, loadedForm{form, own})
}

func (n *names) catchUp() {
	if n.indexes == nil {
		n.indexes, n.byCode, n.byName = map[string]*loader.Index{}, map[*lisp.String]*loader.Function{}, map[string]*loader.Function{}
		n.origins, n.sharers = map[*loader.Function]loader.LoadedForm{}, map[*lisp.String][]*loader.Function{}
	}
	for _, form := range n.forms[n.indexed:] {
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
	n.indexed = len(n.forms)
	// What Emacs preloads comes from no file here, so it goes by the name it is called by.
	for _, seen := range n.sighted[n.adopted:] {
		if seen.name.IsTrue() && n.byCode[CodeText(seen.f)] == nil {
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
		} else if f.Parent != nil {
			n.sharers[f.Text] = append(n.sharers[f.Text], f)
		}
		if own || n.own == nil || n.own.Named(f.Name) == nil {
			n.byName[f.Name] = f
		}
	}
}

func CodeText(f *lisp.Func) *lisp.String { return f.Slots()[lisp.FuncCode].Str() }

// Function returns the index's entry for f's code, or nil.
func (n *names) Function(f *lisp.Func) *loader.Function {
	n.catchUp()
	return n.byCode[CodeText(f)]
}

// NameOf returns that of an entry. Emacs keeps one copy of equal code among what it preloads,
// so a lambda goes by the name that it has in the innermost function that is running.
func (p *Program) NameOf(entry *loader.Function) string {
	const near = 16
	sharers := p.sharers[entry.Text]
	for i := p.M.Depth() - 1; len(sharers) > 0 && i >= max(0, p.M.Depth()-near); i-- {
		f := p.M.Frame(i)
		isIn := func(lambda *loader.Function) bool {
			return f.Kind == vm.CodeFrame && lambda.Parent != nil && lambda.Parent.Text == CodeText(f.Func)
		}
		if isIn(entry) {
			break
		} else if n := slices.IndexFunc(sharers, isIn); n >= 0 {
			return sharers[n].Name
		}
	}
	return entry.Name
}

func (n *names) Named(name string) *loader.Function {
	n.catchUp()
	return n.byName[name]
}

// IsOwn reports whether f's code is in the file being debugged.
func (n *names) IsOwn(f *lisp.Func) bool {
	n.catchUp()
	return n.own != nil && n.own.WithCode(CodeText(f)) != nil
}

// Symbol finds a symbol without interning it, which would change the run.
func (p *Program) Symbol(name string) *lisp.Symbol { return p.M.Obarray().Find([]byte(name)) }

// Definition returns what calling a name would run, or nil. Of a macro, that is its expander.
func (p *Program) Definition(name string) lisp.Value {
	s := p.Symbol(name)
	if s == nil {
		return lisp.Nil
	}
	def, _ := p.M.Indirect(s.Value())
	if def.Car() == symMacro {
		return def.Cdr()
	}
	return def
}

// CodeNamed returns the code object that goes by a name.
func (p *Program) CodeNamed(name string) (disasm.Code, bool) {
	p.catchUp()
	if p.own != nil && p.own.Named(name) != nil {
		return p.own.Named(name).Code, true
	}
	if code, ok := disasm.CodeOf(p.Definition(name)); ok {
		return code, true
	}
	if f := p.Named(name); f != nil {
		return f.Code, true
	}
	return disasm.Code{}, false
}

func (p *Program) FrameName(f vm.Frame) string {
	named := f.Callee.IsSymbol()
	if f.Kind == vm.CodeFrame {
		// Closures share their code, and may be the definitions of many symbols.
		if entry := p.Function(f.Func); entry != nil && (!named || entry.Object == f.Func.Value() || entry.Kind == loader.Expression) {
			return p.NameOf(entry)
		}
	}
	switch {
	case named:
		return f.Callee.Name()
	case f.Callee.Subr() != nil:
		return f.Callee.Subr().Name
	case f.Kind == vm.CallFrame:
		return p.Preview(f.Callee)
	}
	return "lambda"
}

// Doc returns the doc string of a code object, with its usage line.
func (p *Program) Doc(code disasm.Code) (doc string) {
	p.catchUp()
	if entry := p.byCode[code.Text]; entry != nil {
		doc = entry.Doc()
	}
	if doc != "" || len(code.Object.Slots()) <= lisp.FuncDoc {
		return doc
	}
	return p.documentation(code.Object)
}

func (p *Program) documentation(function lisp.Value) (doc string) {
	// Without a doc string the arguments only get plainer names.
	_ = p.Look(func() error {
		v, err := p.M.CallPrimitive("documentation", function, lisp.T)
		if v.IsString() {
			doc = v.Str().String()
		}
		return err
	})
	return doc
}

// Defined reports whether some function or code object has that name.
func (p *Program) Defined(name string) bool {
	return p.Definition(name).IsTrue() || p.Named(name) != nil || p.FileFunction(name) != nil
}

// FunctionNames lists, in no order, the names that Defined accepts.
func (p *Program) FunctionNames() []string {
	list := p.symbolsWith(lisp.FunctionCell, func(v lisp.Value) bool { return v.IsTrue() })
	for _, f := range p.FileFunctions() {
		list = append(list, f.Name)
	}
	return list
}

// VariableNames lists, in no order, the variables that an expression can use in a frame.
func (p *Program) VariableNames(f vm.Frame) []string {
	list := p.symbolsWith(lisp.ValueCell, func(v lisp.Value) bool { return v != lisp.Unbound })
	for _, l := range p.Locals(f) {
		list = append(list, l.Name)
	}
	return list
}

// symbolsWith tests the raw cells, since filling them would decode the whole image.
func (p *Program) symbolsWith(cell lisp.Cell, test func(lisp.Value) bool) (list []string) {
	for _, symbol := range p.M.Obarray().Symbols() {
		if test(*symbol.Raw(cell)) && !strings.HasPrefix(symbol.Name(), ":") {
			list = append(list, symbol.Name())
		}
	}
	return list
}

// OwnName returns the name of code in the file's index, or "" for other code.
func (p *Program) OwnName(code disasm.Code) string {
	p.catchUp()
	if p.own != nil && p.own.WithCode(code.Text) != nil {
		return p.own.WithCode(code.Text).Name
	}
	if contents := p.Contents(); contents != nil && contents.WithCode(code.Text) != nil {
		return contents.WithCode(code.Text).Name
	}
	return ""
}

func (p *Program) DescribeForm(form lisp.Value) string {
	p.catchUp()
	if entry := p.byCode[form.Nth(1).Str()]; entry != nil {
		return entry.Name
	}
	return p.Preview(form)
}
