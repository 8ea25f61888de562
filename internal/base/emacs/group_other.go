//go:build !unix

package emacs

import "os/exec"

func inOwnGroup(*exec.Cmd) {}
