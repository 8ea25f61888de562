package processes

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/editing/buffers"
	"elcdbg/vm/primitives/internal/host/files"
	"elcdbg/vm/primitives/internal/host/permit"
	"elcdbg/vm/primitives/internal/host/world"
)

var networkPrimitives = []vm.Primitive{
	vm.Def("make-network-process", 0, lisp.Many, withOptions(makeNetworkProcess)),
	vm.Def("set-network-process-option", 3, 4, on(setOption)),
	getter("process-datagram-address", func(p *process) lisp.Value { return p.partner }),
	setter("set-process-datagram-address", setPartner),
}

var (
	symLocal      = lisp.Known("local")
	symIPv4       = lisp.Known("ipv4")
	symIPv6       = lisp.Known("ipv6")
	symDatagram   = lisp.Known("datagram")
	symSeqpacket  = lisp.Known("seqpacket")
	symOpenStream = lisp.Known("open-network-stream")

	keyHost    = lisp.Known(":host")
	keyService = lisp.Known(":service")
	keyType    = lisp.Known(":type")
	keyFamily  = lisp.Known(":family")
	keyLocal   = lisp.Known(":local")
	keyRemote  = lisp.Known(":remote")
	keyServer  = lisp.Known(":server")
	keyNoWait  = lisp.Known(":nowait")
	keyLog     = lisp.Known(":log")
	keyTLS     = lisp.Known(":tls-parameters")

	socketOptions = strings.Fields(":bindtodevice :broadcast :dontroute :keepalive :linger :nodelay :oobinline :priority :reuseaddr")
)

// A request is the options of make-network-process.
type request struct {
	m       *vm.Machine
	options lisp.Value
	server  bool
	place   world.Place
	port    int
}

func (r *request) get(key lisp.Value) lisp.Value { return r.m.PlistGet(r.options, key) }

// locate works out the place that the options name.
func (r *request) locate() (err error) {
	networks, ok := map[lisp.Value][2]string{
		lisp.Nil: {"tcp", "unix"}, symDatagram: {"udp", "unixgram"}, symSeqpacket: {"", "unixpacket"},
	}[r.get(keyType)]
	if !ok {
		return lisp.Errorf("Unsupported connection type")
	}
	host, service, family, address := r.get(keyHost), r.get(keyService), r.get(keyFamily), r.get(keyRemote)
	if r.server {
		address = r.get(keyLocal)
	}
	if address.IsTrue() {
		given, ok := addressFrom(address)
		if !ok {
			return lisp.Errorf("Malformed :address")
		}
		if host, service, family = lisp.Str(net.IP(given.IP).String()), lisp.Int(given.Port), lisp.Nil; given.IP == nil {
			service, family = address, symLocal
		}
	}
	suffix, ok := map[lisp.Value]string{lisp.Nil: "", symIPv4: "4", symIPv6: "6", symLocal: ""}[family]
	switch {
	case !ok:
		return lisp.Errorf("Unknown address family")
	case family == symLocal:
		if service, err = files.Expand(r.m, service, lisp.Nil); err == nil {
			r.place = world.Place{Network: networks[1], Service: localName(service)}
		}
		return err
	case networks[0] == "":
		return vm.Unsupported("make-network-process", "seqpacket over IP")
	case host.IsNil() || host == symLocal:
		if host = lisp.Str("127.0.0.1"); family == symIPv6 {
			host = lisp.Str("::1")
		}
	}
	name, err := lisp.CheckString(host)
	if err != nil {
		return err
	}
	r.place = world.Place{Network: networks[0] + suffix, Host: name.String()}
	return r.findPort(service)
}

func (r *request) findPort(service lisp.Value) error {
	switch {
	case service == lisp.T:
	case service.IsFixnum():
		r.port = service.Int() & 0xFFFF
	default:
		name, err := lisp.CheckString(service)
		if err != nil {
			return err
		}
		r.port, _ = vm.Constant(r.m, "service", name.String(), func() (int, error) { return world.Port(name.String()), nil })
		if r.port < 0 {
			return lisp.Errorf("%s/%s Servname not supported for ai_socktype", r.place.Host, name)
		}
	}
	r.place.Service = strconv.Itoa(r.port)
	return nil
}

