//go:build unix

// Bench runs elcdbg and Emacs in turn on the same work, checks that their answers
// agree, and prints the ratios of docs/performance.md.
package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

type bench struct {
	emacs, elcdbg string
	dash          string // dash.el
	elpa          string // that holds Evil, Company and Magit
	native        bool
	dir           string // for what the benchmark makes
	rounds        int
	processor     bool
	only          *regexp.Regexp
}

func main() {
	b := bench{only: regexp.MustCompile("")}
	flag.StringVar(&b.emacs, "emacs", "emacs", "the Emacs to compare with, 29 or later")
	flag.StringVar(&b.elcdbg, "elcdbg", "", "the program to measure (default: a build of this tree)")
	flag.StringVar(&b.dash, "dash", "", "the dash.el to compile (default: that of Debian's elpa-dash)")
	flag.StringVar(&b.elpa, "elpa", "/usr/share/emacs/site-lisp/elpa", "a `folder` of compiled packages, with Evil, Company and Magit")
	flag.BoolVar(&b.native, "native", true, "compare with Emacs's native code too")
	flag.IntVar(&b.rounds, "rounds", 7, "how often each side runs")
	flag.BoolVar(&b.processor, "cpu", false, "compare processor time, which a busy machine disturbs less")
	flag.TextVar(b.only, "only", b.only, "measure the rows whose names match this `regexp`")
	flag.Parse()
	if err := b.run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run() (err error) {
	if b.dir, err = os.MkdirTemp("", "elcdbg-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if b.elcdbg == "" {
		b.elcdbg = filepath.Join(b.dir, "elcdbg")
		if out, err := exec.Command("go", "build", "-o", b.elcdbg, "./cmd/elcdbg").CombinedOutput(); err != nil {
			return fmt.Errorf("building elcdbg, from the project's top folder: %w\n%s", err, out)
		}
	}
	rows, err := b.rows()
	if err != nil {
		return err
	}
	fmt.Printf("%-22s %9s %9s %6s %9s %9s %6s %6s\n", "", "ours", "peer", "ratio", "ours", "peer", "ratio", "native")
	product, kernels := 1.0, 0.0
	for _, row := range rows {
		if !b.only.MatchString(row.name) {
			continue
		}
		costs, err := b.measure(row)
		if err != nil {
			return fmt.Errorf("%s: %w", row.name, err)
		}
		ours, peer, native := costs[0], costs[1], ""
		if len(costs) > 2 {
			native = fmt.Sprintf(" %6.2f", ours.seconds/costs[2].seconds)
		}
		fmt.Printf("%-22s %7.3f s %7.3f s %6.2f %6.0f MB %6.0f MB %6.2f%s\n", row.name,
			ours.seconds, peer.seconds, ours.seconds/peer.seconds, ours.megabytes, peer.megabytes, ours.megabytes/peer.megabytes, native)
		if strings.HasPrefix(row.name, "kernel ") {
			product, kernels = product*ours.seconds/peer.seconds, kernels+1
		}
	}
	if kernels > 1 {
		fmt.Printf("%-42s %6.2f\n", "kernels, geometric mean", math.Pow(product, 1/kernels))
	}
	return nil
}
