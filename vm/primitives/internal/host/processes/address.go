package processes

import (
	"encoding/binary"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/permit"
	"elcdbg/vm/primitives/internal/host/world"
)

var addressPrimitives = []vm.Primitive{
	vm.Def("format-network-address", 1, 2, formatAddress),
	vm.Def("network-lookup-address-info", 1, 3, lookUpAddress),
	vm.Def("network-interface-list", 0, 2, interfaceList),
}

var symNumeric = lisp.Known("numeric")

// addressValue returns an address as Lisp has it: a file's name, or a vector of the
// parts of an IP address and a port.
func addressValue(a *world.Address) lisp.Value {
	if a == nil {
		return lisp.Nil
	} else if a.IP == nil {
		return lisp.Str(a.Path)
	}
	var parts []lisp.Value
	for i := 0; i < len(a.IP); i++ {
		if part := int(a.IP[i]); len(a.IP) == net.IPv6len {
			i++
			parts = append(parts, lisp.Int(part<<8|int(a.IP[i])))
		} else {
			parts = append(parts, lisp.Int(part))
		}
	}
	return lisp.Vector(append(parts, lisp.Int(a.Port))...)
}

func addressFrom(v lisp.Value) (a world.Address, ok bool) {
	if v.IsString() {
		return world.Address{Path: v.Str().String()}, true
	}
	parts := v.Slots()
	if len(parts) != 5 && len(parts) != 9 || slices.ContainsFunc(parts, func(part lisp.Value) bool { return !part.IsNatural() }) {
		return a, false
	}
	for _, part := range parts[:len(parts)-1] {
		if len(parts) == 5 {
			a.IP = append(a.IP, byte(part.Int()))
		} else {
			a.IP = binary.BigEndian.AppendUint16(a.IP, uint16(part.Int()))
		}
	}
	a.Port = parts[len(parts)-1].Int() & 0xFFFF
	return a, true
}

func formatted(m *vm.Machine, a world.Address) string { return formatWith(m, a, lisp.Nil) }

func formattedHost(m *vm.Machine, a world.Address) string { return formatWith(m, a, lisp.T) }

func formatWith(m *vm.Machine, a world.Address, omitPort lisp.Value) string {
	if text, _ := formatAddress(m, []lisp.Value{addressValue(&a), omitPort}); text.IsString() {
		return text.Str().String()
	}
	return a.String()
}

// formatAddress writes an IP address, which is a vector of its parts and perhaps a port.
func formatAddress(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	parts, size, limit := a[0].Slots(), 4, 0xFF
	bare, withPort := "%d.%d.%d.%d", "%d.%d.%d.%d:%d"
	if len(parts) >= 8 {
		size, limit, bare = 8, 0xFFFF, "%x:%x:%x:%x:%x:%x:%x:%x"
		withPort = "[" + bare + "]:%d"
	}
	switch {
	case a[0].IsString():
		return a[0], nil
	case a[0].IsCons():
		return m.CallPrimitive("format", lisp.Str("<Family %d>"), a[0].Car())
	case !a[0].Is(lisp.KindVector) || len(parts) != size && len(parts) != size+1:
		return lisp.Nil, nil
	case len(parts) == size || a[1].IsTrue():
		parts, withPort = parts[:size], bare
	}
	for i, part := range parts {
		if !part.IsNatural() || part.Int() > 0xFFFF || i < size && part.Int() > limit {
			return lisp.Nil, nil
		}
	}
	return m.CallPrimitive("format", append([]lisp.Value{lisp.Str(withPort)}, parts...)...)
}

// ipNetwork returns the name that package net has for a family of addresses.
func ipNetwork(family lisp.Value) (string, bool) {
	network, ok := map[lisp.Value]string{lisp.Nil: "ip", symIPv4: "ip4", symIPv6: "ip6"}[family]
	return network, ok
}

