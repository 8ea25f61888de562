package world

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
)

// Address is one end of a socket: an IP address and a port, or a file's name.
type Address struct {
	IP   []byte
	Port int
	Path string
}

func addressOf(a net.Addr) *Address {
	switch a := a.(type) {
	case interface{ AddrPort() netip.AddrPort }:
		return &Address{IP: a.AddrPort().Addr().Unmap().AsSlice(), Port: int(a.AddrPort().Port())}
	case *net.UnixAddr:
		if a != nil && a.Name != "@" {
			return &Address{Path: a.Name}
		}
	}
	return new(Address)
}

// Place is where to connect or listen, in the terms of package net.
type Place struct {
	Network, Host string
	Service       string // a port, its name, or a socket's file
}

func (p Place) isFile() bool { return strings.HasPrefix(p.Network, "unix") }

func (p Place) isDatagram() bool {
	return strings.HasPrefix(p.Network, "udp") || p.Network == "unixgram"
}

func (p Place) String() string {
	if p.isFile() {
		return p.Service
	}
	return net.JoinHostPort(p.Host, p.Service)
}

// Port returns the number of a service, or -1.
func Port(service string) int {
	if port, err := net.LookupPort("", service); err == nil {
		return port
	}
	return -1
}

type socket struct {
	conn    net.Conn
	reading chan struct{} // closed when the reading stops
	packets net.PacketConn
	partner atomic.Pointer[net.Addr] // where datagrams go
}

// ErrNoHost says that a name could not be resolved.
var ErrNoHost = errors.New("name or service not known")

func failure(err error) Event {
	if number, ok := errors.AsType[syscall.Errno](err); ok {
		return Event{Kind: Failed, Err: number, Code: int(number)}
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		err = ErrNoHost
	}
	return Event{Kind: Failed, Err: err}
}

// begin opens a channel whose work goes on in the background until it is deleted.
func (w *World) begin(work func(context.Context, *channel)) int {
	ctx, cancel := context.WithCancel(context.Background())
	c := w.open(&channel{socket: new(socket), closer: []io.Closer{closeFunc(cancel)}})
	go work(ctx, c)
	return c.id
}

// Resolve opens a channel that reports the addresses of a host.
func (w *World) Resolve(network, host string) int {
	return w.begin(func(ctx context.Context, c *channel) {
		found, err := net.DefaultResolver.LookupNetIP(ctx, network, host)
		e := Event{Kind: Resolved, Err: err}
		for _, ip := range found {
			e.Addresses = append(e.Addresses, Address{IP: ip.Unmap().AsSlice()})
		}
		w.post(c, e)
	})
}

// Dial opens a channel whose first event is Connected or Failed. It may ask for TLS.
func (w *World) Dial(to Place, security *Security) int {
	return w.begin(func(ctx context.Context, c *channel) {
		conn, err := new(net.Dialer).DialContext(ctx, to.Network, to.String())
		if err != nil {
			w.post(c, failure(err))
		} else if w.own(c, conn) {
			w.establish(ctx, c, conn, security, to.isDatagram())
		}
	})
}

func (w *World) establish(ctx context.Context, c *channel, conn net.Conn, security *Security, datagrams bool) {
	e := Event{Kind: Connected, Local: addressOf(conn.LocalAddr()), Remote: addressOf(conn.RemoteAddr())}
	if security != nil {
		var err error
		if conn, e.Peer, err = security.shakeHands(ctx, conn); err != nil {
			w.post(c, Event{Kind: Failed, Err: err, Code: -1})
			return
		}
	}
	serve := w.use(c, conn)
	if w.post(c, e); datagrams {
		w.receive(c, conn.(net.PacketConn))
	} else {
		serve()
	}
}

