package reduce

import (
	"iter"
	"slices"
	"strings"
	"time"

	"elcdbg/internal/analysis/lab"
	"elcdbg/internal/analysis/lab/rig"
	"elcdbg/internal/analysis/lab/sexp"
	"elcdbg/vm/lisp"
)

// A shrinker makes edits to a program, and keeps each that makes it smaller and
// still passes a test.
type shrinker struct {
	lab.Examiner
	best *rig.Program
	test func(*rig.Program) bool
	// running says that the program may be run, to learn values from it.
	running  bool
	deadline time.Time // or zero
	progress func(*rig.Program)

	// slicing says that definitions which nothing leads to do not matter.
	slicing  bool
	tried    map[string]bool
	embedded []string // the libraries that have been put in
}

func size(p *rig.Program) (n int) {
	for _, f := range p.Forms {
		n += len(f.Text) + 1
	}
	return n
}

func (s *shrinker) over() bool {
	return s.Err() != nil || !s.deadline.IsZero() && time.Now().After(s.deadline)
}

// try reports whether the forms have become the best program.
func (s *shrinker) try(forms []*rig.Form) bool {
	p := s.best.With(forms)
	if s.slicing {
		p = p.Sliced()
	}
	key := strings.Join(p.Texts(), "\n")
	if size(p) >= size(s.best) || s.tried[key] || s.over() || p.Expr == entryCall && !slices.ContainsFunc(p.Forms, isEntry) {
		return false
	}
	if s.tried[key] = true; !s.test(p) || s.Err() != nil {
		return false
	}
	s.best = p
	s.progress(p)
	return true
}

// tryAll applies an edit to every form that is a tree.
func (s *shrinker) tryAll(edit func(form lisp.Value) lisp.Value) bool {
	forms := slices.Clone(s.best.Forms)
	for i, f := range forms {
		if sexp.IsTree(f.Value) {
			forms[i] = rig.NewForm(edit(f.Value))
		}
	}
	return s.try(forms)
}

// with returns the best forms, with others in place of the part at a path in one of them.
func (s *shrinker) with(index int, path sexp.Path, parts ...lisp.Value) []*rig.Form {
	if len(path) > 0 {
		parts = []lisp.Value{sexp.Splice(s.best.Forms[index].Value, path, parts...)}
	}
	var forms []*rig.Form
	for _, part := range parts {
		forms = append(forms, rig.NewForm(part))
	}
	return slices.Concat(s.best.Forms[:index], forms, s.best.Forms[index+1:])
}

// shrink edits until nothing more is gained. The culprit, if not "", is the faulty function.
func (s *shrinker) shrink(culprit string) {
	s.tried = map[string]bool{}
	s.slicing = size(s.best.Sliced()) == size(s.best) || s.try(s.best.Sliced().Forms)
	s.callDirectly(culprit)
	for before := 0; before != size(s.best) && !s.over(); {
		before = size(s.best)
		s.dropForms()
		for i := len(s.best.Forms) - 1; i >= 0; i = min(i, len(s.best.Forms)) - 1 {
			s.editForm(s.best.Forms[i].Name(), i)
		}
		s.dropParameters()
	}
	s.rename()
}

// dropForms leaves out runs of top-level forms, halving their length.
func (s *shrinker) dropForms() {
	for run := (len(s.best.Forms) + 1) / 2; run > 0; run /= 2 {
		for end := len(s.best.Forms); end > 0; end = min(end-run, len(s.best.Forms)) {
			forms := s.best.Forms
			kept := slices.DeleteFunc(slices.Clone(forms[max(0, end-run):end]), func(f *rig.Form) bool { return !isEntry(f) })
			s.try(slices.Concat(forms[:max(0, end-run)], kept, forms[end:]))
		}
	}
}

// callDirectly has the entry call the culprit with arguments that it was seen to get.
func (s *shrinker) callDirectly(culprit string) {
	if !s.running || culprit == "" || culprit == entry {
		return
	}
	watched, name := s.best.With(s.best.Forms), sexp.Text(sexp.Symbol(culprit))
	watched.Expr = "(progn (advice-add '" + name + " :before (lambda (&rest a) (elcdbg-lab-see 0 a))) " + entryCall + ")"
	for _, seen := range s.observe(watched) {
		args := sexp.Items(seen)
		for i, arg := range args {
			args[i] = sexp.Literal(arg)
		}
		if s.try(s.with(slices.IndexFunc(s.best.Forms, isEntry), nil, entryOf(sexp.Call(culprit, args...)).Value)) {
			return
		}
	}
}

