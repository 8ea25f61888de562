package processes

import (
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"regexp"
	"strings"
	"time"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files"
	"elcdbg/vm/primitives/internal/host/world"
)

// These give Emacs's interface to GnuTLS on top of crypto/tls. A handshake fails unless
// the certificate is good, so there are never warnings, nor error codes to describe.
var tlsPrimitives = []vm.Primitive{
	vm.Def("gnutls-available-p", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		if built, known := m.Fact("gnutls"); known && built.IsNil() {
			return lisp.Nil, nil
		}
		return lisp.List(m.Intern("gnutls3"), m.Intern("gnutls")), nil
	}),
	vm.Def("gnutls-boot", 3, 3, on(boot)),
	vm.Def("gnutls-errorp", 1, 1, func(_ *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(a[0] != lisp.T && a[0].Name() != "gnutls-e-again"), nil
	}),
	getter("gnutls-get-initstage", func(p *process) lisp.Value {
		const ready = 9
		if p.peer == nil {
			return lisp.Int(0)
		}
		return lisp.Int(ready)
	}),
	vm.Def("gnutls-bye", 2, 2, on(func(m *vm.Machine, p *process, _ []lisp.Value) (lisp.Value, error) {
		return lisp.T, tell(m, "end input", p.label(), func(w *world.World) { w.EndInput(p.channel) })
	})),
	vm.Def("gnutls-deinit", 1, 1, on(func(m *vm.Machine, p *process, _ []lisp.Value) (lisp.Value, error) {
		had := p.peer != nil
		lisp.Store(m.Heap, &p.peer, nil)
		return lisp.Bool(had), nil
	})),
	vm.Def("gnutls-peer-status", 1, 1, on(peerStatus)),
}

var (
	symVerifyConnection = lisp.Known("nsm-verify-connection")

	keyHostname   = lisp.Known(":hostname")
	keyTrustFiles = lisp.Known(":trustfiles")
	keyKeyList    = lisp.Known(":keylist")
)

func securityFor(m *vm.Machine, parameters lisp.Value) (*world.Security, error) {
	host := m.PlistGet(parameters, keyHostname)
	if !host.IsString() {
		return nil, lisp.Errorf("gnutls-boot: invalid :hostname parameter (not a string)")
	}
	s := &world.Security{Host: host.Str().String()}
	var failure error
	read := func(name lisp.Value) []byte {
		name, err := files.Expand(m, name, lisp.Nil)
		var data []byte
		if err == nil {
			data, err = files.FS(m).ReadFile(localName(name), 0, -1)
			err = files.Error(m, "Opening certificate file", err, name)
		}
		if failure == nil {
			failure = err
		}
		return data
	}
	for name := range m.PlistGet(parameters, keyTrustFiles).Items {
		s.Trusted = append(s.Trusted, read(name))
	}
	for pair := range m.PlistGet(parameters, keyKeyList).Items {
		s.Keys = append(s.Keys, [2][]byte{read(pair.Car()), read(pair.Nth(1))})
	}
	return s, failure
}

func boot(m *vm.Machine, p *process, a []lisp.Value) (lisp.Value, error) {
	if p.kind != symNetwork || p.datagrams {
		return lisp.Nil, vm.Unsupported("gnutls-boot", "on anything but a stream socket")
	}
	security, err := securityFor(m, a[2])
	if err == nil {
		err = p.ready(m)
	}
	if err == nil {
		err = tell(m, "secure", security.Host, func(w *world.World) { w.Secure(p.channel, security) })
	}
	// What came in the clear before the handshake is dropped, as it could be anyone's.
	e := world.Event{Kind: world.Output}
	for err == nil && e.Kind == world.Output {
		e, err = await(m, p.channel)
	}
	switch {
	case err != nil:
		return lisp.Nil, err
	case e.Kind == world.Connected:
		lisp.Store(m.Heap, &p.peer, e.Peer)
		return lisp.T, nil
	}
	p.settle(m, e)
	lisp.Store(m.Heap, &p.channel, 0)
	unlist(m, p)
	return lisp.Nil, handshakeError(m, p, e.Err)
}

func noticeHandshake(m *vm.Machine, p *process, err error) {
	m.Notice(fmt.Sprintf("TLS failed for process %q: %v", p.label(), err))
}

func handshakeError(m *vm.Machine, p *process, err error) error {
	if err == nil {
		return lisp.Errorf("TLS negotiation failed: the connection was closed")
	}
	noticeHandshake(m, p, err)
	return lisp.Errorf("TLS negotiation failed: %v", err)
}

