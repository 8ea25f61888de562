package rehearsal

import (
	"slices"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/bytecode"
	"elcdbg/vm/lisp"
)

// role is what a call of some function means to the watcher.
type role uint8

const (
	loads     role = iota + 1
	expands        // the form that is its first argument
	inlines        // the form that is its last
	walks          // the compiler, or macroexpand-all, goes through code for a macro
	evaluates      // the compiler runs the body of an eval-when-compile
	beginsForm
	runsBuffer
	readsForm
	asks // about what differs from one Emacs to another
	puts
)

var roles = map[role]string{
	loads:      "load require autoload-do-load",
	expands:    "macroexpand macroexpand-1",
	inlines:    "macroexp--compiler-macro byte-compile-inline-expand",
	walks:      "macroexpand-all macroexp--expand-all byte-compile",
	evaluates:  "byte-compile-eval",
	beginsForm: "byte-compile-toplevel-file-form",
	runsBuffer: "eval-buffer",
	readsForm:  "read",
	puts:       "put",
	asks: `getenv executable-find file-exists-p file-readable-p file-directory-p file-executable-p file-attributes insert-file-contents
		insert-file-contents-literally directory-files locate-library locate-file locate-user-emacs-file display-graphic-p display-color-p
		display-images-p display-color-cells char-displayable-p daemonp window-system system-name user-login-name user-uid current-time
		current-time-string shell-command-to-string call-process process-lines package-installed-p fboundp boundp featurep functionp`,
}

// sessionVariables are those of Emacs whose values a macro must not keep.
var sessionVariables = strings.Fields("window-system initial-window-system user-emacs-directory exec-path user-login-name user-init-file")

// scope is a call that is under way.
type scope struct {
	role  role
	depth int
	// macro is the head of the form that is being expanded, in this scope or the one around it.
	macro lisp.Value
	// idle says that what runs is not the macro's own doing.
	idle bool
	// stepwise says that each call made from here is of another macro.
	stepwise bool
	read     Read
}

// watcher follows a compilation, or the loading of a source.
type watcher struct {
	*Stage
	source    string
	compiling bool
	roles     map[lisp.Value]role

	scopes      []scope
	form        int
	bufferDepth int // of the eval-buffer that runs the source

	reads []Read
	uses  []Use
	late  []Late
	seen  map[any]bool
	changes
}

// watch puts the machine back, and starts to follow it.
func (s *Stage) watch(source string, compiling bool) *watcher {
	s.rewind()
	w := &watcher{Stage: s, source: source, compiling: compiling, roles: map[lisp.Value]role{}, seen: map[any]bool{}, changes: newChanges()}
	for role, names := range roles {
		for name := range strings.FieldsSeq(names) {
			w.roles[s.m.Intern(name)] = role
		}
	}
	probe := &vm.Probe{Called: w.called, Left: w.left}
	if compiling {
		probe.Read = w.readVariable
		s.m.SetHook(w.trapped)
		s.m.SetTraps(w.traps)
	}
	s.m.SetProbe(probe)
	w.listen(true)
	return w
}

func (w *watcher) stop() {
	w.listen(false)
	w.m.SetProbe(nil)
	w.m.SetTraps(nil)
	w.m.SetHook(nil)
}

func (w *watcher) listen(on bool) {
	if on && !w.compiling {
		w.m.OnChange(w.changing)
	} else {
		w.m.OnChange(nil)
	}
}

var outermost = scope{idle: true}

func (w *watcher) top() *scope {
	if len(w.scopes) == 0 {
		return &outermost
	}
	return &w.scopes[len(w.scopes)-1]
}

// isAway reports whether what runs is the loading of another file.
func (w *watcher) isAway() bool { return w.top().role == loads || w.m.Preparing() }

var (
	symEvalWhenCompile = lisp.Known("eval-when-compile")
	symMacroexpand     = lisp.Known("macroexpand")
)

// isUsers reports whether a scope runs code that is not Emacs's own.
func (w *watcher) isUsers(s *scope) bool {
	return !s.idle && s.macro.IsTrue() && (s.macro == symEvalWhenCompile || !w.isEmacs(s.macro, w.source))
}

func (w *watcher) cause() Cause { return Cause{w.form, w.top().macro.Name()} }

func (w *watcher) called(callee lisp.Value, _ *vm.Code, args []lisp.Value) {
	top := w.top()
	// A form that a macro evaluates has the positions that the compiler read it with.
	if callee = w.m.Bare(callee); top.role == loads || !callee.IsSymbol() {
		return
	}
	role := w.roles[callee]
	if role == 0 || w.m.Preparing() {
		return
	}
	opened := scope{role: role, depth: w.m.Depth(), macro: top.macro, idle: true}
	switch role {
	case loads:
		w.listen(false)
	case expands, inlines:
		if role == inlines && len(args) > 0 {
			args = args[len(args)-1:]
		}
		if len(args) == 0 || !w.enter(&opened, args[0]) {
			return
		}
		opened.stepwise = callee == symMacroexpand
		w.settle()
	case evaluates:
		opened.idle = top.macro != symEvalWhenCompile
	case walks:
		if top.idle {
			return
		}
	case asks:
		if !w.compiling || !w.isUsers(top) || !w.isCalledByUser() {
			return
		}
		opened.read = Read{Cause: w.cause(), By: callee.Name()}
		if len(args) > 0 && (args[0].IsString() || w.m.Bare(args[0]).IsSymbol() && args[0].IsTrue()) {
			opened.read.Subject = w.m.Princ(w.m.Bare(args[0]))
		}
	default:
		w.note(role, args)
		return
	}
	w.scopes = append(w.scopes, opened)
}

