package image

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"elcdbg/internal/base/emacs"
)

// mention matches what a script writes to, a variable, or a word that may name a file.
var mention = regexp.MustCompile(`>+\s*\S+|\$\{?(\w+)|([\w/.+@-]*(?:/|emacs)[\w/.+@-]*)`)

// wrapping describes what decides which Emacs the program starts, if that is a script.
// One that names the real program is judged by the variables and files that it mentions.
// Any other, such as a version manager's, has to be asked, which takes a moment.
func (r Recipe) wrapping(ctx context.Context, real string) string {
	const longest = 1 << 16
	file, err := os.Open(r.Emacs.Path)
	if err != nil {
		return ""
	}
	defer file.Close()
	script, _ := io.ReadAll(io.LimitReader(file, longest)) // What is unreadable is no script.
	if !strings.HasPrefix(string(script), "#!") || real == "" {
		return ""
	}
	real, _ = filepath.EvalSymlinks(real)
	var stamp strings.Builder
	named := false
	for _, parts := range mention.FindAllStringSubmatch(string(script), -1) {
		name := parts[2]
		if parts[1] != "" {
			name = r.getenv(parts[1])
		}
		fmt.Fprintln(&stamp, name)
		if found, err := exec.LookPath(name); err == nil {
			name = found
		}
		place, _ := filepath.EvalSymlinks(name)
		if info, err := os.Stat(place); err == nil && info.Mode().IsRegular() && filepath.IsAbs(place) {
			fmt.Fprintln(&stamp, place, info.Size(), info.ModTime().UnixNano())
			named = named || place == real
		}
	}
	if named {
		return stamp.String()
	}
	const question = `(prin1 (list emacs-version (file-truename invocation-directory) invocation-name load-path))`
	out, _ := r.Emacs.Batch(ctx, emacs.Job{Args: []string{"--eval", question}, Dir: os.TempDir(), Env: r.Env, Limit: r.Limit}) // Building says what is wrong.
	return string(out.Stdout)
}
