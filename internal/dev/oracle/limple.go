package oracle

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
)

//go:embed limple.el
var limpleDriver []byte

// Limple returns what the native compiler's first pass makes of a file, as a
// (FUNCTION (BLOCK INSTRUCTION...)...) for each function. A source is compiled
// in the ordinary way. The code of an .elc goes through Emacs's disassembler.
func (e Emacs) Limple(file string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "elcdbg-limple")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	script, target := filepath.Join(scratch, "limple.el"), filepath.Join(scratch, "limple.eld")
	if err := os.WriteFile(script, limpleDriver, 0o644); err != nil {
		return nil, err
	}
	cmd := e.Command("-L", filepath.Dir(file), "-l", script, "-f", "limple-main", target, file)
	cmd.Env = append(cmd.Env, "HOME="+scratch)
	if log, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("asking for the LIMPLE of %s: %w\n%.2000s", file, err, log)
	}
	return os.ReadFile(target)
}

func (s Source) limpleRecording(version int) string {
	return Testdata(s.Dir, strconv.Itoa(version), s.Name+".limple.gz")
}

// RecordLimple notes the LIMPLE of the .elc file that an Emacs made of the source.
func (s Source) RecordLimple(e Emacs) error {
	stamp, err := s.Stamp()
	if err != nil {
		return err
	}
	text, err := e.Limple(s.Compiled(e.Version))
	if err != nil {
		return err
	}
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err = zipper.Write(append([]byte(stamp), text...))
	return errors.Join(err, zipper.Close(), os.WriteFile(s.limpleRecording(e.Version), zipped.Bytes(), 0o644))
}

// Limple returns what [Source.RecordLimple] noted, unless that is out of date.
func (s Source) Limple(version int) ([]byte, error) {
	zipped, err := os.ReadFile(s.limpleRecording(version))
	if err != nil {
		return nil, err
	}
	unzipper, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(unzipper)
	if stamp, _ := s.Stamp(); err == nil && !bytes.HasPrefix(text, []byte(stamp)) {
		err = fmt.Errorf("%s is out of date", s.limpleRecording(version))
	}
	return text, err
}
