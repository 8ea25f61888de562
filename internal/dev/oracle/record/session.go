package main

import (
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"elcdbg/internal/dev/oracle"
)

//go:embed record.el
var driver []byte

const (
	timeLimit = 2 * time.Minute // for one Emacs session
	formWidth = 120             // characters of a form shown beside its answer
)

// record writes one Emacs's .elc file and recording for a source.
func record(emacs oracle.Emacs, source oracle.Source) error {
	text, err := source.Stamp()
	if err != nil {
		return err
	}
	compiled := source.Compiled(emacs.Version)
	if err := os.MkdirAll(filepath.Dir(compiled), 0o755); err != nil {
		return err
	}
	if source.Dir == "programs" {
		_, err = session(emacs, "record-compile-program", source.Path(), compiled)
	} else {
		var cases []oracle.Case
		cases, err = answer(emacs, source)
		text += oracle.FormatCases(cases)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(source.Recording(emacs.Version), []byte(text), 0o644)
}

// answer compiles a file of forms and runs it, compiled and interpreted.
func answer(emacs oracle.Emacs, source oracle.Source) ([]oracle.Case, error) {
	elc := source.Compiled(emacs.Version)
	forms, err := session(emacs, "record-compile-forms", source.Path(), elc)
	if err != nil {
		return nil, err
	}
	answers := func(entry, file string) ([]string, error) {
		got, err := session(emacs, entry, oracle.Answerer, file)
		if len(got) < len(forms) {
			return nil, errors.Join(fmt.Errorf("no answer to %s", forms[len(got)]), err)
		}
		return got, err
	}
	compiled, err := answers("record-compiled-answers", elc)
	if err != nil {
		return nil, err
	}
	interpreted, err := answers("record-interpreted-answers", source.Path())
	if err != nil {
		return nil, err
	}
	cases := make([]oracle.Case, len(forms))
	for i, form := range forms {
		cases[i] = oracle.Case{
			Form:        fmt.Sprintf("%.*s", formWidth, strings.Join(strings.Fields(form), " ")),
			Compiled:    oracle.Normalize(compiled[i]),
			Interpreted: oracle.Normalize(interpreted[i]),
		}
	}
	return cases, nil
}

// session calls an entry point of record.el in a fresh Emacs, whose home and
// working directory are an empty folder, and returns the texts that it sent.
func session(emacs oracle.Emacs, entry string, args ...string) ([]string, error) {
	scratch, err := os.MkdirTemp("", "elcdbg-record")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	script, home := filepath.Join(scratch, "record.el"), filepath.Join(scratch, "home")
	if err := errors.Join(os.WriteFile(script, driver, 0o644), os.Mkdir(home, 0o755)); err != nil {
		return nil, err
	}
	var stderr strings.Builder
	cmd := emacs.Command(append([]string{"-l", script, "-f", entry}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = home, append(cmd.Env, "HOME="+home), &stderr
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer time.AfterFunc(timeLimit, func() { _ = cmd.Process.Kill() }).Stop()
	err = cmd.Wait()
	sent, log := splitOutput(stderr.String())
	if err != nil {
		return sent, fmt.Errorf("%w\n%.2000s", err, log)
	}
	for _, text := range sent {
		if strings.Contains(text, scratch) || strings.Contains(text, oracle.Testdata()) {
			return sent, fmt.Errorf("an answer holds a path of this machine: %s", text)
		}
	}
	return sent, nil
}

// splitOutput parts what record.el sent from what else Emacs printed.
func splitOutput(output string) (sent []string, log string) {
	var rest strings.Builder
	for line := range strings.Lines(output) {
		encoded, marked := strings.CutPrefix(line, "record:")
		if text, err := base64.StdEncoding.DecodeString(encoded); marked && err == nil {
			sent = append(sent, string(text))
		} else if line != "\n" {
			rest.WriteString(line)
		}
	}
	return sent, rest.String()
}
