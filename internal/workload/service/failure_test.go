package service

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestWhyNothingCouldBeCollected(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			io.WriteString(w, body)
		}
	}
	redirect := func(to string) http.HandlerFunc { return http.RedirectHandler(to, http.StatusFound).ServeHTTP }
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found":                     http.NotFound,
		"wants credentials":                 answer(401, "hunter2"),
		"answered 403 Forbidden":            answer(403, "hunter2"),
		"answered 502 Bad Gateway":          answer(502, "address already in use"),
		"a login page, not":                 answer(200, `<html><input type="password">`),
		"has a web page":                    answer(200, `<!doctype html>Welcome. <a href="/login">Log in</a>`),
		"has something else":                answer(200, "ok"),
		"redirects to a login page":         redirect("http://127.0.0.1:2/login?k=hunter2"),
		"follows no redirect":               redirect("http://127.0.0.1:2/hunter2"),
		"again and again":                   redirect("/loop"),
		"failed to parse Location header\n": redirect("http://%hunter2"),
		"closed the connection":             abort,
		"did not answer within 3.8s":        hang,
		"malformed HTTP response\n": func(w http.ResponseWriter, _ *http.Request) {
			conn, _, _ := http.NewResponseController(w).Hijack()
			io.WriteString(conn, "hunter2\r\n")
			conn.Close()
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			_, err := visit(t, &http.Server{Handler: handler}, mockURL+"?key=hunter2", Options{Headers: []string{"X-Key: hunter2"}})
			wantError(t, err, want)
		})
	}
}

func TestOneProfileIsEnough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := mock(func(w http.ResponseWriter, r *http.Request, page string) bool {
			if page != "profile" {
				http.Redirect(w, r, r.URL.Path, http.StatusMovedPermanently)
			}
			return page != "profile"
		})
		if seen, err := visit(t, server, mockURL, Options{}); err != nil || len(seen.Profiles) != 1 {
			t.Errorf("got %v, %v", seen, err)
		}
	})
}

// find looks for the profiles. dial, if set, replaces the network.
func find(t *testing.T, url string, o Options, dial func(context.Context) error) error {
	o.Duration = time.Minute
	p, err := NewPlan(url, o)
	if err != nil {
		t.Fatal(err)
	}
	if dial != nil {
		p.transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
			return nil, &net.OpError{Op: "dial", Err: dial(ctx)}
		}
	}
	if failed := p.newEndpoint("it", time.Now().Add(time.Hour)).find(t.Context()); failed != nil {
		return failed.err()
	}
	return nil
}

func TestWhyThereWasNoConnection(t *testing.T) {
	for want, err := range map[string]error{
		"looked up: no such host":                &net.DNSError{Err: "no such host"},
		"looked up: connection refused":          &net.DNSError{Err: "connection refused"},
		"the connection was refused":             os.NewSyscallError("connect", errors.New("connection refused")),
		"cannot connect to it: dial: no route":   errors.New("no route to host"),
		"no connection to it was made within 10": nil,
	} {
		synctest.Test(t, func(t *testing.T) {
			wantError(t, find(t, mockURL, Options{}, func(context.Context) error {
				if err == nil {
					time.Sleep(time.Minute)
					return os.ErrDeadlineExceeded
				}
				return err
			}), want)
			time.Sleep(time.Minute)
		})
	}
}

func TestTLS(t *testing.T) {
	// Each server has httptest's certificate, which is its own authority and serves as the client's too.
	file := filepath.Join(t.TempDir(), "all.pem")
	serve := func(config *tls.Config, http2 bool) string {
		s := httptest.NewUnstartedServer(mock(nil).Handler)
		s.TLS, s.EnableHTTP2, s.Config.ErrorLog = config, http2, log.New(io.Discard, "", 0)
		s.StartTLS()
		t.Cleanup(s.Close)
		key, _ := x509.MarshalPKCS8PrivateKey(s.TLS.Certificates[0].PrivateKey)
		os.WriteFile(file, append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600)
		return s.URL
	}
	trusting, showing := Options{CAFile: file}, Options{CAFile: file, CertFile: file}
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		for _, http2 := range []bool{false, true} {
			strict := serve(&tls.Config{MaxVersion: version, ClientAuth: tls.RequireAnyClientCert}, http2)
			wantError(t, find(t, strict, trusting, nil), "a client certificate")
			if err := find(t, strict, showing, nil); err != nil {
				t.Error(err)
			}
			wary := serve(&tls.Config{MaxVersion: version, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}, http2)
			wantError(t, find(t, wary, showing, nil), certificateAdvice)
		}
	}
	optional := serve(&tls.Config{ClientAuth: tls.RequestClientCert}, false)
	if err := find(t, optional, trusting, nil); err != nil {
		t.Error(err)
	}
	wantError(t, find(t, optional, Options{}, nil), "-cacert")
	wantError(t, find(t, strings.Replace(optional, "https", "http", 1), Options{}, nil), "https://")
	plain := httptest.NewServer(nil)
	defer plain.Close()
	wantError(t, find(t, strings.Replace(plain.URL, "http", "https", 1), Options{}, nil), "speaks plain HTTP")
}
