package image

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"elcdbg/internal/base/emacs"
)

var (
	//go:embed snapshot.el
	snapshotForm string
	//go:embed writer.el
	writerSource string
)

// Recipe says which image is wanted.
type Recipe struct {
	Emacs *emacs.Emacs
	// Facts are Lisp expressions, by name, whose values the image is to hold.
	Facts map[string]string
	// Omit names the variables whose values must not be stored. They hold nil.
	Omit []string
	// Env lists NAME=VALUE entries that Emacs gets beyond our own environment.
	Env []string
	// Limit is how long Emacs may take; see emacs.Job.
	Limit time.Duration
}

// request returns the text that image-read-request reads.
func (r Recipe) request() string {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	var text strings.Builder
	fmt.Fprintf(&text, "((%s)\n", strings.Join(r.Omit, " "))
	for _, name := range slices.Sorted(maps.Keys(r.Facts)) {
		fmt.Fprintf(&text, "(\"%s\" . \"%s\")\n", quote(name), quote(r.Facts[name]))
	}
	return text.String() + ")"
}

func noRoom(err error) error { return fmt.Errorf("%w; set $TMPDIR to a folder with room", err) }

// build runs Emacs to make the image.
func (r Recipe) build(ctx context.Context) (*Image, error) {
	dir, err := os.MkdirTemp("", "elcdbg-image-")
	if err != nil {
		return nil, noRoom(err)
	}
	defer os.RemoveAll(dir)
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "writer.el"), []byte(writerSource), 0o600),
		os.WriteFile(filepath.Join(dir, "request.eld"), []byte(r.request()), 0o600),
	); err != nil {
		return nil, noRoom(err)
	}

	job := emacs.Job{Args: []string{"--eval", snapshotForm}, Dir: dir, Env: r.Env, Limit: r.Limit}
	if _, err := r.Emacs.Batch(ctx, job); err != nil {
		return nil, err
	}
	lines, err := os.ReadFile(filepath.Join(dir, "image.txt"))
	if err != nil {
		return nil, fmt.Errorf("%s wrote nothing, so it may not be GNU Emacs", r.Emacs.Path)
	}
	img, err := pack(lines)
	if err != nil {
		return nil, fmt.Errorf("what %s wrote cannot be read: %w", r.Emacs.Path, err)
	}
	img.stamp = r.stamp(ctx, img)
	return img, nil
}
