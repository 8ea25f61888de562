// Package pathname takes file names apart and joins them, as Emacs does on a platform.
// It looks at no file, so each platform's rules can be tested on any other.
package pathname

import (
	"cmp"
	"strings"
)

// Platform is the rules for names.
type Platform struct {
	// Drives says that a name may start with a drive such as "c:", and that a
	// backslash is a separator. Emacs gives both in one way: lower case, and a slash.
	Drives bool
}

// The platforms. macOS is Unix.
var (
	Unix    = Platform{}
	Windows = Platform{Drives: true}
)

// Of returns the platform that an absolute name is from.
func Of(name string) Platform {
	return Platform{Drives: Windows.Drive(name) != "" || strings.HasPrefix(name, `\\`)}
}

// Drive returns the drive that a name starts with, or "".
func (p Platform) Drive(name string) string {
	if p.Drives && len(name) >= 2 && name[1] == ':' && name[0]|0x20-'a' < 26 {
		return strings.ToLower(name[:2])
	}
	return ""
}

// Normal returns a name as Emacs writes it.
func (p Platform) Normal(name string) string {
	if !p.Drives {
		return name
	}
	drive := p.Drive(name)
	return drive + strings.ReplaceAll(name[len(drive):], `\`, "/")
}

// Directory returns the part of a name up to its last separator, which may be "".
func (p Platform) Directory(name string) string {
	name = p.Normal(name)
	return name[:max(strings.LastIndexByte(name, '/')+1, len(p.Drive(name)))]
}

// Nondirectory returns the rest.
func (p Platform) Nondirectory(name string) string { return name[len(p.Directory(name)):] }

// IsDirectory reports whether a name ends in a separator.
func (p Platform) IsDirectory(name string) bool { return strings.HasSuffix(p.Normal(name), "/") }

// AsDirectory returns a name that does.
func (p Platform) AsDirectory(name string) string {
	return strings.TrimSuffix(cmp.Or(p.Normal(name), "."), "/") + "/"
}

// AsFile returns a name that does not, unless it is a root.
func (p Platform) AsFile(name string) string {
	name = p.Normal(name)
	drive := p.Drive(name)
	if name == drive || name == "//" {
		return name
	}
	return drive + cmp.Or(strings.TrimRight(name[len(drive):], "/"), "/")
}

// IsRooted reports whether a name starts at a root, if maybe that of no particular drive.
func (p Platform) IsRooted(name string) bool {
	return strings.HasPrefix(p.Normal(name)[len(p.Drive(name)):], "/")
}

// Join returns the absolute name of a file, free of dots and doubled slashes. The folder
// must be absolute.
func (p Platform) Join(folder, name string) string {
	folder, name = p.Normal(folder), p.Normal(name)
	drive := cmp.Or(p.Drive(name), p.Drive(folder))
	switch rest := name[len(p.Drive(name)):]; {
	case p.Drives && strings.HasPrefix(name, "//"): // a server's, so on no drive
		return canonical(name)
	case strings.HasPrefix(rest, "/"):
		name = rest
	case drive != p.Drive(folder):
		name = "/" + rest
	case rest == "":
		name = p.AsFile(folder)[len(drive):]
	default:
		name = p.AsDirectory(folder)[len(drive):] + rest
	}
	if drive != "" {
		name = "/" + strings.TrimLeft(name, "/")
	}
	return drive + canonical(name)
}

// canonical keeps two slashes or ".." at the very start, for they mean something on
// some systems.
func canonical(name string) string {
	var parts []string
	if strings.HasPrefix(name, "//") && !strings.HasPrefix(name, "///") {
		parts = []string{""}
	}
	for part := range strings.SplitSeq(name, "/") {
		if part == ".." && len(parts) > 0 {
			parts = parts[:len(parts)-1]
		} else if part != "" && part != "." {
			parts = append(parts, part)
		}
	}
	if strings.HasSuffix(name, "/") && len(parts) > 0 {
		parts = append(parts, "")
	}
	return "/" + strings.Join(parts, "/")
}

// Kind returns the last suffix of a name other than ".gz", in lower case: ".el" for
// "GREET.EL" and for "greet.el.gz".
func Kind(name string) string {
	name = strings.TrimSuffix(strings.ToLower(name), ".gz")
	if dot := strings.LastIndexAny(name, `./\`); dot >= 0 && name[dot] == '.' {
		return name[dot:]
	}
	return ""
}
