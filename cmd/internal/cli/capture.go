package cli

import (
	"cmp"
	"errors"
	"os"
	"os/signal"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"elcdbg/internal/debug/attach"
	"elcdbg/loader"
)

// usualServer is the value of a bare --attach, and the name that Emacs gives its server.
const usualServer = "server"

// AddState declares the flags that say from which state of Emacs code runs.
func (f *Flags) AddState(set *pflag.FlagSet) {
	f.AddCapture(set)
	set.StringVar(&f.Keys, "keys", "", "type `KEYS`, written as for kbd, in the selected window")
}

// AddCapture declares the flags that name a running or a captured Emacs.
func (f *Flags) AddCapture(set *pflag.FlagSet) {
	set.StringVar(&f.Capture, "capture", "", "start as the Emacs that wrote `FILE` with M-x elcdbg-capture")
	set.StringVar(&f.Attach, "attach", "", "start as a copy of the running Emacs whose server has the name or socket `SERVER`")
	set.Lookup("attach").NoOptDefVal = usualServer
}

// HasState reports whether the flags give something to run with no FILE.
func (f *Flags) HasState() bool { return f.Capture != "" || f.Attach != "" || f.Keys != "" }

// openCapture reads or takes the capture that the flags ask for, once, so that a
// restart begins from the same state.
func (f *Flags) openCapture(cmd *cobra.Command) (err error) {
	switch {
	case f.captured != nil, f.Capture == "" && f.Attach == "":
		return nil
	case f.Capture != "" && f.Attach != "":
		return errors.New("give --capture or --attach, not both")
	case f.Capture != "":
		f.captured, err = loader.OpenCapture(f.Capture)
	default:
		server := attach.Server{Name: f.Attach, Emacs: f.Emacs}
		if f.Attach == usualServer {
			server.Name = "" // emacsclient then heeds $EMACS_SOCKET_NAME
		}
		var program string
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
		f.captured, program, err = server.Capture(ctx)
		stop()
		f.Emacs = cmp.Or(f.Emacs, program)
	}
	if err != nil {
		return err
	}
	for _, line := range f.captured.Notices() {
		f.Notify(cmd)(line)
	}
	return nil
}
