package cli

import (
	"os"
	"runtime/pprof"
)

// Profiled returns run, made to write a Go profile of itself if $ELCDBG_CPUPROFILE
// names a file.
func Profiled(run func() error) func() error {
	name := os.Getenv("ELCDBG_CPUPROFILE")
	if name == "" {
		return run
	}
	return func() error {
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
}
