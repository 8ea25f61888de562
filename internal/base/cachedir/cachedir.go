// Package cachedir says where the files go that can be made again.
package cachedir

import (
	"os"
	"path/filepath"
)

// Variable is the environment variable that names the cache folder.
const Variable = "ELCDBG_CACHE"

// Path returns the name of the cache folder, which may not exist yet.
func Path() (string, error) {
	if dir := os.Getenv(Variable); dir != "" {
		return dir, nil
	}
	base, err := os.UserCacheDir()
	return filepath.Join(base, "elcdbg"), err
}
