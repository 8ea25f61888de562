package vm

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"elcdbg/internal/base/wire"
)

// A saved log is logMagic, the version, and a savedLog, as package wire encodes
// them. A struct, here or in a payload, may gain fields at its end; any other change
// needs a new version or a new kind.
const (
	logMagic   = "elcdbg log\n"
	logVersion = 1
)

type savedLog struct {
	Environment  []string
	Constants    []savedConstant
	Entries      []entry
	Blobs, Fixed []string
}

type savedConstant struct {
	Topic   topic
	Payload string
}

// MarshalBinary encodes the log. Of the environment it keeps only the variables that
// the run read.
func (l *Log) MarshalBinary() ([]byte, error) {
	if len(l.kept) > 0 {
		return nil, errors.New("the log holds values from vm.Outside or Effect, which cannot be saved")
	}
	saved := savedLog{Environment: l.variables.shared(), Entries: l.entries, Blobs: l.blobs.All, Fixed: l.fixed.All}
	for _, t := range l.constantTopics() {
		saved.Constants = append(saved.Constants, savedConstant{t, l.constants[t]})
	}
	return wire.Append(wire.Append([]byte(logMagic), nil, new(logVersion)), nil, &saved), nil
}

func (l *Log) constantTopics() []topic {
	return slices.SortedFunc(maps.Keys(l.constants), func(a, b topic) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Key, b.Key))
	})
}

// UnmarshalBinary makes l the log that data encodes, sealed: a machine reads and does
// nothing outside it, even past its end. It takes at most some tens of times the size of data.
func (l *Log) UnmarshalBinary(data []byte) error {
	rest, ok := strings.CutPrefix(string(data), logMagic)
	if !ok {
		return errors.New("it is not the log of a run")
	}
	var version int
	var saved savedLog
	rest, err := wire.Decode(rest, nil, &version)
	if version > logVersion {
		return fmt.Errorf("the log is of version %d, and needs a later elcdbg", version)
	}
	if err == nil {
		rest, err = wire.Decode(rest, nil, &saved)
	}
	if err != nil || rest != "" || slices.ContainsFunc(saved.Entries, func(e entry) bool { return e.Blobs < 0 }) {
		return errors.New("the log is damaged or cut short")
	}
	*l = Log{entries: saved.Entries, constants: map[topic]string{}, sealed: true}
	l.digests = slices.ContainsFunc(l.entries, func(e entry) bool { return e.Topic == digestTopic })
	l.blobs.All, l.fixed.All = saved.Blobs, saved.Fixed
	l.variables = &variables{entries: saved.Environment, read: slices.Repeat([]bool{true}, len(saved.Environment)), others: map[string]bool{}}
	for _, c := range saved.Constants {
		l.constants[c.Topic] = c.Payload
	}
	return nil
}

// Inputs yields the kind and key of all that MarshalBinary would save. Among the kinds
// are "variable", "read", "list", "stat", "change", "start" and "connect".
func (l *Log) Inputs(yield func(kind, key string) bool) {
	var topics []topic
	for _, variable := range l.variables.shared() {
		if name, _, _ := strings.Cut(variable, "="); variable != leftOut {
			topics = append(topics, topic{"variable", name})
		}
	}
	for _, name := range l.variables.othersRead() {
		topics = append(topics, topic{"variable", name})
	}
	for _, t := range append(topics, l.constantTopics()...) {
		if !yield(t.Kind, t.Key) {
			return
		}
	}
	for _, e := range l.entries {
		if e.Topic != digestTopic && !yield(e.Topic.Kind, e.Topic.Key) {
			return
		}
	}
}
