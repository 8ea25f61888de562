package debugger

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"elcdbg/cmd/internal/cli"
	"elcdbg/internal/base/cleanup"
	"elcdbg/internal/debug/dap"
	"elcdbg/internal/debug/session"
)

// Adapt serves the Debug Adapter Protocol to one client: on the standard streams, or
// else the first to connect to an address. Common holds the flags of "elcdbg dap" itself.
func Adapt(cmd *cobra.Command, common *cli.Flags, address string) error {
	launcher := func(dir string, args []string, remarks io.Writer) (session.Config, error) {
		return launch(cmd, *common, dir, args, remarks)
	}
	if address == "" {
		// A client that has gone is a write that fails, not a reason to die.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		return dap.Serve(cmd.InOrStdin(), cmd.OutOrStdout(), launcher)
	}
	listener, err := listen(address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer cleanup.Add(func() { _ = listener.Close() })()
	fmt.Fprintln(cmd.ErrOrStderr(), "elcdbg: listening on", listener.Addr())
	conn, err := listener.Accept()
	if err = errors.Join(err, listener.Close()); err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return dap.Serve(conn, conn, launcher)
}

func listen(address string) (net.Listener, error) {
	network, address, err := localAddress(address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen(network, address)
	if err == nil && network == "unix" {
		err = os.Chmod(address, 0o600)
	}
	return listener, err
}

// localAddress takes only what other computers cannot reach, as a client can run any code.
func localAddress(text string) (network, address string, err error) {
	if strings.ContainsAny(text, `/\`) {
		return "unix", text, nil
	}
	host, port, err := net.SplitHostPort(text)
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, bad := netip.ParseAddr(host); err != nil || bad != nil || !ip.IsLoopback() {
		return "", "", fmt.Errorf("%q is neither on loopback, like localhost:4711, nor the path of a socket, like ./socket", text)
	}
	return "tcp", net.JoinHostPort(host, port), nil
}

// launch is a dap.Launcher.
func launch(parent *cobra.Command, common cli.Flags, dir string, args []string, remarks io.Writer) (config session.Config, err error) {
	if dir != "" {
		if err := os.Chdir(dir); err != nil {
			return config, err
		}
	}
	d, cmd := &Debugger{Flags: new(cli.Flags)}, &cobra.Command{}
	cmd.SetContext(parent.Context())
	cmd.SetIn(strings.NewReader(""))
	cmd.SetOut(remarks)
	cmd.SetErr(remarks)
	d.Flags.AddCommon(cmd.Flags())
	d.AddFlags(cmd.Flags())
	cmd.Flags().StringVar(&d.replay, "replay", "", "")
	*d.Flags = common
	if err := cmd.ParseFlags(args); err != nil {
		return config, err
	}
	switch args = cmd.Flags().Args(); {
	case len(args) > 1:
		return config, fmt.Errorf("only one program can be debugged, not %q", args)
	case d.batch || len(d.inputs) > 0:
		return config, errors.New("--batch, -c and -x are not for an editor; type commands in its console, after a colon")
	case d.Flags.Record != "":
		return config, errors.New(`--record is not for an editor; type ":save FILE" in its console`)
	case d.isIdle(args):
		return config, errors.New(`nothing to debug; give "program", "expression", "keys", "capture" or "replay"`)
	}
	if args, err = d.Flags.Resolve(cmd, args); err != nil {
		return config, err
	}
	config, err = d.configure(cmd, args)
	config.Store, config.CheckAtOnce = nil, false // The editor keeps the breakpoints.
	return config, err
}
