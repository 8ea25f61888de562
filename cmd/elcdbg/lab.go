package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/analysis/lab/rig"
)

// labFlags is what the subcommands that drive the compiler share.
type labFlags struct {
	*cli.Flags
	limit time.Duration
	json  bool
}

func addLabFlags(cmd *cobra.Command, flags *cli.Flags, limit time.Duration, jsonUsage string) *labFlags {
	l := &labFlags{Flags: flags}
	flags.AddLibraries(cmd.Flags())
	cmd.Flags().DurationVar(&l.limit, "timeout", limit, "give each build and each run this much `TIME`")
	cmd.Flags().BoolVar(&l.json, "json", false, jsonUsage)
	return l
}

func (l *labFlags) options(file string) (rig.Options, error) {
	if l.limit <= 0 {
		return rig.Options{}, errors.New("--timeout must be more than zero")
	}
	return rig.Options{Build: l.Compile(), File: file, Limit: l.limit}, nil
}

// withRig calls work with a rig that Ctrl-C puts out of action. Adjust may be nil.
func (l *labFlags) withRig(cmd *cobra.Command, file string, adjust func(*rig.Options), work func(*rig.Rig) error) error {
	options, err := l.options(file)
	if err != nil {
		return err
	} else if adjust != nil {
		adjust(&options)
	}
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	r, err := rig.New(ctx, options)
	if err != nil {
		return err
	}
	defer r.Close()
	return work(r)
}
