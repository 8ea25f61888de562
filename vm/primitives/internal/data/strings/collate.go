package strings

import (
	"bytes"
	"cmp"
	"regexp"
	"unicode"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// collating returns a primitive that tests the order of two strings in a locale.
// Only the C locales are known, whose order is that of the characters.
func collating(order int) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		x, y, err := twoNames(m, a)
		if err != nil {
			return lisp.Nil, err
		}
		if a[2].IsTrue() {
			locale, err := lisp.CheckString(a[2])
			if err != nil {
				return lisp.Nil, err
			}
			if !plainLocale.Match(locale.Bytes()) {
				return lisp.Nil, vm.Unsupported("string collation", "the locale "+locale.String())
			}
		}
		if a[3].IsTrue() {
			x, y = lowered(x), lowered(y)
		}
		return lisp.Bool(Compare(x, y) == order), nil
	}
}

var plainLocale = regexp.MustCompile(`^(C|POSIX|C\.(?i:utf-?8)|)$`)

func lowered(s *lisp.String) *lisp.String {
	var data []byte
	for c := range s.Chars {
		data = lisp.AppendChar(data, unicode.ToLower(c))
	}
	return lisp.NewString(data, true)
}

// versionLess orders strings as `ls -v` orders file names.
func versionLess(x, y *lisp.String) bool {
	a, b := x.Bytes(), y.Bytes()
	order := cmp.Compare(dotRank(a), dotRank(b))
	if order == 0 {
		order = compareVersions(withoutSuffixes(a), withoutSuffixes(b))
	}
	if order == 0 {
		order = compareVersions(a, b)
	}
	return order < 0
}

// dotRank puts "", "." and ".." first, and then hidden files.
func dotRank(name []byte) int {
	switch {
	case len(name) <= 2 && string(name) == ".."[:len(name)]:
		return len(name)
	case name[0] == '.':
		return 3
	}
	return 4
}

var suffixes = regexp.MustCompile(`(\.[A-Za-z~][A-Za-z0-9~]*)*$`)

func withoutSuffixes(name []byte) []byte {
	if len(name) == 0 || bytes.IndexByte(name[1:], '.') < 0 {
		return name
	}
	return name[:1+suffixes.FindIndex(name[1:])[0]]
}

func compareVersions(a, b []byte) int {
	for len(a) > 0 || len(b) > 0 {
		for ; weight(a) != 0 && len(a) > 0 || weight(b) != 0 && len(b) > 0; a, b = a[1:], b[1:] {
			if order := cmp.Compare(weight(a), weight(b)); order != 0 {
				return order
			}
		}
		x, y := cutNumber(&a), cutNumber(&b)
		if order := cmp.Or(cmp.Compare(len(x), len(y)), bytes.Compare(x, y)); order != 0 {
			return order
		}
	}
	return 0
}

// weight ranks the start of text: a tilde, the end, a digit, a letter, the rest.
func weight(text []byte) int {
	if len(text) == 0 {
		return -1
	}
	switch b := text[0]; {
	case b == '~':
		return -2
	case b-'0' <= 9:
		return 0
	case b|0x20-'a' < 26:
		return int(b)
	default:
		return int(b) + 256
	}
}

// cutNumber takes the leading digits off text, and returns them without zeros in front.
func cutNumber(text *[]byte) []byte {
	rest := bytes.TrimLeft(*text, "0123456789")
	digits := (*text)[:len(*text)-len(rest)]
	*text = rest
	return bytes.TrimLeft(digits, "0")
}
