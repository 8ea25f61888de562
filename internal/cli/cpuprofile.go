package cli

import (
	"os"
	"runtime/pprof"
)

// Profiled calls run. If $ELCDBG_CPUPROFILE names a file, a Go profile of the call
// goes there.
func Profiled(run func() error) error {
	name := os.Getenv("ELCDBG_CPUPROFILE")
	if name == "" {
		return run()
	}
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	return run()
}
