package view

import (
	"strings"

	"elcdbg/vm/lisp"
)

// Process is a program, pipe or connection of the run.
type Process struct {
	Name, Status, Buffer string
	// What is its command, or where it connects to.
	What             string
	PID              int    // 0 for none
	Filter, Sentinel string // "" for Emacs's own
}

// Thread is a Lisp thread that has not ended.
type Thread struct {
	Name    string
	Current bool
	Blocker string   // what it waits for, if anything
	Frames  []string // innermost first; none if it has yet to start
}

// ask calls a primitive that cannot fail for these arguments.
func (w Viewer) ask(primitive string, args ...lisp.Value) lisp.Value {
	v, _ := w.M.CallPrimitive(primitive, args...)
	return v
}

func (w Viewer) text(v lisp.Value) string {
	switch {
	case v.IsNil():
		return ""
	case v.IsString():
		return v.Str().String()
	}
	return w.Preview(v)
}

func (w Viewer) words(list lisp.Value, separator string) string {
	var words []string
	for item := range list.Items {
		if item.IsTrue() {
			words = append(words, w.text(item))
		}
	}
	return strings.Join(words, separator)
}

// Processes lists the processes, oldest first.
func (w Viewer) Processes() (list []Process) {
	own := func(function lisp.Value) string {
		if strings.HasPrefix(function.Name(), "internal-default-process-") {
			return ""
		}
		return w.text(function)
	}
	_ = w.Look(func() error { // Nothing in it fails.
		for p := range w.ask("reverse", w.ask("process-list")).Items {
			info := Process{
				Name: w.text(w.ask("process-name", p)), Status: w.text(w.ask("process-status", p)), What: "pipe",
				Filter: own(w.ask("process-filter", p)), Sentinel: own(w.ask("process-sentinel", p)),
			}
			if buffer := w.ask("process-buffer", p); buffer.IsTrue() {
				info.Buffer = w.text(w.ask("buffer-name", buffer))
			}
			if pid := w.ask("process-id", p); pid.IsFixnum() {
				info.PID, info.What = max(0, pid.Int()), w.words(w.ask("process-command", p), " ")
			} else if contact := w.ask("process-contact", p); contact.IsCons() {
				info.What = w.words(contact, ":")
			}
			list = append(list, info)
		}
		return nil
	})
	return list
}

// Threads lists the threads, the main one first.
func (w Viewer) Threads() (list []Thread) {
	for t := range w.ask("all-threads").Items {
		name := strings.TrimSuffix(strings.TrimPrefix(w.Preview(t), "#<thread "), ">")
		info := Thread{Name: name, Current: t == w.ask("current-thread"), Blocker: w.text(w.ask("thread--blocker", t))}
		for frame := range w.ask("backtrace--frames-from-thread", t).Items {
			if frame.Car().IsTrue() && frame.Nth(1).IsSymbol() {
				info.Frames = append(info.Frames, frame.Nth(1).Name())
			} else if frame.Car().IsTrue() {
				info.Frames = append(info.Frames, "lambda")
			}
		}
		list = append(list, info)
	}
	return list
}
