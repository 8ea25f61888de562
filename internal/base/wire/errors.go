package wire

import (
	"cmp"
	"errors"
	"syscall"
)

// errnos are the failures that callers tell apart. They are stored by name, as
// their numbers and texts differ between systems.
var errnos = map[string]syscall.Errno{
	"EACCES": syscall.EACCES, "EADDRINUSE": syscall.EADDRINUSE, "EBUSY": syscall.EBUSY,
	"ECONNREFUSED": syscall.ECONNREFUSED, "EEXIST": syscall.EEXIST, "EFBIG": syscall.EFBIG,
	"EINVAL": syscall.EINVAL, "EISDIR": syscall.EISDIR, "ELOOP": syscall.ELOOP, "ENOENT": syscall.ENOENT,
	"ENOEXEC": syscall.ENOEXEC, "ENOTDIR": syscall.ENOTDIR, "ENOTEMPTY": syscall.ENOTEMPTY,
	"EPERM": syscall.EPERM, "EPIPE": syscall.EPIPE, "EXDEV": syscall.EXDEV,
}

func describe(err error) (text, errno string) {
	if err == nil {
		return "", ""
	}
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		for name, known := range errnos {
			if known == number {
				errno = name
			}
		}
	}
	return cmp.Or(err.Error(), "failed"), errno
}

// failure is an error that was decoded.
type failure struct {
	text  string
	errno error
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.errno }

func rebuild(text, errno string) error {
	if number, ok := errnos[errno]; ok {
		return failure{text, number}
	}
	return failure{text: text}
}
