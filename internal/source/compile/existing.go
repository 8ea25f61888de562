package compile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"elcdbg/internal/base/atomicfile"
	"elcdbg/internal/base/cachedir"
	"elcdbg/internal/base/emacs"
	"elcdbg/internal/source/srcmap"
	"elcdbg/loader"
)

// MapOf returns the source map for a compiled file, from a build of the source
// beside it. The build is cached, which is safe since a map applies only to
// identical code. Before a build, notify gets a line for the user.
func MapOf(ctx context.Context, compiled string, options Options, notify func(string)) (*srcmap.Map, error) {
	source := SourceOf(compiled)
	if source == "" {
		return nil, fmt.Errorf("there is no .el or .el.gz file beside %s", compiled)
	}
	options.Map = true
	path, stamp := options.cacheEntry(source, compiled)
	if m := cachedMap(path, stamp, source); m != nil {
		return m, nil
	}
	notify("compiling " + source + " for its source map")
	result, err := build(ctx, source, options)
	if err != nil {
		return nil, err
	}
	if path != "" {
		var data bytes.Buffer
		_ = gob.NewEncoder(&data).Encode(entry{stamp, result.File.Data, result.report})
		sum := sha256.Sum256(data.Bytes())
		_ = atomicfile.Write(path, append(sum[:], data.Bytes()...)) // The next time will only be as slow.
	}
	return result.Map, nil
}

// An entry is a build in the cache, where a checksum comes before it.
type entry struct{ Stamp, Compiled, Report []byte }

// cacheEntry returns the one file that may hold a build of source by this Emacs,
// and a hash of all that the build depends on. The path is "" if there is none.
func (o Options) cacheEntry(source, compiled string) (path string, stamp []byte) {
	dir, err := cachedir.Path()
	compiler, _ := emacs.Find(o.Emacs)
	if err != nil || compiler == nil {
		return "", nil
	}
	hash := sha256.New()
	absolute, _ := filepath.Abs(source)
	fmt.Fprintln(hash, absolute, compiler.Path)
	path = filepath.Join(dir, "maps", fmt.Sprintf("%.12x", hash.Sum(nil)))
	text, err := os.ReadFile(source)
	if err != nil {
		return "", nil
	}
	fmt.Fprintln(hash, o, buildSource, srcmap.Advice(), string(text))
	for _, name := range []string{compiled, compiler.Path} {
		if info, err := os.Stat(name); err == nil {
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
		}
	}
	return path, hash.Sum(nil)
}

func cachedMap(path string, stamp []byte, source string) *srcmap.Map {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != [sha256.Size]byte(data) {
		return nil
	}
	var e entry
	if gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&e) != nil || !bytes.Equal(e.Stamp, stamp) {
		return nil
	}
	file, err := loader.ParseFile(source, e.Compiled)
	if err != nil {
		return nil
	}
	m, _ := srcmap.Read(e.Report, file)
	return m
}
