package dap

import (
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf16"

	protocol "github.com/google/go-dap"
)

// client is how the other side counts and names things.
type client struct {
	LinesStartAt1, ColumnsStartAt1                    bool
	PathFormat                                        string
	SupportsVariablePaging, SupportsProgressReporting bool
}

var usualClient = client{LinesStartAt1: true, ColumnsStartAt1: true}

func first(startsAt1 bool) int {
	if startsAt1 {
		return 1
	}
	return 0
}

// theirLine converts a line that is counted from 1, and ourLine is its inverse.
func (c client) theirLine(line int) int { return line - 1 + first(c.LinesStartAt1) }
func (c client) ourLine(line int) int   { return line + 1 - first(c.LinesStartAt1) }

// theirColumn converts the number of characters that come before a place in a line.
func (c client) theirColumn(line string, chars int) int {
	runes := []rune(line)
	return len(utf16.Encode(runes[:min(max(chars, 0), len(runes))])) + first(c.ColumnsStartAt1)
}

// before returns the part of a line that comes before one of their columns.
func (c client) before(line string, column int) string {
	units := utf16.Encode([]rune(line))
	return string(utf16.Decode(units[:min(max(column-first(c.ColumnsStartAt1), 0), len(units))]))
}

func (c client) sourceAt(path string) *protocol.Source {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	source := &protocol.Source{Name: filepath.Base(path), Path: path}
	if c.PathFormat == "uri" {
		source.Path = (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	}
	return source
}

func (c client) pathOf(source protocol.Source) string {
	uri, err := url.Parse(source.Path)
	if c.PathFormat != "uri" || err != nil {
		return source.Path
	}
	if onDrive := strings.TrimPrefix(uri.Path, "/"); filepath.VolumeName(onDrive) != "" {
		return onDrive
	}
	return uri.Path
}
