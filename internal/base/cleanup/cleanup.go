// Package cleanup holds what must be done before the process ends, however it ends.
package cleanup

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

var (
	mutex   sync.Mutex
	pending = map[*func()]bool{}
	catch   = func() {}
)

// Add has Run call f, until remove is called.
func Add(f func()) (remove func()) {
	mutex.Lock()
	defer mutex.Unlock()
	pending[&f] = true
	catch()
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		delete(pending, &f)
	}
}

// Run calls all that is pending. None of that may call Add or remove.
func Run() {
	mutex.Lock()
	defer mutex.Unlock()
	for f := range pending {
		(*f)()
	}
	clear(pending)
}

// OnSignals has SIGTERM and SIGHUP call Run, once anything has been added, before
// they have their usual effect.
func OnSignals() {
	catch = sync.OnceFunc(func() {
		signals := make(chan os.Signal, 1)
		for _, s := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
			if !signal.Ignored(s) {
				signal.Notify(signals, s)
			}
		}
		go func() {
			s := <-signals
			Run()
			signal.Stop(signals)
			if self, err := os.FindProcess(os.Getpid()); err != nil || self.Signal(s) != nil {
				os.Exit(1)
			}
		}()
	})
}
