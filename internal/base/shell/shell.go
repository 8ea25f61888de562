// Package shell spells commands for the user to type.
package shell

import (
	"regexp"
	"strings"
	"sync"
)

var plain = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`) })

// Join returns words as a line for a POSIX shell.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		switch {
		case plain().MatchString(word):
			quoted[i] = word
		case strings.Contains(word, "'") && !strings.ContainsAny(word, "\"$`\\!"):
			quoted[i] = `"` + word + `"`
		default:
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
