//go:build unix

package image

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"elcdbg/internal/base/cachedir"
	"elcdbg/internal/base/emacs"
)

// tinyImage has one symbol, nil, and says that it is from Emacs 99.
const tinyImage = `S [1 0 0 0] [110 105 108]
s [] [57 57]
v [] []
R [199 2 0 4 4] []
`

const workingScript = "cat > image.txt <<EOF\n" + tinyImage + "EOF\n"

// fakeEmacs returns a recipe whose Emacs is a shell script, and an empty cache.
func fakeEmacs(t *testing.T, script string) (recipe Recipe, cache string) {
	t.Helper()
	cache = filepath.Join(t.TempDir(), "cache")
	t.Setenv(cachedir.Variable, cache)
	recipe = Recipe{Emacs: &emacs.Emacs{Path: filepath.Join(t.TempDir(), "emacs")}}
	write(t, recipe.Emacs.Path, "#!/bin/sh\n"+script)
	return recipe, cache
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

// get returns what the user is told while the image is got.
func get(t *testing.T, recipe Recipe) (told string) {
	t.Helper()
	img, err := recipe.Get(t.Context(), func(line string) { told += line + "\n" })
	if err != nil || img.Version() != 99 || img.Release() != "99" {
		t.Errorf("got %v, %v; want the image of Emacs 99", img, err)
	}
	return told
}

func wantBuilt(t *testing.T, recipe Recipe) {
	t.Helper()
	if told := get(t, recipe); !strings.HasPrefix(told, "reading the library") {
		t.Errorf("told %q, want the progress line", told)
	}
	if told := get(t, recipe); told != "" {
		t.Errorf("told %q, want the cached image to serve", told)
	}
}

func TestDamagedCacheIsRebuilt(t *testing.T) {
	recipe, _ := fakeEmacs(t, workingScript)
	wantBuilt(t, recipe)
	path, _ := recipe.cachePath()
	good, _ := os.ReadFile(path)
	for _, size := range []int{0, len(magic), len(magic) + 6, len(good) - 1} {
		write(t, path, string(good[:size]))
		wantBuilt(t, recipe)
	}
	for i := range good {
		good[i] ^= 1
		if unmarshal(good) != nil {
			t.Errorf("a change of byte %d went unseen", i)
		}
		good[i] ^= 1
	}
}

func TestChangesMakeANewImage(t *testing.T) {
	recipe, _ := fakeEmacs(t, workingScript)
	wantBuilt(t, recipe)
	write(t, recipe.Emacs.Path, "#!/bin/sh\n# upgraded\n"+workingScript)
	wantBuilt(t, recipe)
	recipe.Facts = map[string]string{"sum": "(+ 1 2)"}
	wantBuilt(t, recipe)
	t.Setenv("LC_ALL", "xx_YY")
	wantBuilt(t, recipe)
}

func TestUnwritableCacheStillRuns(t *testing.T) {
	recipe, cache := fakeEmacs(t, workingScript)
	write(t, cache, "a file where the folder should be")
	if told := get(t, recipe); !strings.Contains(told, "set $"+cachedir.Variable) {
		t.Errorf("told %q, want the cure", told)
	}
}

func TestFirstRunsAtOnce(t *testing.T) {
	recipe, cache := fakeEmacs(t, workingScript)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { get(t, recipe) })
	}
	runs.Wait()
	if entries, _ := os.ReadDir(cache); len(entries) != 1 || get(t, recipe) != "" {
		t.Errorf("the cache holds %v, want one good image", entries)
	}
}

func TestOldImagesArePruned(t *testing.T) {
	recipe, cache := fakeEmacs(t, workingScript)
	wantBuilt(t, recipe)
	old, _ := recipe.cachePath()
	other := filepath.Join(cache, "notes.image")
	write(t, other, "not ours")
	for _, path := range []string{old, other} {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-2*keepFor)); err != nil {
			t.Fatal(err)
		}
	}
	recipe.Omit = []string{"x"}
	wantBuilt(t, recipe)
	if _, err := os.Stat(old); err == nil {
		t.Error("the old image is still there")
	}
	if _, err := os.Stat(other); err != nil {
		t.Error(err)
	}
}

func TestBrokenEmacs(t *testing.T) {
	for script, want := range map[string]string{
		"exec sleep 60":                      "did not finish within",
		"echo 'no dump file' >&2; exit 1":    "no dump file",
		"true":                               "may not be GNU Emacs",
		"echo 'c [2 2] []' > image.txt":      "line 1: not an object",
		"echo 'S [1 1 1] [97]' >> image.txt": "cut short",
	} {
		recipe, _ := fakeEmacs(t, script)
		if strings.Contains(script, "sleep") {
			recipe.Limit = 50 * time.Millisecond
		}
		_, err := recipe.Get(t.Context(), func(string) {})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--emacs none") {
			t.Errorf("%s: got %v, want %q and the cure", script, err, want)
		}
	}
}
