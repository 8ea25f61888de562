package pathname

import (
	"fmt"
	"testing"
)

// The rows for Unix are Emacs's answers. Those for Windows follow its manual.
func TestParts(t *testing.T) {
	for _, c := range []struct {
		on                                            Platform
		name, directory, nondirectory, folder, asFile string
		rooted                                        bool
	}{
		{Unix, "", "", "", "./", "", false},
		{Unix, "/", "/", "", "/", "/", true},
		{Unix, "//", "//", "", "//", "//", true},
		{Unix, "/a/b//", "/a/b//", "", "/a/b//", "/a/b", true},
		{Unix, "C:/", "C:/", "", "C:/", "C:", false},
		{Unix, `C:\a\b`, "", `C:\a\b`, `C:\a\b/`, `C:\a\b`, false},
		{Windows, "", "", "", "./", "", false},
		{Windows, "c:/", "c:/", "", "c:/", "c:/", true},
		{Windows, `C:\`, "c:/", "", "c:/", "c:/", true},
		{Windows, `C:\My Files\É.EL`, "c:/My Files/", "É.EL", "c:/My Files/É.EL/", "c:/My Files/É.EL", true},
		{Windows, `c:\a\`, "c:/a/", "", "c:/a/", "c:/a", true},
		{Windows, "D:a", "d:", "a", "d:a/", "d:a", false},
		{Windows, `a\b`, "a/", "b", "a/b/", "a/b", false},
		{Windows, `\a`, "/", "a", "/a/", "/a", true},
		{Windows, `\\host\share\a`, "//host/share/", "a", "//host/share/a/", "//host/share/a", true},
		{Windows, "1:/a", "1:/", "a", "1:/a/", "1:/a", false},
	} {
		const format = "%q %q %q %q %v"
		p := c.on
		got := fmt.Sprintf(format, p.Directory(c.name), p.Nondirectory(c.name), p.AsDirectory(c.name), p.AsFile(c.name), p.IsRooted(c.name))
		if want := fmt.Sprintf(format, c.directory, c.nondirectory, c.folder, c.asFile, c.rooted); got != want {
			t.Errorf("%q on %+v: got %s, want %s", c.name, p, got, want)
		}
	}
}

func TestJoin(t *testing.T) {
	for platform, rows := range map[Platform][][3]string{
		Unix: {
			{"/a/", "", "/a"}, {"/a", "b/./c/../", "/a/b/"}, {"/a", "//b", "//b"}, {"/", "..", "/.."}, {"/a", `C:\b`, `/a/C:\b`},
		},
		Windows: {
			{"C:/", "", "c:/"}, {`C:\a\`, "", "c:/a"}, {`C:\a`, `b\..\C`, "c:/a/C"}, {"c:/a", "..", "c:/"}, {"c:/a", `D:\b\`, "d:/b/"},
			{"d:/a", `\b`, "d:/b"}, {"c:/a", "C:b", "c:/a/b"}, {"c:/a", "d:b", "d:/b"}, {"c:/a", "d:", "d:/"}, {"c:/a", "c://b", "c:/b"},
			{"c:/a", `\\host\share\b\..`, "//host/share"}, {"//host/share/", "b", "//host/share/b"}, {"//host/share/", "c:/b", "c:/b"},
		},
	} {
		for _, row := range rows {
			if got := platform.Join(row[0], row[1]); got != row[2] {
				t.Errorf("%q in %q on %+v: got %q, want %q", row[1], row[0], platform, got, row[2])
			}
		}
	}
}

func TestKind(t *testing.T) {
	for name, want := range map[string]string{"GREET.EL": ".el", "a.b/c.elc.GZ": ".elc", `a.b\c`: "", "a.gz": ""} {
		if got := Kind(name); got != want {
			t.Errorf("Kind(%q) = %q, want %q", name, got, want)
		}
	}
}
