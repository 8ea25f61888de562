package native

import (
	"compress/gzip"
	"crypto/md5" //nolint:gosec // Emacs names its files by it
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"elcdbg/internal/source/compile"
)

// elnName is the name BASE-PATH-CONTENT.eln that Emacs gives the native code of
// BASE.el, with hashes of where the source is and of what it holds. A file that
// was named by hand has only a base.
type elnName struct{ base, path, content string }

var hashedName = regexp.MustCompile(`(?s)^(.+)-([0-9a-f]{8})-([0-9a-f]{8})\.eln$`)

func parseName(file string) elnName {
	name := filepath.Base(file)
	if parts := hashedName.FindStringSubmatch(name); parts != nil {
		return elnName{parts[1], parts[2], parts[3]}
	}
	return elnName{base: strings.TrimSuffix(name, ".eln")}
}

// trueName returns the name that Emacs hashes for the source STEM.el, which need not exist.
func trueName(stem string) string {
	stem, _ = filepath.Abs(stem)
	if source, err := filepath.EvalSymlinks(sourceOf(stem)); err == nil && source != "." {
		return strings.TrimSuffix(source, ".gz")
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(stem)); err == nil {
		stem = filepath.Join(folder, filepath.Base(stem))
	}
	return stem + ".el"
}

// sourceOf returns STEM.el or STEM.el.gz, whichever exists, else "".
func sourceOf(stem string) string { return compile.SourceOf(stem + ".elc") }

// isAt reports whether n is for the source of that true name. The library of
// the Emacs that made it, in the folder lisp, is named from there.
func (n elnName) isAt(source, lisp string) bool {
	source = filepath.ToSlash(source)
	if rest, ok := strings.CutPrefix(source, filepath.ToSlash(lisp)+"/"); ok && lisp != "" {
		source = "//" + rest
	}
	// Emacs 28 hashes only as many bytes as the name has characters.
	return n.path == shortHash(source) || n.path == shortHash(source[:utf8.RuneCountInString(source)])
}

func shortHash(text string) string { return fmt.Sprintf("%.4x", md5.Sum([]byte(text))) } //nolint:gosec

// maxSource bounds what is hashed of a source, which may be a gzip bomb.
const maxSource = 256 << 20

// contentHash returns "" for a source that cannot be read.
func contentHash(source string) string {
	file, err := os.Open(source)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	var text io.Reader = file
	if strings.HasSuffix(source, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return ""
		}
	}
	hash := md5.New() //nolint:gosec
	if _, err := io.Copy(hash, io.LimitReader(text, maxSource)); err != nil {
		return ""
	}
	return fmt.Sprintf("%.4x", hash.Sum(nil))
}
