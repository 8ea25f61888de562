//go:build !unix

package consult

import "syscall"

func apart() *syscall.SysProcAttr { return nil }
