package commands

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// Batch Emacs reads a line of its input where it would use the minibuffer; here the
// machine's host answers. Only for a keyboard macro or typed keys is there a real minibuffer.

// activation is a minibuffer in use.
type activation struct {
	buffer, prompt lisp.Value
	caller         lisp.Value // the window that was selected
	edits          int        // the recursive edits that were in progress
}

// question is the arguments of read-from-minibuffer.
type question struct {
	prompt, initial, keymap, history, defaults lisp.Value
}

func readFromMinibuffer(r *script.Run, a []lisp.Value) lisp.Value {
	q := question{prompt: a[0], initial: a[1], keymap: a[2], history: a[4], defaults: a[5]}
	if !mayInteract(r) || !r.IsString(q.prompt) {
		return lisp.Nil
	}
	var answer lisp.Value
	if r.Var("executing-kbd-macro").IsTrue() || hasKeys(r) {
		answer = q.edit(r)
	} else if line, ok := r.Ask(q.prompt.Str().String()); ok {
		answer = lisp.Str(line)
	} else {
		return r.Raise("end-of-file", lisp.Str("Error reading from stdin"))
	}
	if a[3].IsNil() || !r.OK() {
		return answer
	}
	return parseAnswer(r, q.orDefault(answer))
}

func mayInteract(r *script.Run) bool {
	if r.Var("inhibit-interaction").IsTrue() {
		r.Raise("inhibited-interaction")
	}
	return r.OK()
}

func firstDefault(defaults lisp.Value) lisp.Value {
	if defaults.IsCons() {
		return defaults.Car()
	}
	return defaults
}

// orDefault returns the answer or, if it is empty, a default that is a string.
func (q question) orDefault(answer lisp.Value) lisp.Value {
	if first := firstDefault(q.defaults); length(answer) == 0 && first.IsString() {
		return first
	}
	return answer
}

func parseAnswer(r *script.Run, answer lisp.Value) lisp.Value {
	read := r.Prim("read-from-string", answer)
	if rest := r.Prim("substring", answer, read.Cdr()); r.OK() && strings.Trim(rest.Str().String(), " \t\n") != "" {
		return r.Raise("invalid-read-syntax", lisp.Str("Trailing garbage following expression"))
	}
	return read.Car()
}

// edit runs the command loop in a minibuffer, and returns what was typed there.
func (q question) edit(r *script.Run) (answer lisp.Value) {
	if len(keyboardOf(r).minibuffers) > 0 && r.Var("enable-recursive-minibuffers").IsNil() {
		return r.Raise("user-error", lisp.Str("Command attempted to use minibuffer while in minibuffer"))
	}
	history, position := q.history, lisp.Int(0)
	if history.IsCons() {
		history, position = history.Car(), script.Or(history.Cdr(), position)
	}
	history = script.Or(history, r.Intern("minibuffer-history"))
	r.Scope(func() {
		r.Let("minibuffer-default", q.defaults)
		r.Let("inhibit-read-only", lisp.Nil)
		r.Let("current-prefix-arg", r.Var("current-prefix-arg"))
		r.Let("minibuffer-history-variable", history)
		r.Let("minibuffer-history-position", position)
		if r.Prim("boundp", history).IsNil() {
			r.Prim("set", history, lisp.Nil)
		}
		buffer := q.open(r)
		q.fill(r)
		r.Hook("minibuffer-setup-hook")
		r.SetVar("buffer-undo-list", lisp.Nil)
		editUntilExit(r)
		r.Prim("set-buffer", buffer)
		if answer = r.Prim("minibuffer-contents-no-properties"); r.Var("minibuffer-allow-text-properties").IsTrue() {
			answer = r.Prim("minibuffer-contents")
		}
	})
	if r.OK() && r.Var("history-add-new-input").IsTrue() && history != lisp.T && length(q.orDefault(answer)) > 0 {
		r.Lisp("add-to-history", history, q.orDefault(answer))
	}
	return answer
}

