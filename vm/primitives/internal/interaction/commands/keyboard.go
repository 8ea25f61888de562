package commands

import (
	"slices"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/data/numbers"
	"elcdbg/vm/primitives/internal/host/processes"
	"elcdbg/vm/primitives/internal/host/threads"
	"elcdbg/vm/primitives/internal/interaction/keymaps"
	"elcdbg/vm/primitives/internal/interaction/script"
)

// keyboard is the state of input. Its slices are replaced, never changed.
type keyboard struct {
	keys        []lisp.Value // that invoked this command
	singleFrom  int          // where in keys the last key sequence starts
	rawKeys     []lisp.Value // that sequence before translation
	typed       []lisp.Value // the rest of the host's last answer
	typing      bool         // the command loop runs for the keys in script
	script      []lisp.Value // what is left of them
	recent      []lisp.Value // the last events that the host gave
	lossage     int          // how many of those are kept
	eventsRead  int
	polled      bool // input does not come by interrupts
	edits       int  // recursive edits in progress, not counting minibuffers
	minibuffers []activation
	recorded    []lisp.Value // the keyboard macro being defined
	complete    int          // how much of it belongs to finished commands
}

var keyboards = vm.NewState(func(*vm.Machine) *keyboard { return &keyboard{lossage: 300} })

func keyboardOf(r *script.Run) *keyboard { return keyboards.Of(r.Machine) }

func push(r *script.Run, events *[]lisp.Value, event lisp.Value) {
	lisp.Store(r.Heap, events, append(slices.Clip(*events), event))
}

// queues hold events that Lisp has put back, in the order in which they are read.
var queues = []string{"unread-post-input-method-events", "unread-command-events", "unread-input-method-events"}

// nextEvent returns the next event. There is none at the end of a keyboard macro,
// or if the caller would not wait for one.
func nextEvent(r *script.Run, prompt lisp.Value, wait bool) (event lisp.Value, ok bool) {
	k := keyboardOf(r)
	if !hasPutBack(r) && r.Var("executing-kbd-macro").IsNil() {
		attend(r, 0)
	}
	event, again, ok := putBack(r)
	if !ok && r.Var("executing-kbd-macro").IsTrue() {
		event, ok = macroEvent(r)
	} else if !ok && wait && len(k.script) > 0 {
		event, ok = noteTyped(r, &k.script, k.script), true
	} else if !ok && wait {
		event, ok = typedEvent(r, prompt)
	}
	if !ok || !r.Going() {
		return lisp.Nil, false
	}
	if wait && (!again || len(k.keys) == 0) {
		push(r, &k.keys, event)
	}
	lisp.Store(r.Heap, &k.eventsRead, k.eventsRead+1)
	r.SetVar("last-input-event", event)
	return event, true
}

// attend does what Emacs does while it waits for input: it runs timers and filters, and
// the commands for special events such as a file's change.
func attend(r *script.Run, patience time.Duration) {
	if !r.OK() {
		return
	}
	for r.Fail(processes.AwaitInput(r.Machine, patience)); r.OK() && threads.HasEvent(r.Machine); {
		event := threads.NextEvent(r.Machine)
		if command := r.Prim("lookup-key", r.Var("special-event-map"), lisp.Vector(event.Car())); command.IsTrue() {
			r.SetVar("last-input-event", event)
			r.Lisp("command-execute", command, lisp.Nil, lisp.Vector(event), lisp.T)
		}
	}
}

// putBack takes an event from the queues. Unless marked as new, it has been read before.
func putBack(r *script.Run) (event lisp.Value, again, ok bool) {
	for _, name := range queues {
		queue := r.Var(name)
		if !queue.IsCons() {
			continue
		}
		r.SetVar(name, queue.Cdr())
		switch event = queue.Car(); event.Car().Name() {
		case "t":
			return event.Cdr(), false, true
		case "no-record":
			event = event.Cdr()
		}
		return event, true, true
	}
	return lisp.Nil, false, false
}

func macroEvent(r *script.Run) (lisp.Value, bool) {
	macro, index := r.Var("executing-kbd-macro"), r.Var("executing-kbd-macro-index")
	if macro == lisp.T || !index.IsNatural() || index.Int() >= r.Prim("length", macro).Int() {
		return lisp.Nil, false
	}
	r.SetVar("executing-kbd-macro-index", lisp.Int(index.Int()+1))
	event := r.Prim("aref", macro, index)
	if macro.IsString() && event.Int()>>7 == 1 {
		event = lisp.Int(event.Int() ^ 0x80 | keymaps.Meta)
	}
	return event, true
}

// typedEvent takes a character of the host's answers. An empty answer is RET.
func typedEvent(r *script.Run, prompt lisp.Value) (lisp.Value, bool) {
	k := keyboardOf(r)
	typed := k.typed
	if len(typed) == 0 {
		text := "Key: "
		if prompt.IsString() {
			text = prompt.Str().String()
		}
		line, ok := r.Ask(text)
		if !ok {
			return r.Fail(vm.Unsupported("read-event", "the program waits for a key, and no answer was given")), false
		}
		if typed = r.Elements(lisp.Str(line)); len(typed) == 0 {
			typed = []lisp.Value{lisp.Int('\r')}
		}
	}
	return noteTyped(r, &k.typed, typed), true
}

// noteTyped returns the first of some events as typed, and leaves the others in rest.
func noteTyped(r *script.Run, rest *[]lisp.Value, events []lisp.Value) lisp.Value {
	k := keyboardOf(r)
	lisp.Store(r.Heap, rest, events[1:])
	lisp.Store(r.Heap, &k.recent, k.recent[max(len(k.recent)+1-k.lossage, 0):])
	push(r, &k.recent, events[0])
	storeKbdMacroEvent(r, events)
	return events[0]
}