func (r *request) isAllowed() bool {
	if r.place.Host == "" && strings.HasPrefix(r.place.Network, "unix") {
		return permit.Socket(r.m, r.place.Service)
	}
	return permit.Host(r.m, r.place.Host, r.port)
}

// failed returns the error for a socket that could not be opened.
func (r *request) failed(err error) error {
	switch {
	case stops(err):
		return err
	case err.Error() == world.ErrNoHost.Error():
		return lisp.Errorf("%s/%s Name or service not known", r.place.Host, r.place.Service)
	case r.server:
		return files.Error(r.m, "Cannot bind server socket", err)
	}
	return files.Error(r.m, "make client process failed", err, slices.Collect(r.options.Items)...)
}

func makeNetworkProcess(m *vm.Machine, options lisp.Value) (lisp.Value, error) {
	r := request{m: m, options: options, server: m.PlistGet(options, keyServer).IsTrue()}
	if r.server && r.get(keyNoWait).IsTrue() {
		return lisp.Nil, lisp.Errorf("‘:server’ is incompatible with ‘:nowait’")
	}
	p, err := newProcess(m, symNetwork, options)
	if err == nil {
		err = r.locate()
	}
	if err != nil {
		return lisp.Nil, err
	}
	var call []lisp.Value
	if host, service := r.get(keyHost), r.get(keyService); host.IsTrue() && (service.IsString() || service.IsFixnum()) {
		call = []lisp.Value{symOpenStream, p.name, p.buffer, host, service}
	}
	switch p.datagrams, err = r.get(keyType) == symDatagram, p.chooseCoding(m, options, call); {
	case err != nil:
	case !r.isAllowed():
		err = r.failed(syscall.EACCES)
	case r.server:
		err = r.listen(p)
	default:
		err = r.dial(p)
	}
	if err != nil {
		return lisp.Nil, err
	}
	v := enlist(m, p)
	if p.secure.IsTrue() && p.status.symbol == symRun {
		err = p.vet(m)
	}
	for key, value := range buffers.Pairs(options) {
		if err == nil && value.IsTrue() && slices.Contains(socketOptions, key.Name()) {
			_, err = setOption(m, p, []lisp.Value{v, key, value, lisp.T})
		}
	}
	return v, err
}

func (r *request) listen(p *process) error {
	e, err := act(r.m, "listen", r.place.String(), func(w *world.World) (world.Event, error) { e := w.Listen(r.place); return e, e.Err })
	if err != nil {
		return r.failed(err)
	}
	if p.channel = e.ID; p.datagrams {
		p.partner = lisp.Cons(lisp.Int(0), lisp.Vector(slices.Repeat([]lisp.Value{lisp.Int(0)}, 14)...))
	} else {
		p.status.symbol = symListen
	}
	if r.get(keyService) == lisp.T && e.Local != nil {
		err = p.note(r.m, keyService, lisp.Int(e.Local.Port))
	}
	return errors.Join(err, p.note(r.m, keyLocal, addressValue(e.Local)))
}

func (r *request) dial(p *process) (err error) {
	var security *world.Security
	if p.secure = r.get(keyTLS); p.secure.IsTrue() {
		if security, err = securityFor(r.m, p.secure.Cdr()); err != nil {
			return err
		}
	}
	p.channel, err = act(r.m, "connect", r.place.String(), func(w *world.World) (int, error) { return w.Dial(r.place, security), nil })
	if err != nil {
		return err
	}
	if r.get(keyNoWait).IsTrue() {
		p.status.symbol = symConnect
		return nil
	}
	switch e, err := await(r.m, p.channel); {
	case err != nil:
		return err
	case e.Kind == world.Connected:
		return p.connected(r.m, e)
	case e.Code < 0:
		return handshakeError(r.m, p, e.Err)
	case e.Err == nil:
		return r.failed(syscall.ECONNABORTED)
	default:
		return r.failed(e.Err)
	}
}

func (p *process) connected(m *vm.Machine, e world.Event) error {
	lisp.Store(m.Heap, &p.status, status{symbol: symRun})
	if lisp.Store(m.Heap, &p.peer, e.Peer); p.datagrams {
		m.Assign(&p.partner, addressValue(e.Remote))
	}
	if err := p.note(m, keyRemote, addressValue(e.Remote)); err != nil {
		return err
	}
	return p.note(m, keyLocal, addressValue(e.Local))
}

