package image

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"

	"elcdbg/vm/lisp"
)

// A packed image is:
//
//	magic
//	the checksum of all that follows
//	the number of records, N
//	N+1 offsets, each of a record or of the end, counted from the first record
//	the records
//	the stamp, which tells whether Emacs has changed since
//
// The numbers take four bytes each.
const (
	magic    = "elcdbg image 1\n\x00"
	wordSize = 4
)

var (
	order      = binary.LittleEndian
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// pack turns the lines that writer.el wrote into an image with no stamp.
func pack(lines []byte) (*Image, error) {
	img := &Image{index: make([]byte, wordSize)}
	objects := bytes.Count(lines, []byte("\n")) - 1
	var r record
	for line := range bytes.Lines(lines) {
		if err := r.parse(line, objects); err != nil {
			return nil, fmt.Errorf("line %d: %w", img.len()+1, err)
		}
		img.records = r.appendTo(img.records)
		img.index = order.AppendUint32(img.index, uint32(len(img.records)))
	}
	if r.kind != kindRoots {
		return nil, errors.New("it is cut short")
	}
	if err := img.validate(); err != nil {
		return nil, err
	}
	img.readTables()
	return img, nil
}

// parse reads one line, whose references must be to fewer than that many objects.
func (r *record) parse(line []byte, objects int) error {
	refs, text, ok := bytes.Cut(line[1:], []byte("] ["))
	r.kind, r.refs, r.text = kind(line[0]), r.refs[:0], r.text[:0]
	for field := range bytes.FieldsSeq(bytes.TrimPrefix(refs, []byte(" ["))) {
		n, err := strconv.ParseInt(string(field), 10, 64)
		ok = ok && err == nil && (ref(n).isFixnum() || n >= 0 && ref(n).number() < objects)
		r.refs = append(r.refs, ref(n))
	}
	for field := range bytes.FieldsSeq(bytes.TrimSuffix(text, []byte("]\n"))) {
		c, err := strconv.ParseUint(string(field), 10, 22)
		ok = ok && err == nil
		if r.kind == kindUnibyte {
			r.text = append(r.text, byte(c))
		} else {
			r.text = lisp.AppendChar(r.text, rune(c))
		}
	}
	if least, known := fixedRefs[r.kind]; !ok || !known || len(r.refs) < least {
		return errors.New("not an object")
	}
	return nil
}

func (img *Image) marshal() []byte {
	body := slices.Concat(order.AppendUint32(nil, uint32(img.len())), img.index, img.records, []byte(img.stamp))
	return slices.Concat([]byte(magic), order.AppendUint32(nil, crc32.Checksum(body, castagnoli)), body)
}

// unmarshal returns the image in data, which it keeps, or nil if data is damaged.
func unmarshal(data []byte) *Image {
	data, ok := bytes.CutPrefix(data, []byte(magic))
	if !ok || len(data) < 2*wordSize || order.Uint32(data) != crc32.Checksum(data[wordSize:], castagnoli) {
		return nil
	}
	count, data := int(order.Uint32(data[wordSize:])), data[2*wordSize:]
	img := &Image{index: data[:(count+1)*wordSize]}
	data = data[len(img.index):]
	img.records, img.stamp = data[:img.offset(count)], string(data[img.offset(count):])
	img.readTables()
	return img
}
