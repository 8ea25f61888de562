package breakpoints

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"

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
	// Code, if set, is a digest of the code that an Address was chosen in.
	Code string `json:"code,omitempty"`
}

// Store keeps the breakpoints of one debugged file across runs.
type Store struct {
	file string // what is being debugged
	path string // where its breakpoints are kept

	own *[]Breakpoint // as they were last loaded or saved; nil before Load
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
	list, err := s.read()
	s.own = new(slices.Clone(list))
	return list, err
}

func (s *Store) read() ([]Breakpoint, error) {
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

// Save replaces what was saved, atomically, but keeps what others have added or deleted
// since Load. It refuses to overwrite what it cannot read, which may come from a later release.
func (s *Store) Save(list []Breakpoint) error {
	dir := filepath.Dir(s.path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	unlock, err := lockedfile.MutexAt(filepath.Join(dir, ".lock")).Lock()
	if err != nil {
		return err
	}
	defer unlock()
	current, err := s.read()
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(document{storeVersion, s.file, s.merge(list, current)}, "", "  ")
	if err == nil {
		err = atomicfile.Write(s.path, append(data, '\n'))
	}
	if err == nil && s.own != nil {
		*s.own = slices.Clone(list)
	}
	return err
}

// merge applies to the current breakpoints the changes that turn s.own into list.
func (s *Store) merge(list, current []Breakpoint) []Breakpoint {
	if s.own == nil {
		return list
	}
	merged := slices.DeleteFunc(slices.Clone(list), func(b Breakpoint) bool { return slices.Contains(*s.own, b) && !slices.Contains(current, b) })
	for _, b := range current {
		if !slices.Contains(*s.own, b) && !slices.Contains(merged, b) {
			merged = append(merged, b)
		}
	}
	return merged
}
