package loader

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"elcdbg/internal/base/emacs"
	"elcdbg/internal/base/wire"
	"elcdbg/loader/internal/image"
	"elcdbg/loader/internal/prelude"
	"elcdbg/loader/internal/restore"
	"elcdbg/vm"
)

// savedSetup is what a replay needs beside the log, as package wire encodes it. It may
// gain fields at its end.
type savedSetup struct {
	Emacs              string
	Image              []byte
	Version            int
	Prelude            []byte // in place of an image
	Capture            []byte
	FileName           string
	File               []byte
	Libraries, Answers []string
	Keys               string
}

// MarshalBinary returns all of s that is not in the log of its run: the library of its
// Emacs, the capture and the file.
func (s *Setup) MarshalBinary() ([]byte, error) {
	o := s.options
	saved := savedSetup{Emacs: s.Emacs(), Libraries: o.Libraries, Answers: o.Answers, Keys: o.Keys}
	if s.image != nil {
		saved.Image = s.image.Marshal()
	} else {
		saved.Version, saved.Prelude = cmp.Or(o.Version, prelude.Version), s.preludeSource()
	}
	if o.Capture != nil {
		saved.Capture = o.Capture.image.MarshalCapture()
	}
	if o.File != nil {
		saved.FileName, saved.File = o.File.Name, o.File.Data
	}
	return wire.Append(nil, nil, &saved), nil
}

// Captured reports whether s starts from a capture.
func (s *Setup) Captured() bool { return s.options.Capture != nil }

// Narrowed is a Setup with less of a capture, and the names of the variables and the
// buffers whose values and text are left in that.
type Narrowed struct {
	*Setup
	Variables, Buffers []string
}

// Narrow keeps of the capture what m has read, and the named environment variables. In
// the first result the buffers that m did not read lose their own variables too.
func (s *Setup) Narrow(m *vm.Machine, environment []string) (choices []Narrowed) {
	decoder := decoded.Of(m).capture
	unread, buffers := restore.Unread(decoder)
	for _, thorough := range []bool{true, false} {
		n := decoder.Narrowing()
		n.Environment(func(name string) bool { return slices.Contains(environment, name) })
		restore.Empty(m, n, unread, thorough)
		narrow := *s
		narrow.options.Capture = &Capture{image: n.Image()}
		choices = append(choices, Narrowed{&narrow, n.Variables, buffers})
	}
	return choices
}

// UnmarshalBinary takes what MarshalBinary gave, from anyone. It reads no file, and allows
// nothing. The machines of s must be given the log of the run.
func (s *Setup) UnmarshalBinary(data []byte) (err error) {
	var saved savedSetup
	if rest, err := wire.Decode(string(data), nil, &saved); err != nil || rest != "" {
		return errors.New("its set-up cannot be read")
	}
	*s = Setup{prelude: saved.Prelude, options: Options{Version: saved.Version, Libraries: saved.Libraries, Answers: saved.Answers, Keys: saved.Keys}}
	if saved.Image != nil {
		s.emacs = &emacs.Emacs{Path: saved.Emacs}
		if s.image, err = image.Read(saved.Image); err != nil {
			return fmt.Errorf("its library cannot be read: %w", err)
		}
	}
	if saved.Capture != nil {
		s.options.Capture = new(Capture)
		err = s.options.Capture.UnmarshalBinary(saved.Capture)
	}
	if saved.File != nil && err == nil {
		s.options.File, err = ParseFile(saved.FileName, saved.File)
	}
	return err
}
