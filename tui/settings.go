package tui

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"elcdbg/internal/base/atomicfile"
)

const settingsVersion = 1

// settings are what the user has chosen for the screen, as that is saved.
type settings struct {
	Version int                     `json:"version"`
	Panes   map[string]paneSettings `json:"panes"`
}

type paneSettings struct {
	Hidden bool `json:"hidden,omitempty"`
	// These are rows and columns over the usual.
	Taller int `json:"taller,omitempty"`
	Wider  int `json:"wider,omitempty"`
}

// mostGrowth is more cells than any terminal has to give.
const mostGrowth = 1000

func readSettings(path string) (saved settings, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return saved, nil
	} else if err != nil {
		return saved, err
	}
	if err := json.Unmarshal(data, &saved); err != nil {
		return saved, fmt.Errorf("%s is damaged; mend or delete it: %w", path, err)
	} else if saved.Version != settingsVersion {
		return saved, fmt.Errorf("%s has format version %d, and this elcdbg knows only %d", path, saved.Version, settingsVersion)
	}
	return saved, nil
}

// keepSettingsIn reads a file of settings, to which changes then go. One that cannot be
// read is never written, as it may come from a later release.
func (m *model) keepSettingsIn(path string) {
	saved, err := readSettings(path)
	if err != nil {
		m.notify([]string{"the choice of panes is not kept: " + err.Error()})
		return
	}
	m.settingsFile = path
	within := func(cells int) int { return max(-mostGrowth, min(cells, mostGrowth)) }
	for _, p := range m.panes.all() {
		chosen := saved.Panes[p.name]
		p.paneSettings = paneSettings{chosen.Hidden && p != m.panes.code, within(chosen.Taller), within(chosen.Wider)}
	}
}

func (m *model) saveSettings() {
	if m.settingsFile == "" {
		return
	}
	chosen := settings{settingsVersion, map[string]paneSettings{}}
	for _, p := range m.panes.all() {
		if p.paneSettings != (paneSettings{}) {
			chosen.Panes[p.name] = p.paneSettings
		}
	}
	data, err := json.MarshalIndent(chosen, "", "  ")
	if err == nil {
		err = atomicfile.Write(m.settingsFile, append(data, '\n'))
	}
	if err != nil {
		m.settingsFile = ""
		m.notify([]string{"the choice of panes is not kept: " + err.Error()})
	}
}
