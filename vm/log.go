package vm

import (
	"fmt"
	"reflect"
	"slices"

	"elcdbg/internal/base/wire"
)

// Log is what a run took from outside. The zero value is empty. The machines that
// share one must not run at the same time.
type Log struct {
	entries   []entry
	constants map[topic]string // see Constant
	blobs     wire.Blobs       // of entries
	fixed     wire.Blobs       // of constants, which no cut drops
	kept      map[int]any      // the values of Outside, by entry
	variables *variables       // see Environment
	sealed    bool             // there is no outside
	digests   bool             // see TakeDigests
	resources map[reflect.Type]Resource
}

// A topic is the kind of an input, such as "stat", and which one, such as a file's name.
type topic struct{ Kind, Key string }

func (t topic) String() string {
	if t.Key == "" {
		return t.Kind
	}
	return fmt.Sprintf("%s %q", t.Kind, t.Key)
}

type entry struct {
	Topic   topic
	At      Position
	Blobs   int // how many there were before it
	Payload string
}

type answer[T any] struct {
	Value T
	Err   error
}

// ReplayError ends a run that needs what its log cannot give.
type ReplayError struct{ reason string }

// Error says what the run asked for, and what the log holds instead.
func (e *ReplayError) Error() string { return e.reason }

func (m *Machine) part(format string, args ...any) error {
	err := &ReplayError{fmt.Sprintf(format, args...)}
	if m.aborted == nil {
		m.Abort(err)
	}
	return err
}

func (m *Machine) missing(t topic) error {
	return m.part("the saved run does not hold %s, and nothing is read or done outside it", t)
}

// Take returns what get gives: the time, a file, the outcome of a write. A replay
// does not call get, and stops with a ReplayError unless the run asked for the same
// kind and key at the same position. The result must be plain data whose fields are
// exported, and must not be changed. Of an error, the text and the errno are kept.
func Take[T any](m *Machine, kind, key string, get func() (T, error)) (T, error) {
	var a answer[T]
	log, t := m.config.Log, topic{kind, key}
	switch {
	case log != nil && log.sealed && m.looking:
		return a.Value, m.missing(t)
	case log == nil || m.looking:
		return get()
	}
	e, err := m.nextEntry(t, func() string {
		var fresh answer[T]
		fresh.Value, fresh.Err = get()
		return string(wire.Append(nil, &log.blobs, &fresh))
	})
	if err != nil {
		return a.Value, err
	}
	// The first pass reads its own entry too, so that it cannot differ from a replay.
	if _, err := wire.Decode(e.Payload, &log.blobs, &a); err != nil {
		return a.Value, m.part("the log's entry for %s is damaged", t)
	}
	return a.Value, a.Err
}

func (m *Machine) nextEntry(t topic, payload func() string) (*entry, error) {
	log, at := m.config.Log, m.position()
	if parted, ok := m.aborted.(*ReplayError); ok { //nolint:errorlint // it is never wrapped
		return nil, parted
	}
	if m.logged == len(log.entries) {
		if log.sealed {
			return nil, m.missing(t)
		}
		log.entries = append(log.entries, entry{Topic: t, At: at, Blobs: len(log.blobs.All)})
		log.entries[m.logged].Payload = payload()
	}
	e := &log.entries[m.logged]
	if e.Topic != t || e.At != at {
		return nil, m.part("the replay has parted from the run: it asks for %s at %d.%d, where the run had %s at %d.%d",
			t, at.Clock, at.Event, e.Topic, e.At.Clock, e.At.Event)
	}
	m.logged++
	return e, nil
}

// Constant is Take for what does not change during a run, such as a time zone. It is
// logged once and has no position, so it may fill a cache that Look shares with the run.
func Constant[T any](m *Machine, kind, key string, get func() (T, error)) (T, error) {
	var a answer[T]
	log, t := m.config.Log, topic{kind, key}
	if log == nil {
		return get()
	}
	if _, ok := log.constants[t]; !ok {
		if log.sealed {
			return a.Value, m.missing(t)
		}
		var fresh answer[T]
		if fresh.Value, fresh.Err = get(); log.constants == nil {
			log.constants = map[topic]string{}
		}
		log.constants[t] = string(wire.Append(nil, &log.fixed, &fresh))
	}
	if _, err := wire.Decode(log.constants[t], &log.fixed, &a); err != nil {
		return a.Value, m.part("the log's entry for %s is damaged", t)
	}
	return a.Value, a.Err
}

// Outside is Take for a value of any type. A log that holds one cannot be saved.
func Outside[T any](m *Machine, get func() T) (v T) {
	log, t := m.config.Log, topic{"value", reflect.TypeFor[T]().String()}
	if log == nil || m.looking && !log.sealed {
		return get()
	}
	if m.looking {
		_ = m.missing(t) // It aborts the look.
		return v
	}
	_, err := m.nextEntry(t, func() string {
		if log.kept == nil {
			log.kept = map[int]any{}
		}
		log.kept[m.logged] = get()
		return ""
	})
	if err == nil {
		v, _ = log.kept[m.logged-1].(T)
	}
	return v
}

// Effect runs do, which changes something outside. It does not run again in a
// replay, nor at all while the debugger only looks.
func (m *Machine) Effect(do func() error) error {
	if m.looking {
		return nil
	}
	return Outside(m, do)
}

// CutLog drops what this run has not used of the log, to give it another future.
func (m *Machine) CutLog() {
	log := m.config.Log
	if log == nil || m.logged == len(log.entries) {
		return
	}
	log.blobs.Truncate(min(log.entries[m.logged].Blobs, len(log.blobs.All)))
	for index := range log.kept {
		if index >= m.logged {
			delete(log.kept, index)
		}
	}
	if slices.ContainsFunc(log.entries[m.logged:], func(e entry) bool { return e.Topic != digestTopic }) {
		for _, r := range log.resources {
			r.Cut()
		}
	}
	log.entries = log.entries[:m.logged]
}

// Resource is something live, such as the programs that a run has started. It belongs
// to the log, since machines are thrown away and made again.
type Resource interface {
	// Cut is called when history is cut short of what the resource has seen.
	Cut()
	Close()
}

// Live returns the log's resource of a type, which open makes the first time. Call it
// only inside the function that is given to Take or Constant.
func Live[T Resource](m *Machine, open func() T) T {
	log := m.owner()
	r, ok := log.resources[reflect.TypeFor[T]()].(T)
	if !ok {
		if r = open(); log.resources == nil {
			log.resources = map[reflect.Type]Resource{}
		}
		log.resources[reflect.TypeFor[T]()] = r
	}
	return r
}

// owner returns the log that holds m's resources.
func (m *Machine) owner() *Log {
	if m.config.Log != nil {
		return m.config.Log
	}
	if m.config.unlogged == nil {
		m.config.unlogged = new(Log)
	}
	return m.config.unlogged
}

// Close ends the programs and connections that are live. The log may be nil.
func (l *Log) Close() {
	if l != nil {
		for _, r := range l.resources {
			r.Close()
		}
		l.resources = nil
	}
}