// open selects a fresh minibuffer, until the scope ends.
func (q question) open(r *script.Run) lisp.Value {
	k, directory := keyboardOf(r), r.Var("default-directory")
	outer, keys, windows := k.minibuffers, k.keys, r.Prim("current-window-configuration")
	buffer := r.Prim("get-buffer-create", lisp.Str(fmt.Sprintf(" *Minibuf-%d*", len(outer)+1)))
	entry := activation{buffer, r.Prim("copy-sequence", q.prompt), r.Prim("selected-window"), k.edits}
	lisp.Store(r.Heap, &k.minibuffers, append(slices.Clip(outer), entry))
	r.Finally(func(r *script.Run) {
		lisp.Store(r.Heap, &k.minibuffers, outer)
		lisp.Store(r.Heap, &k.keys, keys)
		r.Scope(func() {
			r.Let("deactivate-mark", lisp.Nil)
			r.Prim("set-buffer", buffer)
			erase(r)
			r.Lisp("minibuffer-inactive-mode")
		})
		r.Prim("set-window-configuration", windows)
	})
	r.Finally(func(r *script.Run) {
		r.Prim("set-buffer", buffer)
		runSafely(r, "minibuffer-exit-hook")
	})
	r.Prim("set-buffer", buffer)
	r.Prim("delete-all-overlays")
	if r.Version >= since.MinibufferMode {
		r.Lisp("minibuffer-mode")
	} else {
		r.Prim("kill-all-local-variables")
	}
	r.SetVar("default-directory", directory)
	r.Prim("set-window-buffer", r.Prim("minibuffer-window"), buffer)
	r.Prim("select-window", r.Prim("minibuffer-window"))
	r.Prim("use-local-map", script.Or(q.keymap, r.Var("minibuffer-local-map")))
	return buffer
}

func erase(r *script.Run) {
	r.Let("inhibit-read-only", lisp.T)
	r.Let("inhibit-modification-hooks", lisp.T)
	r.Prim("erase-buffer")
}

// fill puts the prompt and the initial text into the minibuffer.
func (q question) fill(r *script.Run) {
	r.Scope(func() {
		erase(r)
		r.Prim("insert", q.prompt)
		from, to := lisp.Int(1), r.Prim("point")
		for _, property := range []string{"front-sticky", "rear-nonsticky", "field"} {
			r.Prim("put-text-property", from, to, r.Intern(property), lisp.T)
		}
		for list := r.Var("minibuffer-prompt-properties"); list.Cdr().IsCons() && r.Going(); list = list.Cdr().Cdr() {
			if list.Car().Name() == "face" {
				r.Prim("add-face-text-property", from, to, list.Nth(1), lisp.T)
			} else {
				r.Prim("put-text-property", from, to, list.Car(), list.Nth(1))
			}
		}
	})
	if start := r.Buffer().Point(); q.initial.IsCons() {
		r.Prim("insert", q.initial.Car())
		if q.initial.Cdr().IsTrue() {
			r.Prim("goto-char", lisp.Int(start+max(r.Fixnum(q.initial.Cdr())-1, 0)))
		}
	} else if q.initial.IsTrue() {
		r.Prim("insert", q.initial)
	}
}

func readString(r *script.Run, a []lisp.Value) lisp.Value {
	r.Let("minibuffer-completion-table", lisp.Nil)
	answer := r.Prim("read-from-minibuffer", a[0], a[1], lisp.Nil, lisp.Nil, a[2], a[3])
	if r.OK() && length(answer) == 0 && a[3].IsTrue() {
		return firstDefault(a[3])
	}
	return answer
}

func completingRead(r *script.Run, a []lisp.Value) lisp.Value {
	return r.Funcall(r.Var("completing-read-function"), a...)
}

func readBuffer(r *script.Run, a []lisp.Value) lisp.Value {
	prompt, def, mustMatch, predicate := a[0], a[1], a[2], a[3]
	if r.Prim("bufferp", def).IsTrue() {
		def = r.Prim("buffer-name", def)
	}
	r.Let("completion-ignore-case", r.Var("read-buffer-completion-ignore-case"))
	if reader := r.Var("read-buffer-function"); reader.IsTrue() {
		if predicate.IsNil() {
			return r.Funcall(reader, prompt, def, mustMatch)
		}
		return r.Funcall(reader, prompt, def, mustMatch, predicate)
	}
	if def.IsTrue() && r.IsString(prompt) {
		bare := strings.TrimSuffix(strings.TrimSuffix(prompt.Str().String(), " "), ":")
		if r.Version >= since.MinibufferMode {
			prompt = r.Lisp("format-prompt", lisp.Str(bare), firstDefault(def))
		} else {
			prompt = r.Prim("format", lisp.Str("%s (default %s): "), lisp.Str(bare), firstDefault(def))
		}
	}
	return r.Prim("completing-read", prompt, r.Intern("internal-complete-buffer"), predicate, mustMatch,
		lisp.Nil, r.Intern("buffer-name-history"), def)
}

// symbolReader returns a primitive that reads a symbol which passes a predicate.
func symbolReader(predicate, history string) script.Body {
	return func(r *script.Run, a []lisp.Value) lisp.Value {
		def := a[1]
		if def.IsTrue() && def.IsSymbol() {
			def = nameOf(r, def)
		}
		name := r.Prim("completing-read", a[0], r.Var("obarray"), r.Intern(predicate), lisp.T, lisp.Nil, r.Intern(history), def)
		if name.IsNil() {
			return name
		}
		return r.Prim("intern", name)
	}
}