// opened tells of a connection that was not waited for.
func (p *process) opened(m *vm.Machine, e world.Event) error {
	err := p.connected(m, e)
	if err == nil && p.secure.IsTrue() {
		err = p.vet(m)
	}
	if err != nil || p.hasEnded() {
		return err
	}
	return p.tellSentinel(m, "open\n")
}

// accept makes the process for a connection to the server p.
func (p *process) accept(m *vm.Machine, e world.Event) error {
	s := states.Of(m)
	lisp.Store(m.Heap, &s.connections, s.connections+1)
	suffix, from := fmt.Sprintf(" <%d>", s.connections), "-"
	changes := []lisp.Value{keyServer, lisp.Nil, keyHost, lisp.T}
	if e.Remote != nil && e.Remote.IP != nil {
		suffix, from = " <"+formatted(m, *e.Remote)+">", formattedHost(m, *e.Remote)
		changes = []lisp.Value{keyServer, lisp.Nil, keyHost, lisp.Str(from), keyService, lisp.Int(e.Remote.Port)}
	}
	options := lisp.List(keyName, lisp.Str(p.label()+suffix), keyFilter, p.filter, keySentinel, p.sentinel, keyPlist, p.plist)
	if p.filter == symDefaultFilter || p.filter == lisp.T {
		base := p.label()
		if b := p.liveBuffer(); b != nil {
			base = b.Name().Str().String()
		}
		options = lisp.ListOnto([]lisp.Value{keyBuffer, lisp.Str(base + suffix)}, options)
	}
	client, err := newProcess(m, symNetwork, options)
	if err != nil {
		return err
	}
	client.channel, client.decoding, client.encoding = e.Other, p.decoding, p.encoding
	client.contact = lisp.List(slices.Collect(p.contact.Items)...)
	for key, v := range buffers.Pairs(lisp.List(append(changes, keyRemote, addressValue(e.Remote), keyLocal, addressValue(e.Local))...)) {
		if err := client.note(m, key, v); err != nil {
			return err
		}
	}
	if enlist(m, client); m.Version >= since.ClientsInheritQuery {
		client.query = p.query
	}
	if log := m.PlistGet(p.contact, keyLog); log.IsTrue() {
		if _, err := m.Call(log, p.Value(), client.Value(), lisp.Str("accept from "+from+"\n")); err != nil {
			return err
		}
	}
	return client.tellSentinel(m, "open from "+from+"\n")
}

// aim has a server's datagrams go to an address.
func (p *process) aim(m *vm.Machine, to world.Address) error {
	m.Assign(&p.partner, addressValue(&to))
	return tell(m, "aim", to.String(), func(w *world.World) { w.Aim(p.channel, to) })
}

func setPartner(m *vm.Machine, p *process, v lisp.Value) (lisp.Value, error) {
	to, ok := addressFrom(v)
	switch {
	case !ok || !p.datagrams:
		return lisp.Nil, nil
	case m.PlistGet(p.contact, keyServer).IsNil():
		return lisp.Nil, vm.Unsupported("set-process-datagram-address", "on a client")
	case to.IP == nil && !permit.Socket(m, to.Path), to.IP != nil && !permit.Host(m, net.IP(to.IP).String(), to.Port):
		return lisp.Nil, nil
	}
	return v, p.aim(m, to)
}

func setOption(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
	name, value := a[1].Name(), -1
	switch {
	case p.kind != symNetwork:
		return lisp.Nil, lisp.Errorf("Process is not a network process")
	case p.channel == 0:
		return lisp.Nil, lisp.Errorf("Process is not running")
	case !slices.Contains(socketOptions, name) && a[3].IsNil():
		return lisp.Nil, lisp.Errorf("Unknown or unsupported option")
	case !slices.Contains(socketOptions, name):
		return lisp.Nil, nil
	case a[2].IsFixnum():
		value = a[2].Int()
	case a[2].IsTrue():
		value = 0
	}
	_, err := act(m, "option", name, func(w *world.World) (bool, error) { return false, w.SetOption(p.channel, name, value) })
	if err != nil && err.Error() == errors.ErrUnsupported.Error() {
		return lisp.Nil, vm.Unsupported("the socket option "+name, "")
	} else if err != nil {
		return lisp.Nil, failure(m, "Cannot set network option", err, a[1], a[2])
	}
	return lisp.T, p.note(m, a[1], a[2])
}
