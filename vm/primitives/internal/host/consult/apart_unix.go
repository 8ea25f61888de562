//go:build unix

package consult

import "syscall"

// apart keeps the terminal's Ctrl-C from the server. It ends when its input does.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
