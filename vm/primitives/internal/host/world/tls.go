package world

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"time"
)

// Security is what a TLS client needs. The server's certificate is always checked.
type Security struct {
	Host    string
	Trusted [][]byte    // PEM, beside the system's authorities
	Keys    [][2][]byte // the client's own: PEM of a key and of its certificate
}

// Peer is what a handshake settled.
type Peer struct {
	Protocol, Suite string
	Certificates    [][]byte
}

func (s *Security) shakeHands(ctx context.Context, conn net.Conn) (net.Conn, *Peer, error) {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	for _, text := range s.Trusted {
		roots.AppendCertsFromPEM(text)
	}
	config := &tls.Config{ServerName: s.Host, RootCAs: roots}
	for _, pair := range s.Keys {
		own, err := tls.X509KeyPair(pair[1], pair[0])
		if err != nil {
			return nil, nil, err
		}
		config.Certificates = append(config.Certificates, own)
	}
	client := tls.Client(conn, config)
	if err := client.HandshakeContext(ctx); err != nil {
		return nil, nil, err
	}
	state := client.ConnectionState()
	peer := &Peer{Protocol: tls.VersionName(state.Version), Suite: tls.CipherSuiteName(state.CipherSuite)}
	for _, certificate := range state.PeerCertificates {
		peer.Certificates = append(peer.Certificates, certificate.Raw)
	}
	return client, peer, nil
}

// Secure starts TLS on a connection. The event Connected or Failed follows.
func (w *World) Secure(id int, security *Security) {
	c, err := w.find(id)
	if err != nil || c.socket == nil || c.socket.conn == nil {
		return
	}
	conn, reading := c.socket.conn, c.socket.reading
	go func() {
		_ = conn.SetReadDeadline(time.Now()) // If it is closed, the handshake says so.
		<-reading
		_ = conn.SetReadDeadline(time.Time{})
		w.establish(context.Background(), c, conn, security, false)
	}()
}
