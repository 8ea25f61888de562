package eln

import (
	"bytes"
	"os"
	"strconv"
	"testing"

	"elcdbg/internal/dev/oracle"
)

// FuzzParse overwrites and cuts real files, since random bytes would never pass for ELF.
func FuzzParse(f *testing.F) {
	var samples [][]byte
	for i, version := range oracle.Versions {
		data, err := os.ReadFile(oracle.Testdata("native", strconv.Itoa(version), "sample.eln"))
		if err != nil {
			f.Fatal(err)
		}
		samples = append(samples, data)
		f.Add(uint8(i), uint16(0), []byte{}, uint16(0), []byte{}, uint16(0))
		f.Add(uint8(i), uint16(40), []byte{0xff}, uint16(13000), []byte("(#1#"), uint16(9))
	}
	f.Fuzz(func(t *testing.T, which uint8, at uint16, damage []byte, at2 uint16, damage2 []byte, cut uint16) {
		data := bytes.Clone(samples[int(which)%len(samples)])
		copy(data[int(at)%len(data):], damage)
		copy(data[int(at2)%len(data):], damage2)
		file, err := Parse("sample.eln", data[:len(data)-int(cut)%len(data)])
		if err != nil {
			if len(damage)+len(damage2)+int(cut) == 0 {
				t.Fatal(err)
			}
			return
		}
		for _, code := range file.Functions {
			_, _, _ = code.Verify(file.Version)
			code.Signature(code.Doc())
		}
		for _, constant := range file.Constants {
			file.Heap.Preview(constant, 100)
		}
	})
}

func TestThePoolOfFormsMayBeMissing(t *testing.T) {
	data, err := os.ReadFile(oracle.Testdata("native", "30", "sample.eln"))
	if err != nil {
		t.Fatal(err)
	}
	without := func(symbol string) (*File, error) {
		return Parse("sample.eln", bytes.ReplaceAll(data, []byte(symbol), bytes.ToUpper([]byte(symbol))))
	}
	if f, err := without("text_data_reloc_imp_blob"); err != nil || len(f.Compiled) == 0 {
		t.Errorf("without the forms: %v, or no function", err)
	}
	if _, err := without("text_data_reloc_eph_blob"); err == nil {
		t.Error("a file that defines nothing is read")
	}
}