// observe returns the values that went through (elcdbg-lab-see 0 VALUE).
func (s *shrinker) observe(p *rig.Program) (values []lisp.Value) {
	for _, text := range s.Interpret(p).Source.Seen[0] {
		if v, err := sexp.Read(text); err == nil {
			values = append(values, v)
		}
	}
	return values
}

// editForm goes through the parts of a top-level form, outermost first.
func (s *shrinker) editForm(name string, index int) {
	for done := 0; !s.over(); {
		// An edit may have made the forms before this one needless.
		for index = min(index, len(s.best.Forms)-1); index >= 0 && s.best.Forms[index].Name() != name; {
			index--
		}
		if index < 0 || !sexp.IsTree(s.best.Forms[index].Value) {
			return
		}
		position, edited := 0, false
		for path, part := range sexp.Parts(s.best.Forms[index].Value) {
			if position++; position <= done {
				continue
			}
			if edited = s.editPart(index, path, part); edited {
				break
			}
			done++
		}
		if !edited {
			return
		}
	}
}

func (s *shrinker) editPart(index int, path sexp.Path, part lisp.Value) bool {
	form := s.best.Forms[index]
	isHead := len(path) > 0 && path[len(path)-1] == 0 && part.IsSymbol()
	isHeading := form.IsDefinition() && (len(path) == 0 || len(path) == 1 && path[0] < 2)
	if isHeading || s.over() {
		return false
	}
	for parts := range s.replacements(index, path, part) {
		if s.try(s.with(index, path, parts...)) {
			return true
		}
		if isHead {
			break // only its removal, the first, makes sense: it may be a variable in a list
		}
	}
	return false
}

// replacements yields what might stand in place of a part, the boldest first.
func (s *shrinker) replacements(index int, path sexp.Path, part lisp.Value) iter.Seq[[]lisp.Value] {
	return func(yield func([]lisp.Value) bool) {
		each := func(list ...lisp.Value) bool {
			return !slices.ContainsFunc(list, func(v lisp.Value) bool { return !yield([]lisp.Value{v}) })
		}
		items := sexp.Items(part)
		if !yield(nil) || !each(lisp.Int(0), lisp.Int(1), lisp.Nil) || !each(innerForms(part)...) || !each(shortened(part)...) {
			return
		}
		if sexp.Head(part) == "" || !yield(items[min(1, len(items)):]) || !each(unbound(part)...) || !each(s.inlined(part)...) || !s.running {
			return
		}
		if len(path) > 0 && sexp.Head(part) != "quote" {
			values := s.observe(s.best.With(s.with(index, path, sexp.Call("elcdbg-lab-see", lisp.Int(0), part))))
			for _, v := range values[:min(len(values), 3)] {
				if !each(sexp.Literal(v)) {
					return
				}
			}
		}
		if slices.ContainsFunc(s.best.Forms, func(f *rig.Form) bool { return f.Name() == sexp.Head(part) && strings.HasSuffix(f.Head(), "macro") }) {
			if expansion, err := sexp.Read(s.Expand(s.best, sexp.Text(part))); err == nil {
				each(expansion)
			}
		}
	}
}

// innerForms returns the arguments of a form, and the lists a level or two below
// them, as the values in a let are.
func innerForms(form lisp.Value) (inner []lisp.Value) {
	var deeper []lisp.Value
	for path, part := range sexp.Parts(form) {
		switch {
		case len(path) == 1 && (path[0] > 0 || part.IsCons()):
			inner = append(inner, part)
		case (len(path) == 2 || len(path) == 3) && sexp.Head(part) != "":
			deeper = append(deeper, part)
		}
	}
	const most = 16
	return append(inner[:min(len(inner), most)], deeper[:min(len(deeper), most)]...)
}

