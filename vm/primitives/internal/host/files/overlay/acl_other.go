//go:build !linux

package overlay

// hasACL cannot rule one out on this system.
func hasACL(string) (bool, error) { return true, nil }