// use has a channel write to conn. The function that it returns reads from it.
func (w *World) use(c *channel, conn net.Conn) (serve func()) {
	reading := make(chan struct{})
	c.socket.conn, c.socket.reading = conn, reading
	w.deliver(c, conn, func() error {
		if half, ok := conn.(interface{ CloseWrite() error }); ok {
			return half.CloseWrite()
		}
		return nil
	})
	return func() {
		defer close(reading)
		if !errors.Is(w.pump(c, conn), os.ErrDeadlineExceeded) { // That is Secure taking over.
			w.post(c, Event{Kind: Closed})
		}
	}
}

func (w *World) receive(c *channel, conn net.PacketConn) {
	buffer := make([]byte, 1<<16)
	for {
		n, from, err := conn.ReadFrom(buffer)
		if err != nil {
			w.post(c, Event{Kind: Closed})
			return
		}
		w.post(c, Event{Kind: Output, Data: append([]byte(nil), buffer[:n]...), Remote: addressOf(from)})
	}
}

// Write sends a datagram to the socket's partner.
func (s *socket) Write(data []byte) (int, error) {
	to := s.partner.Load()
	if to == nil {
		return 0, syscall.EDESTADDRREQ
	}
	return s.packets.WriteTo(data, *to)
}

// Aim says where the datagrams of a channel that listens are to go.
func (w *World) Aim(id int, to Address) {
	if c, err := w.find(id); err == nil && c.socket != nil {
		var partner net.Addr = &net.UDPAddr{IP: to.IP, Port: to.Port}
		if to.IP == nil {
			partner = &net.UnixAddr{Name: to.Path, Net: "unixgram"}
		}
		c.socket.partner.Store(&partner)
	}
}

// Listen opens a channel for a server. It returns an event, Connected or Failed.
func (w *World) Listen(at Place) Event {
	if at.isDatagram() {
		conn, err := new(net.ListenConfig).ListenPacket(context.Background(), at.Network, at.String())
		if err != nil {
			return failure(err)
		}
		c := w.open(&channel{socket: &socket{packets: conn}, closer: []io.Closer{conn}})
		w.deliver(c, c.socket, func() error { return nil })
		go w.receive(c, conn)
		return Event{ID: c.id, Kind: Connected, Local: addressOf(conn.LocalAddr())}
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), at.Network, at.String())
	if err != nil {
		return failure(err)
	}
	if file, ok := listener.(*net.UnixListener); ok {
		file.SetUnlinkOnClose(false) // In Emacs, Lisp deletes it.
	}
	server := w.open(&channel{closer: []io.Closer{listener}})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			c := w.open(&channel{socket: new(socket), closer: []io.Closer{conn}})
			go w.use(c, conn)()
			if !w.post(server, Event{Kind: Accepted, Other: c.id, Local: addressOf(conn.LocalAddr()), Remote: addressOf(conn.RemoteAddr())}) {
				w.Delete(c.id)
			}
		}
	}()
	return Event{ID: server.id, Kind: Connected, Local: addressOf(listener.Addr())}
}

// SetOption sets an option of a connection, by Emacs's name for it. It returns
// errors.ErrUnsupported for one that package net has no way to set.
func (w *World) SetOption(id int, name string, value int) error {
	c, err := w.find(id)
	if err != nil {
		return err
	}
	var tcp *net.TCPConn
	if c.socket != nil {
		tcp, _ = c.socket.conn.(*net.TCPConn)
	}
	switch {
	case name == ":reuseaddr", name == ":broadcast": // They are on wherever they matter.
	case name != ":keepalive" && name != ":nodelay" && name != ":linger":
		return errors.ErrUnsupported
	case tcp == nil:
	case name == ":keepalive":
		return tcp.SetKeepAlive(value >= 0)
	case name == ":nodelay":
		return tcp.SetNoDelay(value >= 0)
	default:
		return tcp.SetLinger(value)
	}
	return nil
}

// String gives a host and port, or a file's name.
func (a Address) String() string {
	if a.IP == nil {
		return a.Path
	}
	return net.JoinHostPort(net.IP(a.IP).String(), strconv.Itoa(a.Port))
}
