//go:build !linux

package emacs

import "syscall"

func diesWithUs() *syscall.SysProcAttr { return new(syscall.SysProcAttr) }