func readEvent(r *script.Run, a []lisp.Value) lisp.Value {
	if !mayInteract(r) {
		return lisp.Nil
	}
	seconds := a[2]
	event, ok := nextEvent(r, a[0], !seconds.IsNumber() || len(keyboardOf(r).script) > 0 && numbers.ToFloat(seconds) > keyPause)
	switch {
	case ok || !r.OK():
		return event
	case r.Var("executing-kbd-macro").IsTrue():
		return lisp.Int(-1)
	case !seconds.IsNumber():
		return event
	}
	// A timer may put an event back.
	const slice = 0.02
	for left := numbers.ToFloat(seconds); left > 0 && !ok && r.OK(); left -= slice {
		attend(r, time.Duration(min(left, slice)*float64(time.Second)))
		event, ok = nextEvent(r, a[0], false)
	}
	return event
}

// charReader returns read-char, which fails on other events, or its twin that skips them.
func charReader(skip bool) script.Body {
	return func(r *script.Run, a []lisp.Value) lisp.Value {
		for r.Going() {
			event := readEvent(r, a)
			if c := r.Get(event, r.Intern("ascii-character")); c.IsFixnum() {
				event = c
			}
			switch {
			case event.IsNatural():
				return r.Prim("char-resolve-modifiers", event)
			case event.IsNil(), event.IsFixnum():
				return event
			case !skip:
				r.SetVar("unread-command-events", lisp.List(event))
				return r.Errorf("Non-character input-event")
			}
		}
		return lisp.Nil
	}
}

func hasPutBack(r *script.Run) bool {
	return slices.ContainsFunc(queues, func(name string) bool { return r.Var(name).IsCons() })
}

func inputPendingP(r *script.Run, a []lisp.Value) lisp.Value {
	pending := hasPutBack(r)
	if !pending && a[0].IsTrue() {
		attend(r, 0)
	}
	return lisp.Bool(pending)
}

func discardInput(r *script.Run, _ []lisp.Value) lisp.Value {
	if r.Var("defining-kbd-macro").IsTrue() {
		cancelKbdMacroEvents(r, nil)
		endKbdMacro(r, []lisp.Value{lisp.Nil, lisp.Nil})
	}
	lisp.Store(r.Heap, &keyboardOf(r).typed, nil)
	r.SetVar("unread-command-events", lisp.Nil)
	return lisp.Nil
}

func keyVector(events []lisp.Value) lisp.Value { return lisp.Vector(slices.Clone(events)...) }

// keyString returns events as a string if each fits in a byte, else as a vector.
func keyString(events []lisp.Value) lisp.Value {
	text := make([]byte, len(events))
	for i, event := range events {
		if !event.IsNatural() || event.Int()&^keymaps.Meta > 0x7f {
			return keyVector(events)
		}
		if text[i] = byte(event.Int()); event.Int()&keymaps.Meta != 0 {
			text[i] |= 0x80
		}
	}
	return lisp.NewString(text, false).Value()
}

func thisCommandKeys(pack func([]lisp.Value) lisp.Value) script.Body {
	return func(r *script.Run, _ []lisp.Value) lisp.Value { return pack(keyboardOf(r).keys) }
}

func thisSingleCommandKeys(r *script.Run, _ []lisp.Value) lisp.Value {
	k := keyboardOf(r)
	return keyVector(k.keys[min(k.singleFrom, len(k.keys)):])
}

func thisSingleCommandRawKeys(r *script.Run, _ []lisp.Value) lisp.Value {
	return keyVector(keyboardOf(r).rawKeys)
}

func setKeys(r *script.Run, keys []lisp.Value) {
	lisp.Store(r.Heap, &keyboardOf(r).keys, keys)
	lisp.Store(r.Heap, &keyboardOf(r).singleFrom, 0)
}

func setThisCommandKeys(r *script.Run, a []lisp.Value) lisp.Value {
	if r.IsString(a[0]) {
		keys := r.Elements(a[0])
		if len(keys) > 0 && keys[0].Int()&0xff == 'x'|0x80 {
			keys[0] = lisp.Int('x' | keymaps.Meta)
		}
		setKeys(r, keys)
	}
	return lisp.Nil
}

func clearThisCommandKeys(r *script.Run, a []lisp.Value) lisp.Value {
	if setKeys(r, nil); a[0].IsNil() {
		lisp.Store(r.Heap, &keyboardOf(r).recent, nil)
	}
	return lisp.Nil
}

func recentKeys(r *script.Run, _ []lisp.Value) lisp.Value { return keyVector(keyboardOf(r).recent) }

func lossageSize(r *script.Run, a []lisp.Value) lisp.Value {
	switch k := keyboardOf(r); {
	case a[0].IsNil():
	case !a[0].IsNatural():
		r.Raise("user-error", lisp.Str("Value must be a positive integer"))
	case a[0].Int() < 100:
		r.Raise("user-error", lisp.Str("Value must be >= 100"))
	default:
		lisp.Store(r.Heap, &k.lossage, a[0].Int())
	}
	return lisp.Int(keyboardOf(r).lossage)
}

func currentInputMode(r *script.Run, _ []lisp.Value) lisp.Value {
	return lisp.List(lisp.Bool(!keyboardOf(r).polled), lisp.Nil, lisp.T, lisp.Int('\a'))
}

// setInputMode keeps the one setting that does not belong to a real terminal.
func setInputMode(r *script.Run, a []lisp.Value) lisp.Value {
	lisp.Store(r.Heap, &keyboardOf(r).polled, a[0].IsNil())
	return lisp.Nil
}

func trackMouse(r *script.Run, a []lisp.Value) lisp.Value {
	r.Let("track-mouse", lisp.T)
	return r.Funcall(a[0])
}
