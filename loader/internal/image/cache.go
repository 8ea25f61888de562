package image

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"elcdbg/internal/base/atomicfile"
	"elcdbg/internal/base/cachedir"
)

// keepFor is the age at which an image goes when another is made.
const keepFor = 30 * 24 * time.Hour

// imageName matches the names of images and of half-written ones.
var imageName = regexp.MustCompile(`^\.?[0-9a-f]{24}\.image`)

// startVariables are the environment variables, beyond those that are read at
// each start, that change what a fresh Emacs holds. The locale alone decides
// dozens of values, so each locale has an image of its own.
var startVariables = []string{
	"LC_ALL", "LC_CTYPE", "LANG", "EMACSLOADPATH", "EMACSDATA", "EMACSDOC", "EMACSPATH",
}

// Get returns the image from the cache. If it is not there, or is stale or
// damaged, Get makes it and gives notify a line for the user.
func (r Recipe) Get(ctx context.Context, notify func(string)) (*Image, error) {
	path, err := r.cachePath()
	if err == nil {
		if img := r.cached(ctx, path); img != nil {
			return img, nil
		}
	}

	notify(fmt.Sprintf("reading the library of %s (a few seconds, once)", r.Emacs.Path))
	img, buildErr := r.build(ctx)
	if buildErr != nil {
		return nil, fmt.Errorf("cannot read the library of Emacs: %w; choose another with --emacs PATH, or do without with --emacs none", buildErr)
	}
	if err == nil {
		prune(filepath.Dir(path))
		err = atomicfile.Write(path, img.marshal())
	}
	if err != nil {
		notify(fmt.Sprintf("cannot cache it (%v), so every start will be slow; set $%s to a folder with room", err, cachedir.Variable))
	}
	return img, nil
}

func (r Recipe) cached(ctx context.Context, path string) *Image {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	if img := unmarshal(data); img != nil && img.stamp == r.stamp(ctx, img) {
		return img
	}
	return nil
}

func (r Recipe) cachePath() (string, error) {
	dir, err := cachedir.Path()
	if err != nil {
		return "", err
	}
	key := sha256.New()
	fmt.Fprintln(key, magic, r.Emacs.Path, snapshotForm, writerSource, r.request())
	for _, name := range startVariables {
		fmt.Fprintf(key, "%q", r.getenv(name))
	}
	return filepath.Join(dir, fmt.Sprintf("%.12x.image", key.Sum(nil))), nil
}

func (r Recipe) getenv(name string) string {
	value := os.Getenv(name)
	for _, entry := range r.Env {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}

// stamp describes the files that change when Emacs is upgraded. The program
// that the user named is not enough, as it may be a wrapper script.
func (r Recipe) stamp(ctx context.Context, img *Image) string {
	paths := []string{r.Emacs.Path}
	for _, name := range img.record(img.roots[rootWitnesses]).refs {
		paths = append(paths, string(img.record(name).text))
	}
	var stamp strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			// Some package managers give all files one time, but a new place.
			place, _ := filepath.EvalSymlinks(path)
			fmt.Fprintln(&stamp, place, info.Size(), info.ModTime().UnixNano())
		}
	}
	if len(paths) > 1 { // The first witness is the program that really ran.
		stamp.WriteString(r.wrapping(ctx, paths[1]))
	}
	return stamp.String()
}

// prune removes old images, which would otherwise pile up with each release.
// One that is still in use is made again.
func prune(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && imageName.MatchString(entry.Name()) && time.Since(info.ModTime()) > keepFor {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
