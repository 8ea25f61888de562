package emacs

import "syscall"

// Only Linux can end a child whose parent was killed outright.
func diesWithUs() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
