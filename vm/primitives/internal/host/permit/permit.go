// Package permit says which programs a run may start and which hosts it may reach.
// Each answer is taken through the log, so a replay needs no flag.
package permit

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"elcdbg/vm"
	"elcdbg/vm/primitives/internal/host/world"
)

// AnyProgram reports whether some program may be started.
func AnyProgram(m *vm.Machine) bool {
	some, _ := vm.Constant(m, "programs allowed", "", func() (bool, error) { return len(m.Allowed().Programs) > 0, nil })
	return some
}

// Temporary returns the private folder that Lisp shares with programs, if any may run.
func Temporary(m *vm.Machine) (string, error) {
	if !AnyProgram(m) {
		return "", nil
	}
	return vm.Constant(m, "temporary folder", "", func() (string, error) {
		name, err := world.Of(m).Folder()
		return filepath.ToSlash(name) + "/", err
	})
}

// Program reports whether the file of an absolute name may be started. If not, the
// user is told.
func Program(m *vm.Machine, name string) bool {
	var allowed bool
	if AnyProgram(m) {
		allowed, _ = vm.Take(m, "may run", name, func() (bool, error) {
			file, err := filepath.EvalSymlinks(name)
			return slices.ContainsFunc(m.Allowed().Programs, func(given string) bool {
				// Links are followed only now, as a program may have been built meanwhile.
				resolved, missing := filepath.EvalSymlinks(given)
				return given == vm.AllPrograms || err == nil && missing == nil && resolved == file
			}), nil
		})
	}
	if !allowed {
		m.Refuse("to run "+strconv.Quote(path.Base(name)), "--allow-run "+quoted(shortName(m, name)))
	}
	return allowed
}

// shortName returns a program's name without its folder, if that is on the user's PATH.
func shortName(m *vm.Machine, name string) string {
	onPath, _ := vm.Constant(m, "on the path", path.Dir(name), func() (bool, error) {
		return slices.Contains(filepath.SplitList(os.Getenv("PATH")), filepath.Dir(name)), nil
	})
	if onPath {
		return path.Base(name)
	}
	return name
}

// quoted returns a word as a shell would take it.
func quoted(word string) string {
	if strings.ContainsFunc(word, func(c rune) bool { return c <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]^`{|}~", c) }) {
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}

// AnyPort stands for the port of a host whose name is only looked up.
const AnyPort = -1

// Host reports whether a socket may be opened at a host and port, which is 0 for one
// that the system chooses. If not, the user is told.
func Host(m *vm.Machine, host string, port int) bool {
	place := host
	if port > 0 {
		place = net.JoinHostPort(host, strconv.Itoa(port))
	}
	return ask(m, place, func(given string) bool {
		name, number, err := net.SplitHostPort(given)
		if err != nil {
			return sameHost(strings.Trim(given, "[]"), host)
		}
		return sameHost(name, host) && (port == AnyPort || number == strconv.Itoa(port))
	})
}

// sameHost compares names without looking any up, which would itself reach outside.
func sameHost(a, b string) bool {
	canonical := func(name string) string {
		if ip, err := netip.ParseAddr(name); err == nil {
			name = ip.Unmap().String()
		}
		if name == "127.0.0.1" || name == "::1" {
			return "localhost"
		}
		return strings.ToLower(strings.TrimSuffix(name, "."))
	}
	return canonical(a) == canonical(b)
}

// Socket is Host for the file of a local socket. A folder stands for those under it.
func Socket(m *vm.Machine, name string) bool {
	resolve := func(name string) string {
		if whole, err := filepath.EvalSymlinks(name); err == nil {
			return whole
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil {
			return filepath.Join(folder, filepath.Base(name))
		}
		return name
	}
	return ask(m, name, func(given string) bool {
		inside, err := filepath.Rel(resolve(given), resolve(name))
		return err == nil && filepath.IsAbs(given) && filepath.IsLocal(inside)
	})
}

func ask(m *vm.Machine, place string, covers func(given string) bool) bool {
	allowed, _ := vm.Take(m, "may reach", place, func() (bool, error) { return slices.ContainsFunc(m.Allowed().Hosts, covers), nil })
	if !allowed {
		m.Refuse(fmt.Sprintf("to reach %q", place), "--allow-net "+quoted(place))
	}
	return allowed
}

// AnySignal reports whether processes that the run did not start may be signalled.
// If not, the user is told.
func AnySignal(m *vm.Machine) bool {
	allowed, _ := vm.Constant(m, "all programs allowed", "", func() (bool, error) {
		return slices.Contains(m.Allowed().Programs, vm.AllPrograms), nil
	})
	if !allowed {
		m.Refuse("to signal a process that the run did not start", "--allow-run "+vm.AllPrograms)
	}
	return allowed
}
