package breakpoints

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"elcdbg/internal/base/atomicfile"
)

const storeVersion = 1

// Breakpoint is a Spec with what the user chose to do about it.
type Breakpoint struct {
	Spec
	Disabled bool `json:"disabled,omitempty"`
	Once     bool `json:"once,omitempty"` // deleted when it first stops a run
	Log      bool `json:"log,omitempty"`  // reports each hit and goes on
	// Message, if set, is a Lisp expression whose value is what Log reports.
	Message string `json:"message,omitempty"`
}

// Store keeps the breakpoints of one debugged file across runs.
type Store struct {
	file string // what is being debugged
	path string // where its breakpoints are kept
}

type document struct {
	Version     int          `json:"version"`
	File        string       `json:"file"`
	Breakpoints []Breakpoint `json:"breakpoints"`
}

// NewStore returns the store for the debugged file, kept under dir.
func NewStore(dir, file string) (*Store, error) {
	file, err := filepath.Abs(file)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(file))
	return &Store{file: file, path: filepath.Join(dir, fmt.Sprintf("%x.json", sum[:12]))}, nil
}

// Load returns what was saved last, if anything was.
func (s *Store) Load() ([]Breakpoint, error) {
	data, err := os.ReadFile(s.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var doc document
	if err := json.Unmarshal(data, &doc); err != nil {
		return nil, fmt.Errorf("%s is damaged; mend or delete it: %w", s.path, err)
	}
	if doc.Version != storeVersion {
		return nil, fmt.Errorf("%s has format version %d, and this elcdbg knows only %d", s.path, doc.Version, storeVersion)
	}
	return doc.Breakpoints, nil
}

// Save replaces what was saved, atomically. It refuses to overwrite what it
// cannot read, which may come from a later release.
func (s *Store) Save(list []Breakpoint) error {
	if _, err := s.Load(); err != nil {
		return err
	}
	data, err := json.MarshalIndent(document{storeVersion, s.file, list}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(s.path, append(data, '\n'))
}
