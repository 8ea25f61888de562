package image

import (
	"bytes"
	"crypto/md5" //nolint:gosec // It tells damage, and is the digest that Emacs computes fastest.
	"errors"
	"fmt"
	"slices"

	"elcdbg/internal/base/heap"
	"elcdbg/vm/lisp"
)

// A capture is the image of a running Emacs, as lisp/elcdbg.el writes it:
//
//	"elcdbg capture" VERSION NUMBER-BYTES TEXT-BYTES MD5 newline
//	the numbers
//	the texts
//
// Numbers are written as characters, in Emacs's UTF-8, since Emacs can make a string
// of them faster than it can print them. One below 0x100000 is itself; a larger one
// has its low 16 bits first, added to 0x100000, and then the rest likewise.
//
// They give the records in order: the interned symbols, starting with nil, then a
// vector of the roots, then all else. A cons is its kind and two references. Any other
// record is its kind, a count, that many references, the bytes of its text, a count,
// and that many places in the text, in characters, at which there is a raw byte. A
// reference is 2N for record N, 4N+1 for a fixnum N, and -4N-1 for a negative one.
const (
	captureMagic   = "elcdbg capture "
	captureVersion = 1
	largeNumber    = 0x100000
)

// IsCapture reports whether a file starts as a capture does.
func IsCapture(data []byte) bool { return bytes.HasPrefix(data, []byte(captureMagic)) }

// ReadCapture checks a capture whole, and returns it as an image. If find is set, it
// is asked for the byte-code of the native functions.
func ReadCapture(data []byte, find func(*Natives)) (*Image, error) {
	numbers, texts, err := captureParts(data)
	if err != nil {
		return nil, err
	}
	s := stream{numbers: numbers, texts: texts}
	d := draft{records: make([]record, 0, len(numbers)/12)}
	for len(s.numbers) > 0 && !s.bad {
		d.records = append(d.records, s.record())
	}
	if s.bad || len(s.texts) > 0 || !d.open() {
		return nil, errors.New("it is damaged: its records do not fit together")
	}
	d.resolve(find)
	img := d.pack()
	if err := img.validate(); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	img.readTables()
	return img, nil
}

func captureParts(data []byte) (numbers, texts []byte, err error) {
	header, body, _ := bytes.Cut(data, []byte("\n"))
	var version, numberBytes, textBytes uint32
	var sum []byte
	fields, _ := fmt.Sscanf(string(header[:min(len(header), 100)]), captureMagic+"%d %d %d %x", &version, &numberBytes, &textBytes, &sum)
	size, actual := int(numberBytes)+int(textBytes), md5.Sum(body) //nolint:gosec
	switch {
	case !IsCapture(data):
		return nil, nil, errors.New("it is no capture; make one with M-x elcdbg-capture")
	case fields > 0 && version != captureVersion:
		return nil, nil, fmt.Errorf("it has format %d, and this elcdbg reads format %d; use the elcdbg.el that came with it", version, captureVersion)
	case bytes.HasSuffix(header, []byte("\r")):
		return nil, nil, errors.New("it is damaged: its line ends were changed to CR LF; copy it as a binary file")
	case fields < 4 || len(body) < size:
		return nil, nil, errors.New("it is cut short")
	case int(numberBytes) > heap.MostText():
		return nil, nil, fmt.Errorf("its list of objects %w; set GOMEMLIMIT higher", heap.TooLarge())
	case len(body) > size || !bytes.Equal(sum, actual[:]):
		return nil, nil, errors.New("it is damaged: its checksum is wrong")
	}
	return body[:numberBytes], body[numberBytes:], nil
}

// stream reads the records of a capture. After a fault it gives zeros.
type stream struct {
	numbers, texts []byte
	spare          []ref // room for references, so that a record needs no allocation
	bad            bool
}