// shortened returns the halves of a string or of a long list.
func shortened(v lisp.Value) []lisp.Value {
	if v.IsString() {
		text := []rune(v.Str().String())
		return []lisp.Value{lisp.Str(""), lisp.Str(string(text[:len(text)/2])), lisp.Str(string(text[len(text)/2:]))}
	}
	if items := sexp.Items(v); len(items) > 6 {
		half := len(items) / 2
		return []lisp.Value{lisp.List(items[:half]...), lisp.Cons(items[0], lisp.List(items[half:]...))}
	}
	return nil
}

// unbound returns a let without each of its variables, whose form stands wherever it was used.
func unbound(let lisp.Value) (forms []lisp.Value) {
	if head := sexp.Head(let); head == "let" || head == "let*" {
		for i, binding := range sexp.Items(let.Nth(1)) {
			if name := binding.Car(); name.IsSymbol() && name.IsTrue() {
				forms = append(forms, sexp.Substitute(sexp.Splice(let, sexp.Path{1, i}), name, binding.Nth(1)))
			}
		}
	}
	return forms
}

func isFunction(f *rig.Form) bool { return f.Head() == "defun" || f.Head() == "defsubst" }

// inlined returns the body of the program's function that a form calls, to stand for the call.
func (s *shrinker) inlined(call lisp.Value) []lisp.Value {
	i := slices.IndexFunc(s.best.Forms, func(f *rig.Form) bool { return isFunction(f) && f.Name() == sexp.Head(call) })
	if i < 0 {
		return nil
	}
	var bindings []lisp.Value
	definition, args := s.best.Forms[i].Value, call.Cdr()
	for _, name := range sexp.Items(definition.Nth(2)) {
		if name != sexp.Symbol("&optional") {
			bindings, args = append(bindings, lisp.List(name, args.Car())), args.Cdr()
		}
	}
	return []lisp.Value{lisp.ListOnto([]lisp.Value{sexp.Symbol("let"), lisp.List(bindings...)}, definition.Cdr().Cdr().Cdr())}
}

// dropParameters takes each parameter out of its function, and out of all the calls.
func (s *shrinker) dropParameters() {
	for _, f := range s.best.Forms {
		if !isFunction(f) {
			continue
		}
		for i := range slices.Backward(sexp.Items(f.Value.Nth(2))) {
			var drop func(v lisp.Value) lisp.Value
			drop = func(v lisp.Value) lisp.Value {
				items := sexp.Items(v)
				for k, item := range items {
					items[k] = drop(item)
				}
				switch {
				case items == nil:
					return v
				case items[0] == f.Defines() && len(items) > i+1:
					items = slices.Delete(items, i+1, i+2)
				case sexp.Head(v) == f.Head() && v.Nth(1) == f.Defines() && len(sexp.Items(v.Nth(2))) > i:
					items[2] = sexp.Splice(items[2], sexp.Path{i})
				}
				return lisp.List(items...)
			}
			s.tryAll(drop)
		}
	}
}

// rename gives a letter to each name that the program makes up.
func (s *shrinker) rename() {
	taken := map[string]bool{}
	var functions, variables []lisp.Value
	for _, f := range s.best.Forms {
		for name := range sexp.Symbols(f.Value) {
			taken[name] = true
		}
		if !sexp.IsTree(f.Value) {
			continue
		} else if f.IsDefinition() && !isEntry(f) {
			functions = append(functions, f.Defines())
		}
		for _, part := range sexp.Parts(f.Value) {
			switch sexp.Head(part) {
			case "defun", "defsubst", "defmacro":
				variables = append(variables, sexp.Items(part.Nth(2))...)
			case "lambda", "let", "let*":
				variables = append(variables, sexp.Items(part.Nth(1))...)
			}
		}
	}
	for _, kind := range []struct {
		names   []lisp.Value
		letters string
	}{{functions, "fghjkpqr"}, {variables, "abcdxyzuvwmn"}} {
		for _, name := range kind.names {
			if name.IsCons() {
				name = name.Car()
			}
			free := strings.IndexFunc(kind.letters, func(c rune) bool { return !taken[string(c)] })
			if free >= 0 && name.IsSymbol() && name.IsTrue() && !strings.HasPrefix(name.Name(), "&") {
				letter := kind.letters[free : free+1]
				taken[letter] = s.tryAll(func(v lisp.Value) lisp.Value { return sexp.Substitute(v, name, sexp.Symbol(letter)) })
			}
		}
	}
}
