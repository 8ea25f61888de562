package command

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"elcdbg/internal/debug/session"
)

func save(s *session.Session, path string) (Result, error) {
	if len(path) > 1 && strings.ContainsAny(path[:1], `"'`) && path[0] == path[len(path)-1] {
		path = path[1 : len(path)-1]
	}
	if path == "" {
		return Result{}, errors.New("give the name of a file, such as bug.elcrun")
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return Result{}, err
		}
		path = filepath.Join(home, rest)
	}
	private, err := s.Save(path)
	if err != nil {
		return Result{}, err
	}
	return lines("saved " + path + when(private, "; it holds private parts of your Emacs, which `elcdbg info` lists")), nil
}
