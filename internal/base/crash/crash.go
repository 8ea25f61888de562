// Package crash turns a Go panic into an error that can be shown in one line.
package crash

import (
	"errors"
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"
)

type failure struct{ error }

// Of returns the error for what recover gave. Call it in the deferred function,
// where the stack still shows which function panicked.
func Of(cause any) error {
	if passedOn, ok := cause.(failure); ok {
		return passedOn
	}
	_, below, _ := strings.Cut(string(debug.Stack()), "\npanic(")
	site := regexp.MustCompile(`(?m)^elcdbg/.*\(`).FindString(below)
	return failure{fmt.Errorf("elcdbg has a bug, met in %s): %v", site, cause)}
}

// Is reports whether err stands for a panic.
func Is(err error) bool {
	_, ok := errors.AsType[failure](err)
	return ok
}

// Contain calls f, and returns a panic in it as an error.
func Contain(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Of(cause)
		}
	}()
	return f()
}
