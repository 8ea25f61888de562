//go:build unix

package processes_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"elcdbg/internal/dev/oracle"
	"elcdbg/loader"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

type notices []string

func (*notices) Write(vm.Stream, []byte)   {}
func (*notices) Ask(string) (string, bool) { return "", false }
func (n *notices) Notice(text string)      { *n = append(*n, text) }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// evaluate gives the printed value of an expression or its error, and the notices.
func evaluate(t *testing.T, options loader.Options, history *vm.Log, expr string) (string, notices) {
	t.Helper()
	var told notices
	m := must(must(loader.NewSetup(t.Context(), options)).Machine(&told, history))
	defer m.Close()
	v, err := m.Run(func() (lisp.Value, error) { return m.Eval(must(loader.ReadExpression(m.Heap, expr)), lisp.T) })
	if err != nil {
		return err.Error(), told
	}
	return m.Prin1(v), told
}

// server counts its connections.
func server(t *testing.T, network, address string) (net.Addr, *atomic.Int32) {
	listener, count := must(net.Listen(network, address)), new(atomic.Int32)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			count.Add(1)
			conn.Close()
		}
	}()
	return listener.Addr(), count
}

func TestNothingOpensWithoutItsFlag(t *testing.T) {
	dir := t.TempDir()
	address, overTCP := server(t, "tcp", "127.0.0.1:0")
	_, overFile := server(t, "unix", filepath.Join(dir, "s"))
	port := address.(*net.TCPAddr).Port
	attempts := strings.NewReplacer("PORT", fmt.Sprint(port)).Replace(`(mapcar (lambda (form) (condition-case e (eval form t) (error (car e)))) '(
		(call-process "touch" nil nil nil "ran") (call-process "touch" nil 0 nil "ran") (call-process-region "" nil "touch" nil nil nil "ran")
		(make-process :name "a" :command '("touch" "ran")) (make-process :name "a" :command '("/bin/sh" "-c" "touch ran"))
		(progn (make-symbolic-link "/bin/sh" "true") (call-process (expand-file-name "true") nil nil nil "-c" "touch ran"))
		(locate-file-internal "touch" exec-path nil 1)
		(make-network-process :name "a" :host "127.0.0.1" :service PORT) (make-network-process :name "a" :host 'local :service PORT :nowait t)
		(make-network-process :name "a" :remote [127 0 0 1 PORT]) (make-network-process :name "a" :host 'local :service PORT :type 'datagram)
		(make-network-process :name "a" :server t :service t) (make-network-process :name "a" :family 'local :service "s")
		(make-network-process :name "a" :family 'local :service "new" :server t) (network-lookup-address-info "localhost")
		(signal-process (emacs-pid) 'usr1) (process-list)))`)
	const want = "(file-missing file-missing file-missing file-missing file-missing file-missing nil" +
		" permission-denied permission-denied permission-denied permission-denied permission-denied permission-denied permission-denied nil -1 nil)"
	for _, options := range []loader.Options{{}, {AllowRun: []string{"true"}, AllowNet: []string{"127.0.0.2:1", "./other"}}} {
		options.Emacs, options.Dir = "none", dir
		got, told := evaluate(t, options, nil, attempts)
		if names := must(os.ReadDir(dir)); got != want || len(names) != 1 || overTCP.Load()+overFile.Load() > 0 {
			t.Errorf("with %v: got %s, and the folder has %v", options.AllowRun, got, names)
		}
		for _, notice := range []string{
			`not allowed to run "touch", asked 5 times (--allow-run touch allows it)`,
			fmt.Sprintf(`not allowed to reach "127.0.0.1:%d", asked 4 times (--allow-net 127.0.0.1:%[1]d allows it)`, port),
		} {
			if strings.Count(strings.Join(told, "\n"), notice) != 1 {
				t.Errorf("the notices lack %q: %q", notice, told)
			}
		}
	}
}

func TestAFolderStandsForItsSockets(t *testing.T) {
	dir := t.TempDir()
	_, outside := server(t, "unix", filepath.Join(dir, "s"))
	if os.Mkdir(filepath.Join(dir, "in"), 0o700) != nil || os.Symlink("../s", filepath.Join(dir, "in", "link")) != nil {
		t.Fatal("cannot make the folder")
	}
	server(t, "unix", filepath.Join(dir, "in", "s"))
	got, _ := evaluate(t, loader.Options{Emacs: "none", Dir: dir, AllowNet: []string{"./in"}}, nil, `(mapcar
		(lambda (name) (condition-case e (processp (make-network-process :name "a" :family 'local :service name)) (error (car e))))
		'("in/s" "in/link" "in/../s"))`)
	if got != "(t permission-denied permission-denied)" || outside.Load() > 0 {
		t.Errorf("got %s", got)
	}
}

func TestAProgramCountsByItsFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("/bin/sh", filepath.Join(dir, "my shell")); err != nil {
		t.Fatal(err)
	}
	got, told := evaluate(t, loader.Options{Emacs: "none", Dir: dir, AllowRun: []string{"./my shell"}}, nil, `(progn
		(write-region "" nil "held") (write-region "exit 7" nil (concat temporary-file-directory "shared"))
		(list (call-process "sh" nil nil nil (concat temporary-file-directory "shared")) (call-process "sh" nil nil nil "-c" "test -e $0" "held")))`)
	if got != "(7 1)" || len(told) != 2 || !strings.Contains(told[1], "sh cannot see") || !strings.Contains(told[1], "--allow-write") {
		t.Errorf("got %s, with the notices %q", got, told)
	}
}

func TestASavedRunStartsNothing(t *testing.T) {
	const program = `(with-temp-buffer
		(let ((p (make-process :name "p" :buffer (current-buffer) :command '("sh" "-c" "echo $$ | tee ran; read x; echo $x"))))
		  (process-send-string p "é\n") (while (accept-process-output p)) (list (buffer-string) temporary-file-directory)))`
	dir, live, sealed := t.TempDir(), new(vm.Log), new(vm.Log)
	first, _ := evaluate(t, loader.Options{Emacs: "none", Dir: dir, AllowRun: []string{"sh"}}, live, program)
	live.Close()
	if err := sealed.UnmarshalBinary(must(live.MarshalBinary())); err != nil || os.Remove(filepath.Join(dir, "ran")) != nil {
		t.Fatal(first, err)
	}
	again, _ := evaluate(t, loader.Options{Emacs: "none"}, sealed, program)
	more, _ := evaluate(t, loader.Options{Emacs: "none", AllowRun: []string{vm.AllPrograms}}, sealed, `(call-process "touch" nil nil nil "ran")`)
	if names := must(os.ReadDir(dir)); again != first || !strings.Contains(first, "é\n\nProcess p finished") || len(names) > 0 || !strings.Contains(more, "replay") {
		t.Errorf("the run gave %s, the replay %s, another program %s; the folder has %v", first, again, more, names)
	}
}

// certificates returns an authority, as PEM, and what it has signed for localhost.
func certificates() ([]byte, tls.Certificate) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	from, to := time.Now().Add(-time.Hour), time.Now().Add(time.Hour)
	authority := &x509.Certificate{
		Subject: pkix.Name{CommonName: "authority"}, NotBefore: from, NotAfter: to,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}, NotBefore: from, NotAfter: to}
	own := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, authority, authority, key.Public(), key))}),
		tls.Certificate{PrivateKey: own, Certificate: [][]byte{must(x509.CreateCertificate(rand.Reader, leaf, authority, own.Public(), key))}}
}

func TestURLsAreFetchedAsInEmacs(t *testing.T) {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, strings.Repeat(r.URL.Path, 5000)) })
	authority, leaf := certificates()
	urls := []string{}
	for _, version := range []uint16{0, tls.VersionTLS12, tls.VersionTLS13} {
		s := httptest.NewUnstartedServer(handler)
		s.Config.ErrorLog, s.TLS = log.New(io.Discard, "", 0), &tls.Config{Certificates: []tls.Certificate{leaf}, MaxVersion: version}
		if t.Cleanup(s.Close); version == 0 {
			s.Start()
		} else {
			s.StartTLS()
		}
		urls = append(urls, `"`+strings.Replace(s.URL, "127.0.0.1", "localhost", 1)+`/page"`)
	}
	oracle.Each(t, func(t *testing.T, emacs oracle.Emacs) {
		home := t.TempDir()
		t.Setenv("HOME", home)
		t.Setenv("no_proxy", "localhost")
		if err := os.WriteFile(filepath.Join(home, "authority.pem"), authority, 0o600); err != nil {
			t.Fatal(err)
		}
		fetch := `(mapcar (lambda (url) (with-current-buffer (url-retrieve-synchronously url t t 60)
			(list url-http-response-status (md5 (current-buffer) url-http-end-of-headers)))) '(` + strings.Join(urls, " ") + `))`
		trusting := `(progn (require 'gnutls) (setq gnutls-trustfiles (list (expand-file-name "~/authority.pem"))) ` + fetch + `)`
		options := loader.Options{Emacs: emacs.Path, Env: oracle.Environment(), AllowNet: []string{"localhost"}}
		// Emacs now and then loses an answer over TLS, so it waits less, and asks again.
		retrying := strings.Replace(trusting, "(url-retrieve-synchronously url t t 60)",
			"(seq-some (lambda (seconds) (url-retrieve-synchronously url t t seconds)) '(2 2 4 8 16 32))", 1)
		want := emacs.Output(t, "--eval", "(progn (require 'seq) (prin1 "+retrying+"))")
		if got, told := evaluate(t, options, nil, trusting); got != want || strings.Count(want, "(200 ") != len(urls) {
			t.Errorf("got %s (%q), want %s", got, told, want)
		}
		if got, told := evaluate(t, options, nil, fetch); got == want || !strings.Contains(strings.Join(told, "\n"), "unknown authority") {
			t.Errorf("with an unknown authority: got %s (%q)", got, told)
		}
	})
}
