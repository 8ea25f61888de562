package lisp

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
)

const (
	// floatDigits is the precision that Emacs tries first, and the most that
	// float-output-format may ask for.
	floatDigits = 15
	// previewBits bounds the bignums that a preview converts, which takes more
	// than linear time.
	previewBits = 1 << 16
)

func (p *printer) fixnum(n int64) {
	if !p.IntegersAsChars || n < 0 || n > unicode.MaxRune || !p.character(rune(n)) {
		p.out = strconv.AppendInt(p.out, n, 10)
	}
}

// character prints c as ?c, unless that would be hard to read.
func (p *printer) character(c rune) bool {
	if i := strings.IndexRune("\b\t\n\f\r ", c); i >= 0 {
		p.out = append(p.out, '?', '\\', "btnfrs"[i])
		return true
	}
	if !unicode.In(c, unicode.L, unicode.N, unicode.P, unicode.S, unicode.Co) {
		return false
	}
	p.write("?")
	if p.Escape && strings.ContainsRune(`;"'\()[]{}`, c) {
		p.write(`\`)
	}
	p.out = AppendChar(p.out, c)
	return true
}

func (p *printer) bignum(n *big.Int) {
	if p.limit > 0 && n.BitLen() > max(previewBits, p.limit) {
		p.out = fmt.Appendf(p.out, "#<integer of %d bits>", n.BitLen())
		return
	}
	digits, _ := Lengthy(n.BitLen(), func() error { // The error stays in p.
		if p.Poll != nil {
			p.err = p.Poll(len(p.out))
		}
		return p.err
	}, n.String)
	p.write(digits)
}

// AppendFloat appends f as Emacs prints it when float-output-format is format.
// One that is not valid, such as "", gives the fewest digits that read back as f.
func AppendFloat(text []byte, f float64, format string) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return appendNonFinite(text, f)
	}
	start := len(text)
	verb, precision, valid := parseFloatFormat(format)
	if valid {
		text = strconv.AppendFloat(text, f, verb, precision, 64)
	} else {
		text = appendShortest(text, f)
	}
	if (precision != 0 || format == "%.f") && !bytes.ContainsAny(text[start:], ".e") {
		text = append(text, ".0"...)
	}
	return text
}

func appendNonFinite(text []byte, f float64) []byte {
	if math.Signbit(f) {
		text = append(text, '-')
	}
	if math.IsInf(f, 0) {
		return append(text, "1.0e+INF"...)
	}
	payload := math.Float64bits(f) & (1<<51 - 1)
	return append(strconv.AppendUint(text, payload, 10), ".0e+NaN"...)
}

// parseFloatFormat accepts %.Ne, %.Nf and %.Ng. The precision of any other is -1.
func parseFloatFormat(format string) (verb byte, precision int, valid bool) {
	rest, ok := strings.CutPrefix(format, "%.")
	if !ok || rest == "" {
		return 0, -1, false
	}
	verb = rest[len(rest)-1]
	n, err := strconv.ParseUint("0"+rest[:len(rest)-1], 10, 8)
	if err != nil || n > floatDigits || verb != 'f' && (n == 0 || verb != 'e' && verb != 'g') {
		return 0, -1, false
	}
	return verb, int(n), true
}

func appendShortest(text []byte, f float64) []byte {
	var buffer [32]byte
	shortest := strconv.AppendFloat(buffer[:0], math.Abs(f), 'e', -1, 64)
	digits := max(1, bytes.IndexByte(shortest, 'e')-1)
	if digits > floatDigits {
		// Emacs rounds to that many digits, which next to a power of two can miss.
		rounded := strconv.AppendFloat(buffer[:0], f, 'g', digits, 64)
		if back, _ := strconv.ParseFloat(string(rounded), 64); back != f {
			return strconv.AppendFloat(text, f, 'g', digits+1, 64)
		}
		return append(text, rounded...)
	}
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e15) {
		return strconv.AppendFloat(text, f, 'e', -1, 64)
	}
	return strconv.AppendFloat(text, f, 'f', -1, 64)
}
