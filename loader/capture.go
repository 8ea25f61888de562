package loader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"elcdbg/loader/internal/elc"
	"elcdbg/loader/internal/image"
	"elcdbg/loader/internal/native"
	"elcdbg/loader/internal/restore"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Capture is the state of a running Emacs, as elcdbg-capture wrote it. It never
// changes, so one serves any number of machines.
type Capture struct {
	image   *image.Image
	changed []string
}

// IsCapture reports whether the content of a file starts as a capture does.
func IsCapture(data []byte) bool { return image.IsCapture(data) }

// OpenCapture reads a capture, and takes from the compiled files that it names the
// byte-code of its native functions.
func OpenCapture(path string) (*Capture, error) {
	data, err := elc.ReadFile(path)
	if err != nil {
		return nil, err
	}
	c := &Capture{}
	if c.image, err = image.ReadCapture(data, func(n *image.Natives) { c.changed = native.Find(n) }); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return c, nil
}

// MarshalBinary returns c with the byte-code that was found for it.
func (c *Capture) MarshalBinary() ([]byte, error) { return c.image.MarshalCapture(), nil }

// UnmarshalBinary takes what MarshalBinary gave, from anyone. It reads no file.
func (c *Capture) UnmarshalBinary(data []byte) (err error) {
	if c.image, err = image.ReadCapture(data, nil); err != nil {
		return fmt.Errorf("the capture cannot be read: %w", err)
	}
	return nil
}

// CaptureInfo says what a capture holds.
type CaptureInfo struct {
	// Release is the version of the Emacs, and Program its path.
	Release string    `json:"emacs"`
	Program string    `json:"program"`
	Made    time.Time `json:"made"`
	Symbols int       `json:"symbols"`
	Objects int       `json:"objects"`
	// Buffers are in the order of buffer-list.
	Buffers  []CapturedBuffer `json:"buffers"`
	Features []string         `json:"features"`
	// Placeholders counts, by type, the objects that could not be carried.
	Placeholders map[string]int `json:"placeholders"`
	// NoByteCode names the native functions whose byte-code was not found.
	NoByteCode []string `json:"no_byte_code"`
	// Changed are the compiled files that are no longer what Emacs loaded.
	Changed []string `json:"changed"`
}

// CapturedBuffer describes a buffer of a capture.
type CapturedBuffer struct {
	Name    string `json:"name"`
	File    string `json:"file,omitempty"`
	Mode    string `json:"mode"`
	Size    int    `json:"size"`
	Current bool   `json:"current,omitempty"`
}

// inert makes no real objects, for a look at a capture with no machine.
type inert struct{}

func (inert) Subr(name string, _, _ int) *lisp.Subr { return &lisp.Subr{Name: name} }

func (inert) Opaque(_ lisp.Value, name string) lisp.Value {
	return lisp.NewString([]byte(name), true).Value()
}

// Info describes c.
func (c *Capture) Info() CaptureInfo {
	census, h := c.image.Census(), lisp.NewHeap(c.image.Version())
	info := CaptureInfo{
		Release: c.image.Release(), Program: census.Program, Symbols: census.Symbols, Objects: census.Objects,
		Placeholders: census.Placeholders, NoByteCode: append([]string{}, census.Uncarried...), Changed: append([]string{}, c.changed...),
		Buffers: []CapturedBuffer{}, Features: []string{},
	}
	decoder := c.image.Borrow(h, inert{})
	made, _ := decoder.Fact("made")
	info.Made = time.Unix(min(max(made.Int64(), 0), 1<<36), 0).UTC()
	for feature := range decoder.Value("features").Items {
		info.Features = append(info.Features, feature.Name())
	}
	current, _ := decoder.Fact("current")
	for described := range decoder.Buffers().Items {
		object, text, locals := restore.Outline(described)
		b := CapturedBuffer{Name: h.Princ(object), Mode: h.Assq(h.Intern("major-mode"), locals).Cdr().Name(), Current: object == current}
		if file := h.Assq(h.Intern("buffer-file-name"), locals).Cdr(); file.IsString() {
			b.File = file.Str().String()
		}
		if text.IsString() {
			b.Size = text.Str().Len()
		}
		info.Buffers = append(info.Buffers, b)
	}
	return info
}

// Notices returns lines that say where a machine will not be like the captured Emacs.
func (c *Capture) Notices() (lines []string) {
	census := c.image.Census()
	var lost []string
	for _, typ := range slices.Sorted(maps.Keys(census.Placeholders)) {
		lost = append(lost, fmt.Sprintf("%s (%d)", typ, census.Placeholders[typ]))
	}
	if len(census.Uncarried) > 0 {
		lost = append(lost, fmt.Sprintf("native function with no byte-code (%d)", len(census.Uncarried)))
	}
	if len(lost) > 0 {
		lines = append(lines, "the capture has placeholders for: "+strings.Join(lost, ", "))
	}
	for _, file := range c.changed {
		lines = append(lines, file+" has changed since Emacs loaded it; its native functions run here as they are now")
	}
	return lines
}

// suits checks that a capture is of the Emacs whose library is used.
func (c *Capture) suits(s *Setup) error {
	if s.image == nil || s.image.Release() == c.image.Release() {
		return nil
	}
	return fmt.Errorf("the capture is of Emacs %s, but %s is Emacs %s; give --emacs %s",
		c.image.Release(), s.emacs.Path, s.image.Release(), cmp.Or(c.image.Census().Program, "PATH"))
}

// borrowCapture readies the capture, if any, to answer for the machine's facts.
func (s *Setup) borrowCapture(m *vm.Machine) {
	if c := s.options.Capture; c != nil {
		decoded.Of(m).capture = c.image.Borrow(m.Heap, restore.Maker{Machine: m})
	}
}

// enterCapture turns a fresh machine into the captured Emacs.
func enterCapture(m *vm.Machine) error {
	if err := m.Aside(0, func() error { return restore.Capture(m, decoded.Of(m).capture) }); err != nil {
		return fmt.Errorf("the capture is damaged: %v", err) //nolint:errorlint // it is no error of the program
	}
	for _, name := range nativeSwitches {
		if s := m.Obarray().Find([]byte(name)); s != nil && !s.Has(lisp.Aliased) {
			m.SetCell(s, lisp.ValueCell, lisp.Nil)
		}
	}
	return nil
}
