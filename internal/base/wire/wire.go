// Package wire turns plain Go data into bytes and back, for a run's log.
//
// The bytes do not describe themselves: the reader must know the type.
//
//	bool, integer   a varint; signed ones are zigzagged
//	float           the bits, as an unsigned varint
//	string, []byte  2*length and the bytes, or 2*index+1 of a blob
//	slice           the length and the items
//	pointer         0, or 1 and the value
//	struct          the number of fields, then each; a reader leaves further ones zero
//	time.Time       seconds and nanoseconds
//	error           its text, empty for nil, and that of the errno inside it
//
// So a struct may gain fields at its end, and old bytes still read.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"time"
	"unsafe"
)

// leastBlob is the size from which a text is stored once, however often it occurs.
const leastBlob = 256

// ErrDamaged says that bytes do not hold a value of the type that was asked for.
var ErrDamaged = errors.New("damaged data")

// Blobs is a set of large texts. The zero value is empty.
type Blobs struct {
	All    []string
	byText map[string]int
}

func (b *Blobs) add(text string) int {
	index, ok := b.byText[text]
	if !ok {
		if b.byText == nil {
			b.byText = map[string]int{}
		}
		index, b.All = len(b.All), append(b.All, text)
		b.byText[text] = index
	}
	return index
}

// Truncate forgets all blobs but the first n.
func (b *Blobs) Truncate(n int) {
	for _, text := range b.All[n:] {
		delete(b.byText, text)
	}
	clear(b.All[n:])
	b.All = b.All[:n]
}

var (
	timeType  = reflect.TypeFor[time.Time]()
	errorType = reflect.TypeFor[error]()
)

// Append appends the encoding of *v. Large texts go to blobs, unless that is nil,
// and are not copied, so they must not change afterwards. It panics for a type that
// is not plain data.
func Append[T any](out []byte, blobs *Blobs, v *T) []byte {
	e := encoder{out, blobs}
	e.value(reflect.ValueOf(v).Elem())
	return e.out
}

type encoder struct {
	out   []byte
	blobs *Blobs
}

func (e *encoder) count(n int) { e.out = binary.AppendUvarint(e.out, uint64(n)) }

func (e *encoder) flag(on bool) {
	if e.count(0); on {
		e.out[len(e.out)-1] = 1
	}
}

func (e *encoder) text(s string) {
	if len(s) >= leastBlob && e.blobs != nil {
		e.count(2*e.blobs.add(s) + 1)
		return
	}
	e.count(2 * len(s))
	e.out = append(e.out, s...)
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		e.out = binary.AppendVarint(e.out, v.Int())
	case v.CanUint():
		e.out = binary.AppendUvarint(e.out, v.Uint())
	case v.CanFloat():
		e.out = binary.AppendUvarint(e.out, math.Float64bits(v.Float()))
	case kind == reflect.Bool:
		e.flag(v.Bool())
	case kind == reflect.String:
		e.text(v.String())
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		e.text(unsafe.String(unsafe.SliceData(v.Bytes()), v.Len()))
	case kind == reflect.Slice:
		e.count(v.Len())
		for i := range v.Len() {
			e.value(v.Index(i))
		}
	case kind == reflect.Pointer:
		if e.flag(!v.IsNil()); !v.IsNil() {
			e.value(v.Elem())
		}
	case v.Type() == timeType:
		t := v.Addr().Interface().(*time.Time)
		e.out = binary.AppendVarint(e.out, t.Unix())
		e.count(t.Nanosecond())
	case v.Type() == errorType:
		text, number := describe(*v.Addr().Interface().(*error))
		if e.text(text); text != "" {
			e.text(number)
		}
	case kind == reflect.Struct:
		e.count(v.NumField())
		for i := range v.NumField() {
			e.value(v.Field(i))
		}
	default:
		panic("wire: " + v.Type().String() + " is not plain data")
	}
}

// Decode fills *v, whose fields must be exported, and returns the rest of the data.
// Texts share the memory of data and blobs, so a []byte must not be changed.
func Decode[T any](data string, blobs *Blobs, v *T) (rest string, err error) {
	d := decoder{data: data, blobs: blobs}
	if d.value(reflect.ValueOf(v).Elem()); d.failed {
		*v = *new(T)
		return "", ErrDamaged
	}
	return d.data, nil
}

type decoder struct {
	data   string
	blobs  *Blobs
	failed bool
}

func (d *decoder) fail() { d.data, d.failed = "", true }

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func (d *decoder) unsigned() uint64 {
	n, size := binary.Uvarint(bytesOf(d.data))
	if size <= 0 {
		d.fail()
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) signed() int64 {
	n := d.unsigned()
	return int64(n>>1) ^ -int64(n&1)
}

// count reads a number of things, each of which takes at least a byte.
func (d *decoder) count() int {
	n := d.unsigned()
	if n > uint64(len(d.data)) {
		d.fail()
		return 0
	}
	return int(n)
}

func (d *decoder) text() (s string) {
	switch n := d.unsigned(); {
	case n&1 == 0 && n/2 <= uint64(len(d.data)):
		s, d.data = d.data[:n/2], d.data[n/2:]
	case n&1 == 1 && d.blobs != nil && n/2 < uint64(len(d.blobs.All)):
		s = d.blobs.All[n/2]
	default:
		d.fail()
	}
	return s
}

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		v.SetInt(d.signed())
	case v.CanUint():
		v.SetUint(d.unsigned())
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(d.unsigned()))
	case kind == reflect.Bool:
		v.SetBool(d.unsigned() != 0)
	case kind == reflect.String:
		v.SetString(d.text())
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		if s := d.text(); s != "" {
			v.SetBytes(bytesOf(s))
		}
	case kind == reflect.Slice:
		// It grows as items prove to be there, since an item may be far larger than its bytes.
		for n := d.count(); v.Len() < n && !d.failed; {
			v.Grow(1)
			v.SetLen(v.Len() + 1)
			d.value(v.Index(v.Len() - 1))
		}
	case kind == reflect.Pointer:
		if d.unsigned() != 0 {
			v.Set(reflect.New(v.Type().Elem()))
			d.value(v.Elem())
		}
	case v.Type() == timeType:
		*v.Addr().Interface().(*time.Time) = time.Unix(d.signed(), int64(d.unsigned())).UTC()
	case v.Type() == errorType:
		if text := d.text(); text != "" {
			*v.Addr().Interface().(*error) = rebuild(text, d.text())
		}
	default:
		n := d.count()
		if n > v.NumField() {
			d.fail()
			return
		}
		for i := range n {
			d.value(v.Field(i))
		}
	}
}