func inNetwork(network string, ip []byte) bool {
	return network == "ip" || (network == "ip4") == (len(ip) == net.IPv4len)
}

// parseNumeric also takes the old forms of an IPv4 address: parts in octal or hex, and
// fewer than four, of which the last fills the rest.
func parseNumeric(name string) (netip.Addr, error) {
	ip, err := netip.ParseAddr(name)
	if err == nil || !oldAddress.MatchString(name) {
		return ip, err
	}
	var whole uint64
	parts, room := strings.Split(name, "."), 32
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = room
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return ip, err
		}
		whole, room = whole<<bits|n, room-bits
	}
	return netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, uint32(whole)))), nil
}

var oldAddress = regexp.MustCompile(`^(?i)(?:(?:0x[0-9a-f]+|\d+)\.){0,3}(?:0x[0-9a-f]+|\d+)$`)

func lookUpAddress(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	name := s.String()
	network, ok := ipNetwork(a[1])
	switch ip, notNumeric := parseNumeric(name); {
	case !lisp.IsASCII(s.Bytes()) && m.Version < since.HostnameErrorQuotes:
		return lisp.Nil, lisp.Errorf("Non-ASCII hostname %s detected, please use puny-encode-domain", name)
	case !ok && m.Version < since.LookupHints:
		return lisp.Nil, lisp.Errorf("Unsupported lookup type")
	case !lisp.IsASCII(s.Bytes()):
		return lisp.Nil, lisp.Errorf("Non-ASCII hostname %s detected, please use ‘puny-encode-domain’", name)
	case !ok:
		return lisp.Nil, lisp.Errorf("Unsupported family")
	case a[2].IsTrue() && a[2] != symNumeric:
		return lisp.Nil, lisp.Errorf("Unsupported hints value")
	case notNumeric == nil && inNetwork(network, ip.AsSlice()):
		return lisp.List(addressValue(&world.Address{IP: ip.AsSlice()})), nil
	case notNumeric == nil, a[2].IsTrue(), !permit.Host(m, name, permit.AnyPort):
		return lisp.Nil, nil
	}
	id, err := act(m, "resolve", name, func(w *world.World) (int, error) { return w.Resolve(network, name), nil })
	if err != nil {
		return lisp.Nil, err
	}
	e, err := await(m, id)
	var list lisp.ListBuilder
	for _, address := range e.Addresses {
		list.Add(addressValue(&address))
	}
	return list.List(), err
}

// A link is an address of one of the system's network interfaces.
type link struct {
	Name     string
	IP, Mask []byte
}

func links() (all []link, err error) {
	interfaces, err := net.Interfaces()
	for _, each := range interfaces {
		addresses, _ := each.Addrs() // One that has just gone has none.
		for _, address := range addresses {
			if n, ok := address.(*net.IPNet); ok {
				all = append(all, link{each.Name, n.IP[len(n.IP)-len(n.Mask):], n.Mask})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b link) int { return len(a.IP) - len(b.IP) })
	return all, err
}

func interfaceList(m *vm.Machine, a []lisp.Value) (list lisp.Value, _ error) {
	network, ok := ipNetwork(a[1])
	if !ok {
		return lisp.Nil, lisp.Errorf("Unsupported address family")
	}
	all, _ := vm.Take(m, "interfaces", "", links) // Emacs too gives nil for a failure.
	for _, l := range all {
		if !inNetwork(network, l.IP) || len(l.IP) != len(l.Mask) {
			continue
		}
		vector := func(ip []byte) lisp.Value { return addressValue(&world.Address{IP: ip}) }
		details := vector(l.IP)
		if a[0].IsTrue() {
			broadcast := slices.Clone(l.IP)
			for i := range broadcast {
				broadcast[i] |= ^l.Mask[i]
			}
			details = lisp.List(details, vector(broadcast), vector(l.Mask))
		}
		list = lisp.Cons(lisp.Cons(lisp.Str(l.Name), details), list)
	}
	return list, nil
}
