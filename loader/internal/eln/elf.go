package eln

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
)

// Package debug/elf trusts its input: it unzips a table whatever its size, and
// copies a name for each entry, however many share one. These limits come first.
const (
	maxSections     = 256
	maxSectionNames = 64 << 10  // bytes
	maxSymbolNames  = 256 << 20 // the number of symbols times the longest name
)

// object is an ELF shared object.
type object struct {
	*elf.File
	data    []byte
	symbols map[string]elf.Symbol // those that it defines
}

func openObject(data []byte) (*object, error) {
	if err := checkHeader(data); err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	o := &object{File: file, data: data, symbols: map[string]elf.Symbol{}}
	if err := o.checkSymbolTable(); err != nil {
		return nil, err
	}
	symbols, err := o.DynamicSymbols()
	for _, symbol := range symbols {
		if symbol.Section != elf.SHN_UNDEF {
			o.symbols[symbol.Name] = symbol
		}
	}
	return o, err
}

// checkHeader bounds what elf.NewFile reads.
func checkHeader(data []byte) error {
	if len(data) < elf.EI_NIDENT {
		return io.ErrUnexpectedEOF
	}
	var order binary.ByteOrder = binary.LittleEndian
	if elf.Data(data[elf.EI_DATA]) == elf.ELFDATA2MSB {
		order = binary.BigEndian
	}
	var err error
	decode := func(offset uint64, into any) {
		if _, short := binary.Decode(data[min(offset, uint64(len(data))):], order, into); short != nil {
			err = io.ErrUnexpectedEOF
		}
	}
	var h elf.Header64
	var names elf.Section64
	if elf.Class(data[elf.EI_CLASS]) == elf.ELFCLASS32 {
		var h32 elf.Header32
		var names32 elf.Section32
		decode(0, &h32)
		decode(uint64(h32.Shoff)+uint64(h32.Shstrndx)*uint64(h32.Shentsize), &names32)
		h.Shnum, h.Shstrndx, names.Flags, names.Size = h32.Shnum, h32.Shstrndx, uint64(names32.Flags), uint64(names32.Size)
	} else {
		decode(0, &h)
		decode(h.Shoff+uint64(h.Shstrndx)*uint64(h.Shentsize), &names)
	}
	switch {
	case err != nil:
		return err
	case h.Shnum > maxSections || h.Shstrndx >= h.Shnum:
		return fmt.Errorf("it claims %d sections, with their names in number %d", h.Shnum, h.Shstrndx)
	case names.Size > maxSectionNames || elf.SectionFlag(names.Flags)&elf.SHF_COMPRESSED != 0:
		return errors.New("the names of its sections are compressed or too long")
	}
	return nil
}

// checkSymbolTable bounds what DynamicSymbols reads.
func (o *object) checkSymbolTable() error {
	table := o.SectionByType(elf.SHT_DYNSYM)
	if table == nil {
		return errNotEln
	}
	if int(table.Link) >= len(o.Sections) || table.Name != ".dynsym" || o.Sections[table.Link].Name != ".dynstr" {
		return errors.New("its symbols are not in .dynsym and .dynstr")
	}
	entries, err := o.content(table)
	if err != nil {
		return err
	}
	names, err := o.content(o.Sections[table.Link])
	longest := 0
	for name := range bytes.SplitSeq(names, []byte{0}) {
		longest = max(longest, len(name))
	}
	if uint64(longest)*uint64(len(entries)/elf.Sym32Size) > maxSymbolNames {
		return errors.New("its symbols are too many and their names too long")
	}
	// The versions of symbols are of no use here, and their lists can be made to overlap.
	for _, section := range o.Sections {
		if section.Type == elf.SHT_GNU_VERSYM {
			section.Type = elf.SHT_NULL
		}
	}
	return err
}

// content returns the bytes of a section, in place.
func (o *object) content(s *elf.Section) ([]byte, error) {
	size := uint64(len(o.data))
	if s.Flags&elf.SHF_COMPRESSED != 0 || s.Type == elf.SHT_NOBITS || s.Offset > size || s.Size > size-s.Offset {
		return nil, fmt.Errorf("section %.40q is compressed or lies outside the file", s.Name)
	}
	return o.data[s.Offset : s.Offset+s.Size], nil
}

// blob returns the text at a symbol, which is a machine word with its length,
// then the text and a NUL.
func (o *object) blob(name string) ([]byte, error) {
	symbol, ok := o.symbols[name]
	if !ok || int(symbol.Section) >= len(o.Sections) {
		return nil, fmt.Errorf("it lacks %s", name)
	}
	section := o.Sections[symbol.Section]
	content, err := o.content(section)
	if err != nil {
		return nil, err
	}
	content = content[min(symbol.Value-section.Addr, uint64(len(content))):]
	length := uint64(len(content)) + 1
	if o.Class == elf.ELFCLASS32 && len(content) >= 4 {
		length, content = uint64(o.ByteOrder.Uint32(content)), content[4:]
	} else if len(content) >= 8 {
		length, content = o.ByteOrder.Uint64(content), content[8:]
	}
	if length > uint64(len(content)) {
		return nil, fmt.Errorf("%s runs past the end of its section", name)
	}
	return bytes.TrimSuffix(content[:length], []byte{0}), nil
}