// note is for the calls that open no scope.
func (w *watcher) note(role role, args []lisp.Value) {
	switch depth := w.m.Depth(); {
	case role == puts && !w.compiling && len(args) == 3:
		w.putting(args[0], args[1], args[2])
	case role == runsBuffer && w.bufferDepth == 0:
		w.bufferDepth = depth
	case role == beginsForm && w.compiling && len(w.scopes) == 0, role == readsForm && !w.compiling && depth == w.bufferDepth+1:
		w.settle()
		w.form++
	}
}

// enter makes a scope that of expanding a form, and reports whether that is a call at all.
func (w *watcher) enter(s *scope, form lisp.Value) bool {
	if s.macro = w.m.Bare(form.Car()); !s.macro.IsSymbol() || s.macro.IsNil() {
		s.macro, s.idle = lisp.Nil, true
		return false
	}
	// The compiler first compiles the body of an eval-when-compile, and only then runs it.
	s.idle = w.compiling && s.macro == symEvalWhenCompile
	if home := w.homes[w.m.Symbol(s.macro)]; w.compiling && home != "" && (s.role == inlines || w.m.Function(s.macro).IsCons()) {
		if use := (Use{Cause{w.form, s.macro.Name()}, home}); !w.isEmacs(s.macro, w.source) && w.isFirst(use) {
			w.uses = append(w.uses, use)
		}
	}
	return true
}

func (w *watcher) isFirst(key any) bool {
	seen := w.seen[key]
	w.seen[key] = true
	return !seen
}

// isCalledByUser reports whether the top frame was called by code that is not Emacs's own.
func (w *watcher) isCalledByUser() bool {
	for i := w.m.Depth() - 2; i >= w.top().depth-1; i-- {
		if f := w.m.Frame(i); f.Kind == vm.CodeFrame || f.Kind == vm.InterpretedFrame {
			return !f.Callee.IsSymbol() || f.Callee.IsNil() || f.Callee.Name() == "byte-code" || !w.isEmacs(f.Callee, w.source)
		}
	}
	return true
}

func (w *watcher) left(v lisp.Value, unwinding bool) {
	top, depth := w.top(), w.m.Depth()
	switch {
	case depth == top.depth+1 && top.stepwise && !w.m.Preparing() && w.m.Frame(depth-1).Callee.Name() == "":
		w.settle()
		w.enter(top, v)
	case depth != top.depth:
	case top.role == asks && !unwinding:
		top.read.Answer = w.m.Preview(v, previewSize)
		w.noteRead(top.read)
		w.scopes = w.scopes[:len(w.scopes)-1]
	default:
		if top.role == loads {
			w.listen(true)
		} else {
			w.settle()
		}
		w.scopes = w.scopes[:len(w.scopes)-1]
	}
}

func (w *watcher) noteRead(r Read) {
	if w.isFirst(Read{Cause: r.Cause, By: r.By, Subject: r.Subject}) {
		w.reads = append(w.reads, r)
	}
}

// traps picks out the instructions that read a state which the source sets, or one of the session.
func (w *watcher) traps(f *lisp.Func, code *vm.Code) (pcs []int) {
	constants, hasProperty := f.Slots()[lisp.FuncConstants].Slots(), false
	for _, constant := range constants {
		hasProperty = hasProperty || w.setProperties()[constant.Name()]
	}
	for _, in := range code.Instructions() {
		if in.Op == bytecode.VarRef && int(in.Operand) < len(constants) && w.matters(constants[in.Operand].Name()) || in.Op == bytecode.Get && hasProperty {
			pcs = append(pcs, int(in.PC))
		}
	}
	return pcs
}

func (w *watcher) matters(variable string) bool {
	return w.settings[State{Kind: Variable, Name: variable}] != nil || slices.Contains(sessionVariables, variable)
}

func (w *watcher) trapped(e *vm.Event) error {
	if e.Kind == vm.Interrupted {
		return vm.ErrInterrupted
	} else if e.Kind != vm.Instruction || w.top().idle || w.isAway() {
		return e.Err
	}
	f := w.m.Frame(w.m.Depth() - 1)
	if in := f.Code.Instructions()[f.Index]; in.Op == bytecode.VarRef {
		w.readVariable(f.Func.Slots()[lisp.FuncConstants].Slots()[in.Operand])
	} else if operands := f.Stack[len(f.Stack)-2:]; w.isUsers(w.top()) {
		w.checkLate(State{Property, w.m.Bare(operands[0]).Name(), operands[1].Name()}, w.m.Get(operands[0], operands[1]))
	}
	return nil
}

func (w *watcher) readVariable(variable lisp.Value) {
	top, symbol := w.top(), w.m.AsSymbol(variable)
	if top.idle || w.isAway() || !w.matters(symbol.Name()) || w.m.IsLetBound(symbol) {
		return
	}
	v := w.m.ValueIn(symbol, w.m.Buffer())
	if slices.Contains(sessionVariables, symbol.Name()) && w.isUsers(top) {
		w.noteRead(Read{Cause: w.cause(), Subject: symbol.Name(), Answer: w.m.Preview(v, previewSize)})
	} else if !v.IsMissing() {
		w.checkLate(State{Kind: Variable, Name: symbol.Name()}, v)
	}
}

// checkLate holds what a macro reads against what loading the source has made of it by then.
func (w *watcher) checkLate(state State, v lisp.Value) {
	var last *setting
	for i, s := range w.settings[state] {
		if s.form < w.form {
			last = &w.settings[state][i]
		}
	}
	if last == nil || !w.isFirst([2]any{state, w.top().macro}) {
		return
	}
	if here := (describer{w.m, w.source}).describe(v); here.lacks(last.value) || last.value.lacks(here) {
		w.late = append(w.late, Late{w.cause(), state, last.form})
	}
}