func (s *stream) number() (n uint64) {
	for shift := 0; shift < 64 && len(s.numbers) > 0; shift += 16 {
		size := lisp.WellFormedSize(s.numbers)
		if size == 0 {
			break
		}
		c, _ := lisp.DecodeChar(s.numbers)
		if s.numbers = s.numbers[size:]; c < largeNumber {
			return n | uint64(c)<<shift
		}
		n |= uint64(c&0xFFFF) << shift
	}
	s.bad = true
	return 0
}

// count reads a number that can be no more than limit.
func (s *stream) count(limit int) int {
	if n := s.number(); n <= uint64(limit) {
		return int(n)
	}
	s.bad = true
	return 0
}

func (s *stream) record() (r record) {
	count := 2
	if r.kind = kind(s.count(0x7F)); r.kind != kindCons {
		count = s.count(len(s.numbers))
	}
	if len(s.spare) < count {
		s.spare = make([]ref, count+1<<12)
	}
	r.refs, s.spare = s.spare[:count:count], s.spare[count:]
	for i := range r.refs {
		n := s.count(1<<63 - 1)
		if r.refs[i] = ref(n); n&1 != 0 {
			r.refs[i] = fixnum(n>>2 ^ -(n >> 1 & 1))
		}
	}
	if r.kind != kindCons {
		r.text = s.text(r.kind != kindUnibyte)
	}
	return r
}

func fixnum(n int) ref { return ref(2*n + 1) }

func (s *stream) text(multibyte bool) []byte {
	size := s.count(len(s.texts))
	stored := s.texts[:size:size]
	s.texts = s.texts[size:]
	raw := s.count(size)
	if raw == 0 && (!multibyte || lisp.IsASCII(stored)) {
		return stored
	}
	text, next := make([]byte, 0, size+raw), -1
	for place := 0; len(stored) > 0; place++ {
		if next < place && raw > 0 {
			next, raw = s.count(size), raw-1
		}
		// What is not well formed can only be raw bytes too, as in a unibyte name.
		length := lisp.WellFormedSize(stored)
		if place == next || length == 0 {
			text, length = lisp.AppendRawBytes(text, stored[:1]), 1
		} else {
			text = append(text, stored[:length]...)
		}
		stored = stored[length:]
	}
	s.bad = s.bad || raw > 0
	return text
}

// MarshalCapture returns an image that was read from a capture as a capture again.
// It holds the byte-code that was found for it.
func (img *Image) MarshalCapture() []byte {
	var numbers, texts []byte
	put := func(n int) {
		for ; n >= largeNumber; n >>= 16 {
			numbers = lisp.AppendChar(numbers, rune(largeNumber+n&0xFFFF))
		}
		numbers = lisp.AppendChar(numbers, rune(n))
	}
	var r record
	for i := range img.len() - 1 {
		r.unpack(img.packed(i))
		if put(int(r.kind)); r.kind != kindCons {
			put(len(r.refs))
		}
		for _, at := range r.refs {
			if n := at.number(); at.isFixnum() {
				put(max(4*n+1, -4*n-1))
			} else {
				put(2 * n)
			}
		}
		if r.kind == kindCons {
			continue
		}
		var raw []int
		if r.kind != kindUnibyte && !lisp.IsASCII(r.text) {
			for place, c := range slices.Collect(lisp.NewString(r.text, true).Chars) {
				if lisp.IsRawByte(c) {
					raw = append(raw, place)
				}
			}
			r.text = lisp.AppendEncoded(nil, r.text)
		}
		texts = append(texts, r.text...)
		for _, n := range append([]int{len(r.text), len(raw)}, raw...) {
			put(n)
		}
	}
	return sealCapture(numbers, texts)
}

func sealCapture(numbers, texts []byte) []byte {
	body := slices.Concat(numbers, texts)
	header := fmt.Sprintf("%s%d %d %d %x\n", captureMagic, captureVersion, len(numbers), len(texts), md5.Sum(body)) //nolint:gosec
	return append([]byte(header), body...)
}
