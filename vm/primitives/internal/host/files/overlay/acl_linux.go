package overlay

import (
	"errors"

	"golang.org/x/sys/unix"
)

func hasACL(path string) (bool, error) {
	_, err := unix.Getxattr(path, "system.posix_acl_access", nil)
	if errors.Is(err, unix.ENODATA) {
		return false, nil
	}
	return err == nil, err
}
