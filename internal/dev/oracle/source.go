package oracle

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Source is a Lisp file under testdata of which each Emacs makes a recording.
type Source struct {
	Dir  string // "forms" or "programs"
	Name string // without ".el"
}

// Sources lists the Lisp files of the given folders of testdata.
func Sources(dirs ...string) []Source {
	var all []Source
	for _, dir := range dirs {
		entries, _ := os.ReadDir(Testdata(dir)) // a missing folder has no sources
		for _, entry := range entries {
			if name, ok := strings.CutSuffix(entry.Name(), ".el"); ok {
				all = append(all, Source{dir, name})
			}
		}
	}
	return all
}

// Path returns the name of the Lisp file.
func (s Source) Path() string { return Testdata(s.Dir, s.Name+".el") }

// Compiled returns the name of the .elc file made by an Emacs version.
func (s Source) Compiled(version int) string {
	return Testdata(s.Dir, strconv.Itoa(version), s.Name+".elc")
}

// Recording returns the name of the file that holds the source's stamp and,
// for forms, the answers of an Emacs version.
func (s Source) Recording(version int) string {
	return Testdata(s.Dir, strconv.Itoa(version), s.Name+".answers")
}

// Stamp returns the line that opens a recording of the source as it is now.
func (s Source) Stamp() (string, error) {
	text, err := os.ReadFile(s.Path())
	// A checkout on Windows may have changed the line ends.
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return fmt.Sprintf(";; Recorded from %s.el, SHA-256 %x\n", s.Name, sha256.Sum256(text)), err
}

// Stale reports whether a version's recording is missing or out of date.
func (s Source) Stale(version int) bool {
	stamp, err := s.Stamp()
	recording, _ := os.ReadFile(s.Recording(version))
	_, missing := os.Stat(s.Compiled(version))
	return err != nil || missing != nil || !bytes.HasPrefix(recording, []byte(stamp))
}
