// Release builds an archive for each platform, with the static binary, the manual
// and shell completions, and a file of their checksums.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const program = "./cmd/elcdbg"

// generated gives the arguments with which elcdbg prints each of these files.
var generated = map[string][]string{
	"elcdbg.1":    {"man"},
	"elcdbg.bash": {"completion", "bash"},
	"elcdbg.zsh":  {"completion", "zsh"},
	"elcdbg.fish": {"completion", "fish"},
}

func main() {
	out := flag.String("o", "dist", "the `folder` for the archives")
	platforms := flag.String("platforms", "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64", "what to build for")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage, from the project's top folder: go run ./internal/dev/release [flags] VERSION")
		os.Exit(2)
	}
	if err := release(flag.Arg(0), strings.Split(*platforms, ","), *out); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version string, platforms []string, out string) error {
	stage, err := os.MkdirTemp("", "elcdbg-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	folder := filepath.Join(stage, "elcdbg-"+version)
	if err := errors.Join(stageManual(folder, version), os.MkdirAll(out, 0o755)); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		system, processor, _ := strings.Cut(platform, "/")
		binary, suffix, pack := filepath.Join(folder, "elcdbg"), ".tar.gz", tarred
		if system == "windows" {
			binary, suffix, pack = binary+".exe", ".zip", zipped
		}
		if _, err := goTool([]string{"GOOS=" + system, "GOARCH=" + processor}, "build", version, "-o", binary, program); err != nil {
			return err
		}
		data, err := pack(os.DirFS(stage))
		name := fmt.Sprintf("elcdbg-%s-%s-%s%s", version, system, processor, suffix)
		if err = errors.Join(err, os.Remove(binary), os.WriteFile(filepath.Join(out, name), data, 0o644)); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o644)
}

func stageManual(folder, version string) error {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return err
	}
	err = errors.Join(os.CopyFS(filepath.Join(folder, "docs"), os.DirFS("docs")), os.WriteFile(filepath.Join(folder, "README.md"), readme, 0o644))
	for name, args := range generated {
		text, failure := goTool(nil, "run", version, append([]string{program}, args...)...)
		err = errors.Join(err, failure, os.WriteFile(filepath.Join(folder, name), text, 0o644))
	}
	return err
}

func goTool(env []string, verb, version string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", append([]string{verb, "-trimpath", "-ldflags=-s -w -X main.version=" + version}, args...)...)
	cmd.Env, cmd.Stderr = append(append(os.Environ(), "CGO_ENABLED=0"), env...), os.Stderr
	return cmd.Output()
}

func tarred(files fs.FS) ([]byte, error) {
	var data bytes.Buffer
	compressed := gzip.NewWriter(&data)
	archive := tar.NewWriter(compressed)
	err := errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
	return data.Bytes(), err
}

func zipped(files fs.FS) ([]byte, error) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	err := errors.Join(archive.AddFS(files), archive.Close())
	return data.Bytes(), err
}
