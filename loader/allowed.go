package loader

import (
	"fmt"
	"net"
	"net/netip"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"elcdbg/vm"
)

// findAllowed checks the programs and hosts of the options, and completes their names.
func (s *Setup) findAllowed() (allowed vm.Allowed, err error) {
	for _, name := range s.options.AllowRun {
		switch {
		case name == vm.AllPrograms:
		case name != "" && filepath.Base(name) != name: // It may have yet to be built.
			name = filepath.FromSlash(s.absolute(name))
		default:
			found, err := exec.LookPath(name)
			if err != nil {
				return allowed, fmt.Errorf("--allow-run: there is no program %q on the PATH; give its file's name, or %q", name, vm.AllPrograms)
			}
			name = found
		}
		allowed.Programs = append(allowed.Programs, name)
	}
	for _, place := range s.options.AllowNet {
		if strings.Contains(place, "/") && !strings.Contains(place, "://") {
			place = s.absolute(place)
		} else if !isHost(place) {
			return allowed, fmt.Errorf("--allow-net: %q is not HOST, HOST:PORT or the path of a socket", place)
		}
		allowed.Hosts = append(allowed.Hosts, place)
	}
	return allowed, nil
}

func isHost(place string) bool {
	if host, port, err := net.SplitHostPort(place); err == nil {
		number, err := strconv.ParseUint(port, 10, 16)
		if place = host; err != nil || port != strconv.FormatUint(number, 10) {
			return false
		}
	}
	_, err := netip.ParseAddr(strings.Trim(place, "[]"))
	return err == nil || place != "" && !strings.ContainsAny(place, ":/*, \t\r\n")
}
