package dap

import (
	"errors"

	"elcdbg/internal/debug/view"
)

// handles numbers the frames and values that the client has been told of. A motion
// makes them all expire, and no number is ever used again.
type handles struct {
	expired int // how many have
	live    []handle
}

// handle is a frame, one of its scopes, or a value.
type handle struct {
	frame int    // counted from the innermost, or noFrame
	scope string // if set, it is that scope
	value *view.Ref
	first int // of a value's parts, on a later page
}

// noFrame stands for the session's own choice of a frame, if it has any.
const noFrame = -1

func (h *handles) reset() { h.expired, h.live = h.expired+len(h.live), nil }

func (h *handles) number(item handle) int {
	h.live = append(h.live, item)
	return h.expired + len(h.live)
}

func (h *handles) lookup(number int) (handle, error) {
	if i := number - h.expired - 1; i >= 0 && i < len(h.live) {
		return h.live[i], nil
	}
	return handle{}, errors.New("that frame or value is not known; the program may have moved since")
}

// frameOf is lookup for a frame that the client may leave out.
func (h *handles) frameOf(number int) (int, error) {
	if number == 0 {
		return noFrame, nil
	}
	item, err := h.lookup(number)
	return item.frame, err
}