func yesOrNo(r *script.Run, a []lisp.Value) lisp.Value {
	if !r.IsString(a[0]) || r.Var("use-short-answers").IsTrue() {
		return r.Lisp("y-or-n-p", a[0])
	}
	prompt := a[0].Str().String()
	if r.Version >= since.PromptsEndInSpace && prompt != "" && prompt == strings.TrimRight(prompt, " \t") {
		prompt += " "
	}
	full := r.Prim("concat", lisp.Str(prompt), script.Or(r.Var("yes-or-no-prompt"), lisp.Str("(yes or no) ")))
	for {
		answer := r.Prim("read-from-minibuffer", full, lisp.Nil, lisp.Nil, lisp.Nil, r.Intern("yes-or-no-p-history"))
		if !r.Going() {
			return lisp.Nil
		}
		if word := strings.ToLower(answer.Str().String()); word == "yes" || word == "no" {
			return lisp.Bool(word == "yes")
		}
		r.Prim("ding")
		r.Prim("discard-input")
		r.Prim("message", lisp.Str("Please answer yes or no."))
	}
}

var minibufferName = regexp.MustCompile(`^ \*Minibuf-\d+\*$`)

// activationOf returns the index of a buffer among the active minibuffers, or -1.
func activationOf(r *script.Run, buffer lisp.Value) int {
	buffer = script.Or(buffer, r.Buffer().Value())
	return slices.IndexFunc(keyboardOf(r).minibuffers, func(a activation) bool { return a.buffer == buffer })
}

func minibufferp(r *script.Run, a []lisp.Value) lisp.Value {
	buffer := script.Or(a[0], r.Buffer().Value())
	if buffer.IsString() {
		buffer = r.Prim("get-buffer", buffer)
	}
	if buffer.IsNil() {
		return lisp.Nil
	}
	name := r.Prim("buffer-name", buffer)
	if a[1].IsTrue() {
		return lisp.Bool(activationOf(r, buffer) >= 0)
	}
	return lisp.Bool(name.IsString() && minibufferName.Match(name.Str().Bytes()))
}

func innermost(r *script.Run) activation {
	if all := keyboardOf(r).minibuffers; len(all) > 0 {
		return all[len(all)-1]
	}
	return activation{}
}

func innermostMinibufferP(r *script.Run, a []lisp.Value) lisp.Value {
	return lisp.Bool(script.Or(a[0], r.Buffer().Value()) == innermost(r).buffer)
}

func innermostCommandLoopP(r *script.Run, a []lisp.Value) lisp.Value {
	k, i := keyboardOf(r), activationOf(r, a[0])
	return lisp.Bool(i >= 0 && k.minibuffers[i].edits == k.edits)
}

func minibufferDepth(r *script.Run, _ []lisp.Value) lisp.Value {
	return lisp.Int(len(keyboardOf(r).minibuffers))
}

func minibufferPrompt(r *script.Run, _ []lisp.Value) lisp.Value {
	return r.Prim("copy-sequence", innermost(r).prompt)
}

func minibufferPromptEnd(r *script.Run, _ []lisp.Value) lisp.Value {
	start := lisp.Int(r.Buffer().Min())
	if r.Prim("minibufferp").IsNil() || r.Prim("get-char-property", start, r.Intern("field")).IsNil() {
		return start
	}
	return r.Prim("field-end", start)
}

func contentsBy(substring string) script.Body {
	return func(r *script.Run, _ []lisp.Value) lisp.Value {
		return r.Prim(substring, minibufferPromptEnd(r, nil), lisp.Int(r.Buffer().Max()))
	}
}

func activeMinibufferWindow(r *script.Run, _ []lisp.Value) lisp.Value {
	if innermost(r).buffer.IsNil() {
		return lisp.Nil
	}
	return r.Prim("minibuffer-window")
}

func minibufferSelectedWindow(r *script.Run, _ []lisp.Value) lisp.Value {
	if r.Prim("window-minibuffer-p").IsTrue() {
		for _, active := range slices.Backward(keyboardOf(r).minibuffers) {
			if active.caller != r.Prim("minibuffer-window") && r.Prim("window-live-p", active.caller).IsTrue() {
				return active.caller
			}
		}
	}
	return lisp.Nil
}

func abortMinibuffers(r *script.Run, _ []lisp.Value) lisp.Value {
	switch i := activationOf(r, lisp.Nil); {
	case i < 0:
		return r.Errorf("Not in a minibuffer")
	case innermostCommandLoopP(r, []lisp.Value{lisp.Nil}).IsNil():
		return r.Errorf("Not in most nested command loop")
	case i < len(keyboardOf(r).minibuffers)-1:
		return r.Fail(vm.Unsupported("abort-minibuffers", "from an outer minibuffer"))
	}
	return r.Lisp("minibuffer-quit-recursive-edit")
}
