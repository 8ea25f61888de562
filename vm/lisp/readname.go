package lisp

import (
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/runenames"
)

// charNamed returns the character that \N{name} stands for.
func charNamed(name string) (rune, bool) {
	if digits, ok := strings.CutPrefix(name, "U+"); ok {
		return codePoint(digits)
	}
	name = strings.ToUpper(name)
	if digits, ok := strings.CutPrefix(name, "CJK IDEOGRAPH-"); ok {
		c, ok := codePoint(digits)
		return c, ok && unicode.Is(unicode.Unified_Ideograph, c)
	}
	c, ok := charsByName()[name]
	if !ok {
		c, ok = charsByName()[strings.Replace(name, "LAMBDA", "LAMDA", 1)]
	}
	return c, ok
}

func codePoint(hex string) (rune, bool) {
	n, err := strconv.ParseUint(hex, 16, 31)
	return rune(n), err == nil && utf8.ValidRune(rune(n))
}

// controlNames are the Unicode 1.0 names by which Emacs knows characters 0 to 31.
const controlNames = "NULL,START OF HEADING,START OF TEXT,END OF TEXT,END OF TRANSMISSION," +
	"ENQUIRY,ACKNOWLEDGE,BELL (BEL),BACKSPACE,CHARACTER TABULATION,LINE FEED (LF)," +
	"LINE TABULATION,FORM FEED (FF),CARRIAGE RETURN (CR),SHIFT OUT,SHIFT IN,DATA LINK ESCAPE," +
	"DEVICE CONTROL ONE,DEVICE CONTROL TWO,DEVICE CONTROL THREE,DEVICE CONTROL FOUR," +
	"NEGATIVE ACKNOWLEDGE,SYNCHRONOUS IDLE,END OF TRANSMISSION BLOCK,CANCEL,END OF MEDIUM," +
	"SUBSTITUTE,ESCAPE,INFORMATION SEPARATOR FOUR,INFORMATION SEPARATOR THREE," +
	"INFORMATION SEPARATOR TWO,INFORMATION SEPARATOR ONE"

var charsByName = sync.OnceValue(func() map[string]rune {
	chars := map[string]rune{"DELETE": 0x7F, "NEXT LINE (NEL)": 0x85, "NON-BREAKING SPACE": 0xA0, "BYTE ORDER MARK": 0xFEFF}
	for c, name := range strings.Split(controlNames, ",") {
		chars[name] = rune(c)
	}
	for _, span := range [][2]rune{{0, 0x20000}, {0x2F800, 0x30000}, {0xE0000, 0xE0200}} {
		for c := span[0]; c < span[1]; c++ {
			if name := runenames.Name(c); name != "" && name[0] != '<' {
				chars[name] = c
			}
		}
	}
	// Hangul syllables are named for their three letters, in the order of their codes.
	c := rune(0xAC00)
	for lead := range strings.SplitSeq("G,GG,N,D,DD,R,M,B,BB,S,SS,,J,JJ,C,K,T,P,H", ",") {
		for vowel := range strings.SplitSeq("A,AE,YA,YAE,EO,E,YEO,YE,O,WA,WAE,OE,YO,U,WEO,WE,WI,YU,EU,YI,I", ",") {
			for trail := range strings.SplitSeq(",G,GG,GS,N,NJ,NH,D,L,LG,LM,LB,LS,LT,LP,LH,M,B,BS,S,SS,NG,J,C,K,T,P,H", ",") {
				chars["HANGUL SYLLABLE "+lead+vowel+trail] = c
				c++
			}
		}
	}
	return chars
})
