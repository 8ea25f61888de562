package recording_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"elcdbg/internal/debug/recording"
	"elcdbg/internal/debug/session"
	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
)

func sample(t testing.TB, name string) []byte {
	data, err := os.ReadFile(oracle.Testdata("runs", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// repacked returns a sound zip in which change has had each entry.
func repacked(t testing.TB, data []byte, change func(name string, content []byte) []byte) []byte {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range archive.File {
		r, _ := f.Open()
		content, _ := io.ReadAll(r)
		if content = change(f.Name, content); content != nil {
			entry, _ := w.CreateHeader(&zip.FileHeader{Name: f.Name})
			_, _ = entry.Write(content)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func replacing(t testing.TB, data []byte, old, with string) []byte {
	return repacked(t, data, func(_ string, content []byte) []byte { return bytes.ReplaceAll(content, []byte(old), []byte(with)) })
}

// end replays a run, and returns the summary of its last stop.
func end(run *recording.Run) string {
	s := session.New(session.Config{Saved: run, Open: func() (*loader.Setup, error) { return run.Setup, nil }})
	defer s.Close()
	err := s.Start()
	for i := 0; i < 20 && err == nil && !s.Ended(); i++ {
		err = s.Continue()
	}
	if err != nil {
		return err.Error()
	}
	return s.Stop().Summary
}

func TestBadFilesAreRefused(t *testing.T) {
	good := sample(t, "outside-1.elcrun")
	flipped := bytes.Clone(good)
	flipped[len(good)/2] ^= 1
	var huge bytes.Buffer
	w := zip.NewWriter(&huge)
	if _, err := w.CreateRaw(&zip.FileHeader{Name: "manifest.json", Method: zip.Deflate, UncompressedSize64: 1 << 40}); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	without := func(lost string) []byte {
		return repacked(t, good, func(name string, content []byte) []byte {
			if name == lost {
				return nil
			}
			return content
		})
	}
	for want, data := range map[string][]byte{
		"it is no saved run": []byte("(setq a 1)"), "make one with": without("manifest.json"), "it has no log": without("log"),
		"cut short": good[:len(good)-30], "it is damaged": flipped, "more than the limit": huge.Bytes(),
		"it has format 2": replacing(t, good, `"version": 1`, `"version": 2`), "the log": replacing(t, good, "elcdbg log", "elcdbg lag"),
	} {
		if _, err := recording.Parse(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestDigestTellsThatAReplayHasParted(t *testing.T) {
	run, err := recording.Parse(replacing(t, sample(t, "outside-1.elcrun"), "the note's text", "the note's tExt"))
	if err != nil {
		t.Fatal(err)
	}
	if got := end(run); !strings.Contains(got, "the replay has parted from the run") {
		t.Errorf("it ends with %s", got)
	}
}

// FuzzRun damages the entries inside a sound zip, which its checksums would otherwise shield.
func FuzzRun(f *testing.F) {
	names, _ := filepath.Glob(oracle.Testdata("runs", "*.elcrun"))
	for i := range uint8(5 * len(names)) {
		f.Add(i/5, i%5, uint(i)*97, []byte{0xff, i})
	}
	f.Fuzz(func(t *testing.T, file, entry uint8, at uint, damage []byte) {
		_, _ = recording.Parse(damage)
		run, err := recording.Parse(repacked(t, sample(t, filepath.Base(names[int(file)%len(names)])), func(_ string, content []byte) []byte {
			if entry--; entry == 255 {
				copy(content[at%uint(len(content)):], damage)
			}
			return content
		}))
		if err != nil {
			return
		}
		run.MaxSteps, run.LoadSteps = 10_000, 10_000
		if got := end(run); strings.Contains(got, "runtime error") {
			t.Error(got)
		}
	})
}
