// Package recording reads and writes saved runs.
//
// A saved run is a zip. A later release may add entries, and fields to the manifest; any
// other change needs a new version.
//
//	manifest.json   a Manifest
//	setup           see loader.Setup.MarshalBinary
//	log             see vm.Log.MarshalBinary
//	maps/N.report   the compiler's account of the Nth of the manifest's maps: see srcmap.Read
//	maps/N.elc      the build that it is about
package recording

import (
	"time"

	"elcdbg/breakpoints"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
	"elcdbg/vm"
)

const (
	format  = "elcdbg run"
	version = 1
)

// Run is all that it takes to repeat a run.
type Run struct {
	Manifest
	Setup *loader.Setup
	// Log is the run's log, marshalled, since each replay may cut its own copy.
	Log []byte
	// Maps are the source maps, by compiled file; "" is the file being debugged.
	Maps map[string]*srcmap.Map
}

// Manifest says what was run, and what the user did to it.
type Manifest struct {
	Format  string    `json:"format"`
	Version int       `json:"version"`
	Made    time.Time `json:"made"`

	// Calls are evaluated in order, once the file is loaded.
	Calls []string `json:"calls"`
	// Unexpanded says that their macros are left to eval.
	Unexpanded bool  `json:"unexpanded,omitempty"`
	StopOnLoad bool  `json:"stop_on_load,omitempty"`
	MaxSteps   int64 `json:"max_steps,omitempty"`
	LoadSteps  int64 `json:"load_steps,omitempty"`

	Edits []Edit `json:"edits,omitempty"`
	// Omitted numbers the top-level forms that loading leaves out.
	Omitted     []int                    `json:"omitted,omitempty"`
	Breakpoints []breakpoints.Breakpoint `json:"breakpoints,omitempty"`
	// Source says that source maps were in use.
	Source  bool     `json:"source,omitempty"`
	Sources []Source `json:"sources,omitempty"`

	// End is as far as the run had been, and Interrupted says that the user stopped it there.
	End         Moment `json:"end"`
	Interrupted bool   `json:"interrupted,omitempty"`
	// Captured is set if the run began from a capture.
	Captured *Captured `json:"captured,omitempty"`
}

// Moment is a history.Moment.
type Moment struct {
	Phase int   `json:"phase"`
	Clock int64 `json:"clock"`
	Event int64 `json:"event"`
	Part  int   `json:"part"`
}

// Edit is a history.Edit.
type Edit struct {
	At     Moment `json:"at"`
	Kind   string `json:"kind"` // set, return or skip
	Frame  int    `json:"frame"`
	Target string `json:"target,omitempty"`
	Expr   string `json:"expr,omitempty"`
	Mapped bool   `json:"mapped,omitempty"`
}

// Source names a source map.
type Source struct {
	Compiled string `json:"compiled"`
	File     string `json:"file"`
}

// Captured says what is left of a capture.
type Captured struct {
	Variables []string `json:"variables"`
	Buffers   []string `json:"buffers"`
}

// NewLog returns a copy of the run's log, which is sealed.
func (r *Run) NewLog() (*vm.Log, error) {
	log := new(vm.Log)
	return log, log.UnmarshalBinary(r.Log)
}
