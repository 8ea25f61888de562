package coding

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var (
	symInhibitNull   = lisp.Known("inhibit-null-byte-detection")
	symInhibitEscape = lisp.Known("inhibit-iso-escape-detection")
	symLatinExtra    = lisp.Known("latin-extra-code-table")
	keyPreferUTF8    = lisp.Known(":prefer-utf-8")

	utf8BOM = []byte("\xEF\xBB\xBF")
	// designation is an escape sequence of ISO 2022 that switches to a charset.
	designation = regexp.MustCompile(`\x1b(?:\$[@AB]|\$[(-+][@-Q]|[(-+][BIJ]|[,-/][A-M])`)
)

// candidates returns the systems that data may be in, the likeliest first. There
// are none if it is plain ASCII.
func candidates(m *vm.Machine, data []byte, undecided system) (found []system) {
	null := bytes.IndexByte(data, 0) >= 0 && m.Value(symInhibitNull).IsNil()
	ascii := lisp.IsASCII(data)
	if ascii && !null && (bytes.IndexByte(data, 0x1B) < 0 || m.Value(symInhibitEscape).IsTrue() || !designation.Match(data)) {
		return nil
	}
	if preferred, ok := lookUp(m, symUTF8); ok && !ascii && !null && undecided.get(keyPreferUTF8).IsTrue() && isUTF8(data) {
		return []system{preferred}
	}
	for _, s := range systems.Of(m).priorities {
		category := strings.TrimPrefix(s.get(keyCategory).Name(), categoryPrefix)
		switch {
		case null && !strings.HasPrefix(category, "utf-16"):
		case ascii && strings.HasPrefix(category, "iso-7"), !ascii && fits(m, data, category, s):
			found = append(found, s)
		}
	}
	// Eight-bit ISO 2022 is never recognised without its escapes, only not ruled out.
	if at := slices.IndexFunc(found, func(s system) bool { return s.get(keyCategory).Name() == categoryPrefix+"iso-8-else" }); at >= 0 {
		found = slices.Concat(found[:at], found[at+1:], found[at:at+1])
	}
	if len(found) > 0 {
		return found
	}
	fallback, _ := lookUp(m, symRawText)
	if null {
		fallback, _ = lookUp(m, symNoConversion)
	}
	return []system{fallback}
}

// fits reports whether data that is not all ASCII could be in s.
func fits(m *vm.Machine, data []byte, category string, s system) bool {
	switch category {
	case "utf-8", "utf-8-auto":
		return isUTF8(data)
	case "utf-8-sig":
		return isUTF8(data) && bytes.HasPrefix(data, utf8BOM)
	case "utf-16-le":
		return len(data)%2 == 0 && bytes.HasPrefix(data, []byte("\xFF\xFE"))
	case "utf-16-be":
		return len(data)%2 == 0 && bytes.HasPrefix(data, []byte("\xFE\xFF"))
	case "charset":
		sets := s.charsets(m)
		if strings.HasPrefix(s.name.Name(), "iso-") && hasControls(m, data) {
			return false
		}
		return allOf(data, func(rest []byte) int { _, _, size := decodeOne(sets, rest); return size })
	case "iso-8-1", "iso-8-else":
		return !hasControls(m, data)
	case "iso-8-2":
		return !hasControls(m, data) && allOf(data, pairs(0xA0, 0xFF, 0xA0))
	case "big5":
		return allOf(data, func(rest []byte) int {
			if len(rest) > 1 && 0x7F <= rest[1] && rest[1] <= 0xA0 {
				return 0
			}
			return pairs(0xA1, 0xFF, 0x40)(rest)
		})
	case "sjis":
		return allOf(data, func(rest []byte) int {
			if 0xA0 <= rest[0] && rest[0] < 0xE0 {
				return 1
			}
			return pairs(0x81, 0xEF, 0x40)(rest)
		})
	case "emacs-mule":
		return allOf(data, func(rest []byte) int {
			if rest[0] >= 0xA0 {
				return 1
			}
			return pairs(0x81, 0x9D, 0xA0)(rest)
		})
	}
	return false
}

// allOf reports whether size, which gives 0 for a bad sequence, accepts each one
// that does not start with ASCII.
func allOf(data []byte, size func(rest []byte) int) bool {
	for len(data) > 0 {
		n := 1
		if data[0] >= 0x80 {
			if n = size(data); n == 0 {
				return false
			}
		}
		data = data[n:]
	}
	return true
}

// pairs accepts a byte from low to high, followed by one that is at least trail.
func pairs(low, high, trail byte) func([]byte) int {
	return func(rest []byte) int {
		if len(rest) < 2 || rest[0] < low || rest[0] > high || rest[1] < trail {
			return 0
		}
		return 2
	}
}

func isUTF8(data []byte) bool { return utf8.Valid(data) || allOf(data, lisp.WellFormedSize) }

// hasControls reports whether data has bytes that no ISO 8859 text would.
func hasControls(m *vm.Machine, data []byte) bool {
	extra := m.Value(symLatinExtra).Slots()
	return slices.ContainsFunc(data, func(b byte) bool {
		return 0x80 <= b && b < 0xA0 && (int(b) >= len(extra) || extra[b].IsNil())
	})
}

// decide settles what s leaves open about data, but for the line end.
func decide(m *vm.Machine, data []byte, s system) system {
	found, ok := s, false
	switch bom := s.get(keyBOM); {
	case s.get(keyType) == symUndecided:
		if list := candidates(m, data, s); len(list) > 0 {
			found, ok = list[0], true
		}
	case !bom.IsCons():
	case s.get(keyType) == symUTF16 && fits(m, data, "utf-16-le", s), s.get(keyType) == symUTF8 && fits(m, data, "utf-8-sig", s):
		found, ok = lookUp(m, bom.Car())
	case s.get(keyType) == symUTF16 && fits(m, data, "utf-16-be", s), s.get(keyType) == symUTF8 && isUTF8(data):
		found, ok = lookUp(m, bom.Cdr())
	}
	if !ok {
		return s
	} else if found.get(keyBOM).IsCons() && s.get(keyType) == symUndecided {
		found = decide(m, data, found)
	}
	return found.withLineEnd(m, s.lineEnd())
}

// lineEndOf finds how lines end. A mixture is left as it is, except that lone
// carriage returns may occur in a DOS file.
func lineEndOf(text []byte) int {
	newlines := bytes.Count(text, []byte("\n"))
	switch {
	case newlines > 0 && newlines == bytes.Count(text, []byte("\r\n")):
		return eolDOS
	case newlines > 0:
		return eolUnix
	case bytes.IndexByte(text, '\r') >= 0:
		return eolMac
	}
	return eolUnknown
}

func detect(m *vm.Machine, s *lisp.String, onlyBest bool) lisp.Value {
	data := []byte(s.String())
	undecided, _ := lookUp(m, symUndecided)
	found := candidates(m, data, undecided)
	if bytes.IndexByte(data, 0) >= 0 && m.Value(symInhibitNull).IsNil() {
		binary, _ := lookUp(m, symNoConversion)
		found = []system{binary}
	} else if len(found) == 0 {
		found = []system{undecided}
	}
	return names(found, func(s system) lisp.Value { return s.withLineEnd(m, lineEndOf(data)).name }, onlyBest)
}
