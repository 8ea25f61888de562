// Package script serves primitives that mostly drive other Lisp: keymaps,
// commands and windows. A Run keeps the first error, after which its calls do
// nothing and give nil, so that such code reads as a plain series of steps.
package script

import (
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Run is one call of a primitive. Loops, and changes that are not made through
// its methods, must ask whether it is still OK.
type Run struct {
	*vm.Machine
	err error
}

// Body is the body of a primitive.
type Body func(r *Run, a []lisp.Value) lisp.Value

// Def returns a primitive. What its body binds is undone when it returns.
func Def(name string, least, most int, body Body) vm.Primitive {
	return vm.Def(name, least, most, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		r, mark := Run{Machine: m}, m.Mark()
		v := body(&r, a)
		return m.Unwind(mark, v, r.err)
	})
}

// OK reports whether nothing has failed yet.
func (r *Run) OK() bool { return r.err == nil }

// Fail notes err, if it is the first error, and returns nil.
func (r *Run) Fail(err error) lisp.Value {
	if r.err == nil {
		r.err = err
	}
	return lisp.Nil
}

// Take returns v, or fails with err.
func (r *Run) Take(v lisp.Value, err error) lisp.Value {
	if err != nil {
		return r.Fail(err)
	}
	return v
}

// Going is OK for a loop over the user's data: it lets the loop be interrupted.
func (r *Run) Going() bool {
	if r.err == nil {
		r.err = r.Poll()
	}
	return r.err == nil
}

// Errorf fails with a plain error.
func (r *Run) Errorf(format string, args ...any) lisp.Value {
	return r.Fail(lisp.Errorf(format, args...))
}

// Raise fails with the named condition.
func (r *Run) Raise(condition string, data ...lisp.Value) lisp.Value {
	return r.Fail(lisp.NewSignal(r.Intern(condition), data...))
}

// Require fails with wrong-type-argument unless v passed the predicate. It
// reports whether the run is OK.
func (r *Run) Require(passed bool, predicate string, v lisp.Value) bool {
	if !passed {
		r.Fail(lisp.WrongType(r.Intern(predicate), v))
	}
	return r.OK()
}

// Fixnum returns v, which must be a fixnum.
func (r *Run) Fixnum(v lisp.Value) int {
	n, err := lisp.CheckFixnum(v)
	r.Fail(err)
	return n
}

// IsString requires v to be a string.
func (r *Run) IsString(v lisp.Value) bool { return r.Require(v.IsString(), "stringp", v) }

// IsSymbol requires v to be a symbol.
func (r *Run) IsSymbol(v lisp.Value) bool { return r.Require(r.AsSymbol(v) != nil, "symbolp", v) }

// Same reports whether two values are equal.
func (r *Run) Same(a, b lisp.Value) bool {
	same, err := r.Equal(a, b)
	r.Fail(err)
	return same
}

// Elements returns the elements of a sequence, in a new slice.
func (r *Run) Elements(sequence lisp.Value) []lisp.Value {
	return r.Prim("vconcat", sequence).Slots()
}

// Prim calls a primitive as C code would.
func (r *Run) Prim(name string, args ...lisp.Value) lisp.Value {
	if r.err != nil {
		return lisp.Nil
	}
	return r.Take(r.CallPrimitive(name, args...))
}

// Funcall calls a function.
func (r *Run) Funcall(f lisp.Value, args ...lisp.Value) lisp.Value {
	if r.err != nil {
		return lisp.Nil
	}
	return r.Take(r.Call(f, args...))
}

// Lisp calls the function of that name.
func (r *Run) Lisp(name string, args ...lisp.Value) lisp.Value {
	return r.Funcall(r.Intern(name), args...)
}

// Defined reports whether there is a function of that name.
func (r *Run) Defined(name string) bool { return r.Function(r.Intern(name)).IsTrue() }

// Hook runs the named hook.
func (r *Run) Hook(name string, args ...lisp.Value) {
	if r.err == nil {
		r.err = r.RunHooks(r.Intern(name), args...)
	}
}

// Var returns the value of the named variable, or nil if it is void.
func (r *Run) Var(name string) lisp.Value { return r.Value(r.Intern(name)) }

// SetVar sets the named variable.
func (r *Run) SetVar(name string, v lisp.Value) {
	if r.err == nil {
		r.err = r.Set(r.Intern(name), v)
	}
}

// Let binds the named variable until the primitive, or the Scope, ends.
func (r *Run) Let(name string, v lisp.Value) {
	if r.err == nil {
		r.err = r.Bind(r.Intern(name), v)
	}
}

// Finally has cleanup run when the primitive, or the Scope, ends in any way.
func (r *Run) Finally(cleanup func(r *Run)) {
	m := r.Machine
	m.Defer(func() error {
		fresh := Run{Machine: m}
		cleanup(&fresh)
		return fresh.err
	})
}

// Scope runs body and then undoes what it bound.
func (r *Run) Scope(body func()) {
	if r.err != nil {
		return
	}
	mark := r.Mark()
	body()
	_, r.err = r.Unwind(mark, lisp.Nil, r.err)
}

// Try runs body and returns the error, one of a list of conditions, that ended
// it, or else nil.
func (r *Run) Try(conditions lisp.Value, body func()) (failure lisp.Value) {
	if r.err != nil {
		return lisp.Nil
	}
	failure, _, r.err = r.ConditionCase(conditions, r.guarded(body))
	return failure
}

// Catching runs body and returns what was thrown to tag, or else nil.
func (r *Run) Catching(tag lisp.Value, body func()) (thrown lisp.Value) {
	if r.err != nil {
		return lisp.Nil
	}
	thrown, r.err = r.Catch(tag, r.guarded(body))
	return thrown
}

func (r *Run) guarded(body func()) func() (lisp.Value, error) {
	return func() (lisp.Value, error) {
		body()
		return lisp.Nil, r.err
	}
}

// Or returns v or, if that is nil, the fallback.
func Or(v, fallback lisp.Value) lisp.Value {
	if v.IsNil() {
		return fallback
	}
	return v
}
