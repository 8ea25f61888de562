// Package native says which source, .elc and .eln files belong together, by the
// rules by which Emacs names and finds native code.
package native

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"elcdbg/internal/base/emacs"
)

// Host is what the user's Emacs says of its native code.
type Host struct {
	Release string // such as "30.2"
	// ABI is its comp-abi-hash, or "" if it was built without the native compiler.
	ABI string

	lisp     string   // the folder of its own library
	home     string   // user-emacs-directory
	caches   []string // the VERSION-ABI folders, in the order searched; the last is its own
	loadPath []string
}

// hostQuery prints fields that end in NUL. The answer depends on the environment
// and the home folder, so it is not kept in the image.
const hostQuery = `(let ((native (featurep 'native-compile)))
  (dolist (field
           (append
            (list "" emacs-version (if native comp-abi-hash "")
                  (file-truename (file-name-directory (locate-library "simple")))
                  (expand-file-name user-emacs-directory))
            (and native
                 (mapcar (lambda (folder)
                           (expand-file-name comp-native-version-dir (expand-file-name folder invocation-directory)))
                         native-comp-eln-load-path))
            '("") (delete "" (remq nil load-path))))
    (princ field)
    (princ "\0")))`

// askHost returns nil if there is no Emacs.
func askHost(ctx context.Context, choice string) (*Host, error) {
	e, err := emacs.Find(choice)
	if e == nil {
		return nil, err
	}
	out, err := e.Batch(ctx, emacs.Job{Args: []string{"--eval", strings.Join(strings.Fields(hostQuery), " ")}})
	if err != nil {
		return nil, fmt.Errorf("cannot ask about native code: %w", err)
	}
	// Whatever a wrapper script printed is in the first field.
	_, answer, _ := strings.Cut(string(out.Stdout), "\x00")
	fields := strings.Split(strings.TrimSuffix(answer, "\x00"), "\x00")
	if len(fields) < 5 {
		return nil, fmt.Errorf("cannot ask about native code: %s gave no answer, so it may not be GNU Emacs", e.Path)
	}
	h := &Host{Release: fields[0], ABI: fields[1], lisp: filepath.Clean(fields[2]), home: filepath.Clean(fields[3])}
	list := &h.caches
	for _, folder := range fields[4:] {
		if folder == "" {
			list = &h.loadPath
		} else {
			*list = append(*list, folder)
		}
	}
	return h, nil
}

// isFile leaves out pipes and devices, whose reading may never end.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func firstFile(paths ...string) string {
	for _, path := range paths {
		if isFile(path) {
			return path
		}
	}
	return ""
}