// vet lets the Network Security Manager judge a connection that has come up with TLS.
func (p *process) vet(m *vm.Machine) error {
	if m.Function(symVerifyConnection).IsNil() {
		return nil
	}
	accepted, err := m.Call(symVerifyConnection, p.Value(), m.PlistGet(p.contact, keyHost), m.PlistGet(p.contact, keyService))
	if err != nil || accepted.IsTrue() {
		return err
	}
	return p.delete(m)
}

// suiteName splits the name of a cipher suite into key exchange, cipher and hash.
var suiteName = regexp.MustCompile(`^TLS_(?:(.*)_WITH_)?(.*)_([A-Z0-9]+)$`)

func peerStatus(m *vm.Machine, p *process, _ []lisp.Value) (lisp.Value, error) {
	if p.peer == nil {
		return lisp.Nil, nil
	}
	var certificates lisp.ListBuilder
	exchange := "ECDHE-RSA"
	for i, der := range p.peer.Certificates {
		if c, err := x509.ParseCertificate(der); err == nil {
			if certificates.Add(describeCertificate(m, c)); i == 0 && c.PublicKeyAlgorithm == x509.ECDSA {
				exchange = "ECDHE-ECDSA"
			}
		}
	}
	status := []any{":certificates", certificates.List(), ":certificate", certificates.List().Car()}
	if parts := suiteName.FindStringSubmatch(p.peer.Suite); parts != nil {
		cipher, mac := strings.ReplaceAll(parts[2], "_", "-"), "AEAD"
		if parts[1] != "" {
			exchange = strings.ReplaceAll(parts[1], "_", "-")
		}
		if strings.Contains(cipher, "CBC") {
			mac = parts[3]
		}
		status = append(status, ":key-exchange", exchange, ":protocol", strings.ReplaceAll(p.peer.Protocol, " ", ""), ":cipher", cipher, ":mac", mac)
	}
	if status = append(status, ":encrypt-then-mac", lisp.Nil); p.peer.Protocol != "TLS 1.3" {
		status = append(status, ":safe-renegotiation", lisp.T) // Package tls never renegotiates.
	}
	return plist(m, status...), nil
}

// plist makes a list of keywords and values, both of which may be Go strings.
func plist(m *vm.Machine, items ...any) lisp.Value {
	var list lisp.ListBuilder
	for i, item := range items {
		if text, ok := item.(string); !ok {
			list.Add(item.(lisp.Value))
		} else if i%2 == 0 {
			list.Add(m.Intern(text))
		} else {
			list.Add(lisp.Str(text))
		}
	}
	return list.List()
}

func describeCertificate(m *vm.Machine, c *x509.Certificate) lisp.Value {
	hex := func(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% x", data), " ", ":") }
	key, key256, whole := sha1.Sum(c.RawSubjectPublicKeyInfo), sha256.Sum256(c.RawSubjectPublicKeyInfo), sha1.Sum(c.Raw)
	algorithm := c.PublicKeyAlgorithm.String()
	signature := c.SignatureAlgorithm.String()
	if hash, ok := strings.CutSuffix(signature, "-RSA"); ok {
		signature = "RSA-" + hash
	}
	level := "High"
	switch public := c.PublicKey.(type) {
	case *ecdsa.PublicKey:
		algorithm = "EC/ECDSA"
	case *rsa.PublicKey:
		if bits := public.N.BitLen(); bits < 2048 {
			level = "Low"
		} else if bits < 3072 {
			level = "Medium"
		}
	}
	fields := []any{":version", lisp.Int(c.Version), ":serial-number", hex(c.SerialNumber.Bytes()), ":issuer", c.Issuer.String(),
		":valid-from", c.NotBefore.Format(time.DateOnly), ":valid-to", c.NotAfter.Format(time.DateOnly), ":subject", c.Subject.String(),
		":public-key-algorithm", algorithm, ":certificate-security-level", level, ":signature-algorithm", signature,
		":public-key-id", "sha1:" + hex(key[:])}
	if m.Version >= since.KeyIDInSHA256 {
		fields = append(fields, ":public-key-id-sha256", "sha256:"+hex(key256[:]))
	}
	return plist(m, append(fields, ":certificate-id", "sha1:"+hex(whole[:]),
		":pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: c.Raw})))...)
}
