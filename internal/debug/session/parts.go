package session

import (
	"fmt"

	"elcdbg/internal/debug/view"
	"elcdbg/vm/lisp"
)

// These serve a front end that asks about any frame, rather than the selected one.

// Depth returns the number of frames, and which of them is selected; 0 is the innermost.
func (s *Session) Depth() (frames, selected int) {
	calls := s.program().Calls()
	for n, index := range calls {
		if index == s.selected {
			selected = n
		}
	}
	return len(calls), selected
}

// InFrame has frame n selected while look runs, which must not move the run.
func (s *Session) InFrame(n int, look func() error) error {
	calls, selected := s.program().Calls(), s.selected
	if n < 0 || n >= len(calls) {
		return fmt.Errorf("there is no frame %d", n)
	}
	s.selected = calls[n]
	defer func() { s.selected = selected }()
	return look()
}

// Sites says where count frames stand, from frame number start outwards.
func (s *Session) Sites(start, count int) (sites []view.Site) {
	s.h.Calm()
	calls := s.program().Calls()
	for _, index := range calls[min(start, len(calls)):min(start+count, len(calls))] {
		sites = append(sites, s.viewer().Site(index, index == s.selected))
	}
	return sites
}

// Instructions is Listing with no source, which could take seconds to map.
func (s *Session) Instructions(name string) (*view.Code, error) {
	on := s.maps.On
	s.maps.On = false
	defer func() { s.maps.On = on }()
	return s.viewer().Listing(name)
}

// Part describes a value.
func (s *Session) Part(ref view.Ref) (part view.Part, err error) {
	err = s.with(ref, func(v lisp.Value) error {
		part = s.viewer().Part("", s.viewer().PartAt(v, ref.Path))
		return nil
	})
	return part, err
}

// Parts describes count parts of a value, from the one with index start. The path of
// each is that of ref, a slash and its index.
func (s *Session) Parts(ref view.Ref, start, count int) (parts []view.Part, err error) {
	err = s.with(ref, func(v lisp.Value) error {
		parts = s.viewer().Parts(s.viewer().PartAt(v, ref.Path), start, count)
		return nil
	})
	return parts, err
}
