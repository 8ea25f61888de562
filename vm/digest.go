package vm

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"elcdbg/vm/lisp"
)

// digestEvery is the instructions between digests. Saved runs rest on it, and on what
// a digest covers.
const digestEvery = 1 << 20

var digestTopic = topic{Kind: "digest"}

// TakeDigests has the log hold a digest of the run now and then, and of each result of
// the outermost Run. A replay that differs in one stops with a ReplayError.
func (l *Log) TakeDigests() { l.digests = true }

// digest logs some values, unless that has been done at this position.
func (m *Machine) digest(values ...lisp.Value) error {
	log := m.config.Log
	if log == nil || !log.digests || m.aside || m.digested == m.position() || log.sealed && m.logged == len(log.entries) {
		return nil
	}
	m.digested = m.position()
	d := digester{room: 256}
	d.number(int64(len(m.frames)))
	for _, v := range values {
		d.add(v)
	}
	sum := string(binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(d.data)))
	e, err := m.nextEntry(digestTopic, func() string { return sum })
	if err == nil && e.Payload != sum {
		return m.part("the replay has parted from the run: its values differ at %d.%d", m.clock, m.events)
	}
	return err
}

// digester gathers the start of some values, which may be large or circular.
type digester struct {
	data []byte
	room int // for more objects
}

func (d *digester) number(n int64) { d.data = binary.AppendVarint(d.data, n) }

func (d *digester) add(v lisp.Value) {
	const longest = 256
	if d.room--; d.room < 0 {
		return
	}
	switch {
	case v.IsFixnum():
		d.number(v.Int64())
	case v.IsFloat():
		d.number(int64(math.Float32bits(float32(v.Float())) >> 8 & 0x7FFFFF)) // Processors differ in the last digits, and in a NaN's sign.
	case v.IsSymbol():
		d.data = append(d.data, v.Name()...)
	case v.IsString():
		text := v.Str().Bytes()
		d.data = append(d.data, text[:min(len(text), longest)]...)
	case v.IsCons():
		d.add(v.Car())
		d.add(v.Cdr())
	}
	d.data = append(d.data, 0)
}
