package loader

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"elcdbg/internal/base/pathname"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// omittedVariables are never stored in an image, and start as nil.
var omittedVariables = append([]string{
	// These belong to one process, and some hold secrets. See process.install.
	"process-environment", "initial-environment", "exec-path", "command-line-args",
	"default-directory", "command-line-default-directory", "abbreviated-home-dir",
	"before-init-time", "after-init-time",
}, nativeSwitches...)

// nativeSwitches are off, or advice on a primitive would start native compilation.
var nativeSwitches = []string{
	"native-comp-deferred-compilation", "native-comp-jit-compilation",
	"comp-enable-subr-trampolines", "native-comp-enable-subr-trampolines",
}

// process is what Emacs learns of its surroundings when it starts.
type process struct {
	dir, host string
	temporary string // the system's folder for such files
	env       []string
	started   time.Time
}

func currentProcess(options Options) (p process, err error) {
	p.started, p.temporary = time.Now(), os.TempDir()
	p.host, _ = os.Hostname()
	// Lisp takes the first entry of a name.
	p.env = slices.Concat(options.Env, os.Environ())
	if runtime.GOOS == "windows" {
		p.env = asOnWindows(p.env)
	}
	p.dir, err = filepath.Abs(options.Dir)
	return p, err
}

// asOnWindows does to an environment what Emacs does there when it starts.
func asOnWindows(env []string) []string {
	for i, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			env[i] = "PATH=" + value
		}
	}
	if os.Getenv("HOME") == "" {
		env = append(env, "HOME="+cmp.Or(os.Getenv("APPDATA"), "C:/"))
	}
	return env
}

// surroundings is what a Setup found out by looking around it, as the log keeps it.
type surroundings struct {
	Dir, Host, Temporary         string
	Started                      time.Time
	File, FileFolder, RealFolder string
	Given, Packages              []string
	Visited                      string
	Line                         int
	Autoloads                    []string
}

// loggedBy returns s with the surroundings in which the run of m's log began.
func (s *Setup) loggedBy(m *vm.Machine) *Setup {
	p, f := s.process, s.folders
	was, _ := vm.Constant(m, "surroundings", "", func() (surroundings, error) { // A failure aborts the run.
		return surroundings{p.dir, p.host, p.temporary, p.started, s.file, f.file, f.resolved, f.given, f.packages, s.visit.file, s.visit.line, f.autoloads}, nil
	})
	logged := *s
	logged.process = process{dir: was.Dir, host: was.Host, temporary: was.Temporary, env: p.env, started: was.Started}
	logged.folders = searchFolders{given: was.Given, file: was.FileFolder, resolved: was.RealFolder, packages: was.Packages, autoloads: was.Autoloads}
	logged.file, logged.visit = was.File, visit{was.Visited, was.Line}
	return &logged
}

func getenv(m *vm.Machine, env []lisp.Value, name string) string {
	for _, entry := range env {
		if value, ok := strings.CutPrefix(entry.Str().String(), name+"="); ok {
			m.UseVariable(entry.Str())
			return value
		}
	}
	return ""
}

// asFolder returns the name of a folder as Lisp keeps it, with a final slash.
func asFolder(name string) lisp.Value {
	return lisp.Str(pathname.Of(name).AsDirectory(filepath.ToSlash(name)))
}

func stringList(items []string) lisp.Value {
	var list lisp.ListBuilder
	for _, item := range items {
		list.Add(lisp.Str(item))
	}
	return list.List()
}

// install sets the variables that describe the process, whose program is named so.
func (p process) install(m *vm.Machine, program string) {
	env := m.Environment(p.env)
	execPath := filepath.SplitList(getenv(m, env, "PATH"))
	if own := m.Value(m.Intern("exec-directory")).Str(); own != nil {
		execPath = append(execPath, strings.TrimSuffix(own.String(), "/"))
	}
	shell := "/bin/sh"
	if platform := pathname.Of(p.dir); platform.Drives && len(execPath) > 0 {
		for i, folder := range execPath {
			execPath[i] = platform.Normal(folder)
		}
		shell = execPath[len(execPath)-1] + "/cmdproxy.exe" // Emacs's own
	}
	seconds := p.started.Unix()
	started := lisp.List(lisp.Int(seconds>>16), lisp.Int(seconds&0xFFFF), lisp.Int(p.started.Nanosecond()/1000), lisp.Int(0))
	for _, variable := range []struct {
		name  string
		value lisp.Value
	}{
		{"process-environment", lisp.List(env...)},
		{"initial-environment", lisp.List(env...)},
		{"exec-path", stringList(execPath)},
		{"command-line-args", lisp.List(lisp.Str(program))},
		{"command-line-default-directory", asFolder(p.dir)},
		{"temporary-file-directory", asFolder(cmp.Or(getenv(m, env, "TMPDIR"), getenv(m, env, "TMP"), getenv(m, env, "TEMP"), p.temporary))},
		{"shell-file-name", lisp.Str(cmp.Or(getenv(m, env, "SHELL"), shell))},
		{"system-name", lisp.Str(p.host)},
		{"before-init-time", started},
		{"after-init-time", started},
	} {
		s := m.Symbol(m.Intern(variable.name))
		m.SetFlags(s, lisp.Special, true)
		m.SetCell(s, lisp.ValueCell, variable.value)
	}
}

// dropVersionControl keeps each visit of a file in a repository, such as those by
// which ERT finds its tests, from complaining that it cannot start git.
func dropVersionControl(m *vm.Machine) {
	if some, _ := vm.Constant(m, "programs allowed", "", func() (bool, error) { return len(m.Allowed().Programs) > 0, nil }); some {
		return
	}
	hook := m.Symbol(m.Intern("find-file-hook"))
	var kept lisp.ListBuilder
	for f := range m.Cell(hook, lisp.ValueCell).Items {
		if f.Name() != "vc-refresh-state" {
			kept.Add(f)
		}
	}
	m.SetCell(hook, lisp.ValueCell, kept.List())
}
