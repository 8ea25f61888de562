//go:build !linux

package world

import "errors"

// Watch needs inotify, which only Linux has.
func (w *World) Watch(int, string, uint32) (channelID, number int, err error) {
	return 0, 0, errors.ErrUnsupported
}

// Unwatch has nothing to end.
func (w *World) Unwatch(int, int) {}
