package recording

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"elcdbg/internal/base/atomicfile"
	"elcdbg/internal/base/heap"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

const manifestName = "manifest.json"

// mostUnpacked is the bytes that the entries may come to.
func mostUnpacked() uint64 { return heap.Budget() / 4 }

func errTooLarge() error {
	return fmt.Errorf("it unpacks to more than the limit of %d MiB", mostUnpacked()>>20)
}

// Is reports whether the content of a file starts as a saved run does.
func Is(data []byte) bool {
	const firstName = 30 // in a zip
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) && bytes.HasPrefix(data[min(len(data), firstName):], []byte(manifestName))
}

// CheckPath says why a run should not be saved under a name, before there is one to lose.
func CheckPath(path string) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("%s: there is no folder %s", path, filepath.Dir(path))
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s: is no ordinary file", path)
	case info.Size() == 0 || filepath.Ext(path) == ".elcrun":
		return nil
	}
	if data, _ := loader.ReadFile(path); !Is(data) {
		return fmt.Errorf("%s: is no saved run, so it is not replaced", path)
	}
	return nil
}

// Write saves the run atomically, for its owner alone to read.
func (r *Run) Write(path string) error {
	data, err := r.marshal()
	if err == nil && len(data) > heap.MostText() {
		err = fmt.Errorf("it %w", heap.TooLarge())
	}
	if err != nil {
		return fmt.Errorf("the run cannot be saved: %w", err)
	}
	return atomicfile.Write(path, data)
}

type entry struct {
	name string
	data []byte
}

func (r *Run) entries() ([]entry, error) {
	setup, err := r.Setup.MarshalBinary()
	if err != nil {
		return nil, err
	}
	m, list := r.Manifest, []entry{{name: manifestName}, {"setup", setup}, {"log", r.Log}}
	m.Format, m.Version, m.Made, m.Sources = format, version, time.Now().UTC().Truncate(time.Second), nil
	for i, compiled := range slices.Sorted(maps.Keys(r.Maps)) {
		report, built := r.Maps[compiled].Origin()
		m.Sources = append(m.Sources, Source{compiled, r.Maps[compiled].File})
		list = append(list, entry{mapName(i, "report"), report}, entry{mapName(i, "elc"), built.Data})
	}
	list[0].data, err = json.MarshalIndent(m, "", "  ")
	return list, err
}

func mapName(i int, suffix string) string { return fmt.Sprintf("maps/%d.%s", i, suffix) }

func (r *Run) marshal() ([]byte, error) {
	entries, err := r.entries()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	archive, total := zip.NewWriter(&out), uint64(0)
	for _, e := range entries {
		if total += uint64(len(e.data)); total > mostUnpacked() {
			return nil, errTooLarge()
		}
		w, err := archive.Create(e.name)
		if err == nil {
			_, err = w.Write(e.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return out.Bytes(), err
}

// Open reads a saved run, from anyone.
func Open(path string) (*Run, error) {
	data, err := loader.ReadFile(path)
	if err != nil {
		return nil, err
	}
	r, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return r, nil
}

// Parse is Open for content that is in memory.
func Parse(data []byte) (*Run, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && Is(data) {
		return nil, errors.New("it is cut short or damaged")
	} else if err != nil || !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == manifestName }) {
		return nil, errors.New("it is no saved run; make one with --record FILE, or the debugger's command save")
	}
	u := &unpacker{archive: archive, room: mostUnpacked()}
	r := &Run{Setup: new(loader.Setup), Maps: map[string]*srcmap.Map{}}
	var head struct {
		Format  string
		Version int
	}
	manifest := u.read(manifestName)
	if u.check(json.Unmarshal(manifest, &head)); u.err == nil && head.Format != format {
		return nil, errors.New("it is no saved run: its manifest is of something else")
	} else if head.Version > version {
		return nil, fmt.Errorf("it has format %d, and this elcdbg reads format %d; it needs a later release", head.Version, version)
	}
	u.check(json.Unmarshal(manifest, &r.Manifest))
	u.check(r.validate())
	u.check(r.Setup.UnmarshalBinary(u.read("setup")))
	r.Log = u.read("log")
	_, err = r.NewLog()
	u.check(err)
	for i := 0; i < len(r.Sources) && u.err == nil; i++ {
		built, err := loader.ParseFile(r.Sources[i].File, u.read(mapName(i, "elc")))
		if err == nil {
			r.Maps[r.Sources[i].Compiled], err = srcmap.Read(u.read(mapName(i, "report")), built)
		}
		u.check(err)
	}
	if u.err != nil {
		return nil, u.err
	}
	return r, nil
}

func (m *Manifest) validate() error {
	for _, e := range m.Edits {
		if !slices.Contains(EditKinds, e.Kind) || e.Frame < -1 {
			return errors.New("an edit is not one that can be made")
		}
	}
	if m.Version < 1 || m.MaxSteps < 0 || m.LoadSteps < 0 || m.End.Phase < 0 || m.End.Phase > len(m.Calls) {
		return errors.New("its manifest holds a number that is out of range")
	}
	return nil
}

// EditKinds names the kinds of history.Edit, in their order.
var EditKinds = []string{"set", "return", "skip"}

// An unpacker keeps the first error, after which it reads nothing.
type unpacker struct {
	archive *zip.Reader
	room    uint64
	err     error
}

func (u *unpacker) check(err error) {
	if u.err == nil && err != nil {
		u.err = fmt.Errorf("it is damaged: %w", err)
	}
}

func (u *unpacker) read(name string) (data []byte) {
	i := slices.IndexFunc(u.archive.File, func(f *zip.File) bool { return f.Name == name })
	switch {
	case u.err != nil:
	case i < 0:
		u.check(fmt.Errorf("it has no %s", name))
	case u.archive.File[i].UncompressedSize64 > u.room:
		u.err = errTooLarge()
	default:
		// The reader holds an entry to its size and its checksum.
		u.room -= u.archive.File[i].UncompressedSize64
		content, err := u.archive.File[i].Open()
		if err == nil {
			data, err = io.ReadAll(content)
		}
		u.check(err)
	}
	return data
}
