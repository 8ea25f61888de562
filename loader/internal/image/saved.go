package image

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Marshal returns the image for a saved run: the number of records, their offsets and the
// records, as in the cache. So Read must go on reading records of today's kinds.
func (img *Image) Marshal() []byte {
	return slices.Concat(order.AppendUint32(nil, uint32(img.len())), img.index, img.records)
}

var errUnfit = errors.New("its records do not fit together")

// Read checks what Marshal gave, from anyone, and keeps it.
func Read(data []byte) (*Image, error) {
	if len(data) < wordSize || order.Uint32(data) < 2 || uint64(order.Uint32(data))+2 > uint64(len(data)/wordSize) {
		return nil, errUnfit
	}
	count := int(order.Uint32(data))
	img := &Image{index: data[wordSize:][:(count+1)*wordSize], records: data[(count+2)*wordSize:]}
	for i := range count {
		if img.offset(i) >= img.offset(i+1) || img.offset(i+1) > len(img.records) || !isWhole(img.packed(i), count-1) {
			return nil, errUnfit
		}
	}
	if img.offset(0) != 0 || kind(img.packed(0)[0]) != kindSymbol || kind(img.packed(count - 1)[0]) != kindRoots {
		return nil, errUnfit
	}
	if err := img.validate(); err != nil {
		return nil, err
	}
	img.readTables()
	return img, nil
}

// isWhole reports whether a record can be unpacked, and refers to fewer than so many objects.
func isWhole(packed []byte, objects int) bool {
	least, known := fixedRefs[kind(packed[0])]
	count, size := binary.Uvarint(packed[1:])
	if !known || size <= 0 || count < uint64(least) {
		return false
	}
	for packed = packed[1+size:]; count > 0; count-- {
		n, size := binary.Varint(packed)
		if size <= 0 || !ref(n).isFixnum() && (n < 0 || ref(n).number() >= objects) {
			return false
		}
		packed = packed[size:]
	}
	return true
}
