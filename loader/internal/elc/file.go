// Package elc opens compiled Emacs Lisp files and names the code in them,
// without running any of it.
package elc

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"elcdbg/internal/base/heap"
	"elcdbg/loader/internal/image"
	"elcdbg/vm/lisp"
)

// File is the content of a compiled file.
type File struct {
	Name string
	Data []byte
	// Release is the Emacs that compiled it, such as "30.2", or "" if it does not say.
	Release string
	// Version is that Emacs's major version, or else the version in the header.
	Version int
}

// ReadFile returns the content of a file of any kind, unzipped if need be.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, named(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, named(path, err)
	case info.IsDir():
		return nil, named(path, errors.New("is a folder, not a file"))
	}
	return readAll(path, file, info.Size())
}

// named puts a file's name, and no system call's, before an error.
func named(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

func readAll(name string, source io.Reader, expected int64) ([]byte, error) {
	buffered := bufio.NewReader(source)
	source = buffered
	var err error
	start, _ := buffered.Peek(16) // a read error comes again below
	limit := heap.MostText()
	if image.IsCapture(start) {
		limit *= 8 // Most of a large one is the text of buffers, which does not grow as it is read.
	}
	if expected > int64(limit) {
		return nil, named(name, heap.LargerThan(limit))
	}
	zipped := bytes.HasPrefix(start, []byte("\x1f\x8b"))
	if zipped {
		source, err = gzip.NewReader(buffered)
	}
	data := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	if err == nil {
		_, err = data.ReadFrom(io.LimitReader(source, int64(limit)+1))
	}
	switch {
	case err != nil && zipped:
		return nil, named(name, fmt.Errorf("damaged gzip data: %w", err))
	case err != nil:
		return nil, named(name, err)
	case data.Len() > limit:
		return nil, named(name, heap.LargerThan(limit))
	}
	return data.Bytes(), nil
}

// Open reads the compiled file at path, which may be gzipped. The path "-"
// stands for stdin.
func Open(path string, stdin io.Reader) (*File, error) {
	var data []byte
	var err error
	if path == "-" {
		data, err = readAll(path, stdin, 0)
	} else {
		data, err = ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

const magic = ";ELC"

var versionLine = regexp.MustCompile(`\n;;; (?:in Emacs version ?([0-9.]*)|bytecomp version FSF)`)

// Parse checks the header of data. Its error is a *WrongKind.
func Parse(name string, data []byte) (*File, error) {
	f := &File{Name: name, Data: data}
	line := f.versionLine()
	if !bytes.HasPrefix(data, []byte(magic)) && line == nil || isLucid(data) {
		return nil, &WrongKind{Name: name, Data: data}
	}
	if line != nil {
		f.Release = string(line[1])
	}
	major, _, _ := strings.Cut(f.Release, ".")
	if f.Version, _ = strconv.Atoi(major); f.Version == 0 && len(data) > len(magic) {
		f.Version = int(data[len(magic)])
	}
	return f, nil
}

var lucidLine = regexp.MustCompile(`\n;;; (?:emacs|bytecomp) version .*(?:Lucid|XEmacs)`)

// isLucid tells the files of the Emacs whose instructions differ, by their header.
func isLucid(data []byte) bool { return lucidLine.Match(data[:min(len(data), 1024)]) }

func (f *File) versionLine() [][]byte {
	const headerSize = 512
	return versionLine.FindSubmatch(f.Data[:min(len(f.Data), headerSize)])
}

// Loadable reports whether the header has the one line that Emacs's load insists on.
func (f *File) Loadable() bool { return f.versionLine() != nil }

// HasCRLF reports whether something has turned the file's line ends into CR LF.
func (f *File) HasCRLF() bool {
	end := bytes.IndexByte(f.Data, '\n')
	return end > 0 && f.Data[end-1] == '\r'
}

// Reader returns a reader at the start of the file, for which #$ is its name.
// Call More before each Read, as load does.
func (f *File) Reader(h *lisp.Heap) *lisp.Reader {
	r := lisp.NewReader(h, f.Data)
	r.Source, r.FileName = lisp.FileSource, lisp.Str(f.Name)
	return r
}

// WrongKind is the error that a file is not a compiled Lisp file.
type WrongKind struct {
	Name string
	Data []byte
}

// signatures tells other formats by their first bytes.
var signatures = []struct{ prefix, kind string }{
	{"elcdbg capture ", "a capture, which is for --capture"},
	{"\x7fELF", "native code in ELF format, such as an .eln"},
	{"\xcf\xfa\xed\xfe", "native code in Mach-O format"},
	{"MZ", "native code in Windows PE format"},
	{"\xca\xfe\xba\xbe", "a Java class file"},
	{"\x1bLua", "Lua byte-code"},
	{"\x1bLJ", "LuaJIT byte-code"},
	{"\x00asm", "WebAssembly"},
	{"FOR1", "Erlang byte-code"},
	{"dex\n", "Android byte-code"},
	{"DUMPEDGNUEMACS", "an Emacs dump"},
	{"PK\x03\x04", "a zip archive"},
	{"\xfd7zXZ", "compressed with xz"},
	{"BZh", "compressed with bzip2"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd"},
}

// Error names the file, and says what it is instead.
func (e *WrongKind) Error() string {
	return fmt.Sprintf("%s: not an .elc file: it is %s", e.Name, e.kind())
}

// Foreign reports whether the file is the byte-code of another Emacs, and so no pasted text.
func (e *WrongKind) Foreign() bool { return isLucid(e.Data) || e.isEmacs18() }

var sourceDefinition = regexp.MustCompile(`(?m)^\(def(?:un|macro) `)

// isEmacs18 tells a file whose definitions are lists, with byte-code in their bodies.
func (e *WrongKind) isEmacs18() bool {
	return sourceDefinition.Match(e.Data) && strings.EqualFold(filepath.Ext(e.Name), ".elc") &&
		bytes.Contains(e.Data, []byte(`(byte-code "`))
}

func (e *WrongKind) kind() string {
	head := e.Data[:min(len(e.Data), 512)]
	for _, s := range signatures {
		if bytes.HasPrefix(head, []byte(s.prefix)) {
			return s.kind
		}
	}
	text := bytes.TrimLeft(head, "\ufeff \t\r\n\f")
	switch {
	case len(head) == 0:
		return "empty"
	case len(head) >= 16 && string(head[2:4]) == "\r\n" && string(head[5:8]) == "\x00\x00\x00":
		return "Python byte-code"
	case isLucid(e.Data):
		return "byte-code of Lucid Emacs or XEmacs, whose instructions are not GNU Emacs's"
	case e.isEmacs18():
		return "byte-code with no header, as Emacs 18 wrote it; compile its source again"
	case len(text) > 0 && (text[0] == ';' || text[0] == '('):
		return "Lisp source"
	case bytes.IndexByte(head, 0) < 0 && utf8.Valid(e.Data):
		return "text"
	}
	return "binary data of an unknown kind"
}
