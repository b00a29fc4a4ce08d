package service

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A failure says why a page could not be had. It gives what was seen; a likely reason goes in the advice.
type failure struct {
	kind          failureKind
	cause, advice string
}

type failureKind uint8

const (
	other       failureKind = iota
	absent                  // the service does not serve the page
	busy                    // someone else is recording it
	hung                    // no answer came in time
	dropped                 // the connection ended before the answer did
	unreachable             // there was no connection to ask on
)

func fail(kind failureKind, advice, format string, args ...any) *failure {
	return &failure{kind, fmt.Sprintf(format, args...), advice}
}

func (f *failure) err() error { return problem.New("%s", f.cause).Advise("%s", f.advice) }

const (
	importAdvice      = `Import _ "net/http/pprof" and serve http.DefaultServeMux, or give the URL under which your router has the profiles. They are often on a port of their own.`
	credentialAdvice  = "Give credentials with -header 'Authorization: ...' or -header 'Cookie: ...', or as http://user:password@host."
	certificateAdvice = "Give one that it accepts with -cert FILE and -key FILE."
	shorterAdvice     = "A timeout such as http.TimeoutHandler, WriteTimeout or a proxy's may end long requests: give a shorter -duration."
	logAdvice         = "See its log, and that of any proxy in front of it."
)

// unanswered explains a request that got no whole answer.
func (a *attempt) unanswered(ctx context.Context, err error) *failure {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err // without the URL
	}
	if _, ok := err.(*os.PathError); ok {
		return fail(other, "Check TMPDIR.", "cannot save the answer of %s: %v", a.name, err)
	}
	if f := a.tlsFailure(err); f != nil {
		return f
	}
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return fail(unreachable, "Check its spelling, and the network.", "the host of %s could not be looked up: %s", a.name, dns.Err)
	}
	timeout := a.timeout.Round(100 * time.Millisecond)
	switch {
	case ctx.Err() != nil && !a.connected.Load():
		return fail(unreachable, "Check the host and the port, and any firewall on the way.", "no connection to %s was made within %v", a.name, timeout)
	case ctx.Err() != nil:
		return fail(hung, "If it is stuck, kill -QUIT makes it print its goroutines and exit; pitstop diagnose reads that log.",
			"%s did not answer within %v", a.name, timeout)
	case isRefused(err):
		return fail(unreachable, "Start the service, and check the port. In a container, the port must be published or forwarded.",
			"nothing listens at %s: the connection was refused", a.name)
	case isDropped(err):
		return a.droppedConnection(err)
	case !a.connected.Load():
		return fail(unreachable, "Check the URL, and the network.", "cannot connect to %s: %v", a.name, err)
	}
	// What net/http quotes is the service's text, and may repeat a credential.
	words, _, _ := strings.Cut(err.Error(), `"`)
	return fail(other, "Check that the port speaks HTTP. If it speaks HTTPS, begin the URL with https://.", "cannot read the answer of %s: %s", a.name, strings.Trim(words, ": "))
}

func (a *attempt) droppedConnection(err error) *failure {
	how := "closed"
	if strings.Contains(err.Error(), "reset") {
		how = "reset"
	}
	advice := logAdvice
	switch {
	case a.wantsCertificate():
		// Its alert can be lost in the reset.
		return fail(dropped, certificateAdvice, "%s asked for a client certificate, and then %s the connection", a.name, how)
	case a.recording > 0:
		advice = shorterAdvice
	case !a.found:
		advice = "See its log, and check that the port speaks " + strings.ToUpper(a.url.Scheme) + "."
	}
	return fail(dropped, advice, "%s %s the connection without a whole answer%s", a.name, how, a.after())
}

// after says when a recording failed, which shows the timeout if there is one.
func (a *attempt) after() string {
	if a.recording == 0 {
		return ""
	}
	return fmt.Sprintf(", %v into a recording of %v", time.Since(a.began).Round(100*time.Millisecond), a.recording)
}

// wantsCertificate is false once the profiles are found, since a service may ask for a certificate and do without.
func (e *endpoint) wantsCertificate() bool { return e.certificateAsked.Load() && !e.found }

// tlsFailure returns nil for an error that is not of TLS.
func (a *attempt) tlsFailure(err error) *failure {
	if invalid, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		advice := "Give its authority's certificate with -cacert FILE."
		if _, wrongName := errors.AsType[x509.HostnameError](err); wrongName {
			advice = "Use one of the certificate's names in the URL."
		} else if _, broken := errors.AsType[x509.CertificateInvalidError](err); broken {
			advice = "Renew it, or check this machine's clock."
		}
		return fail(unreachable, advice, "the certificate of %s is not trusted: %v", a.name, invalid.Err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](err); ok {
		return fail(unreachable, "Check the port.", "%s answered with something that is not TLS", a.name)
	}
	if errors.Is(err, http.ErrSchemeMismatch) {
		return fail(unreachable, "Begin the URL with http://.", "%s speaks plain HTTP", a.name)
	}
	alert := alertIn(err)
	switch {
	case alert == "":
		return nil
	case !a.wantsCertificate():
		return fail(unreachable, logAdvice, "%s ended the TLS connection: %s", a.name, alert)
	case a.opts.CertFile == "":
		return fail(unreachable, certificateAdvice, "%s wants a client certificate: %s", a.name, alert)
	}
	return fail(unreachable, certificateAdvice, "%s did not accept the client certificate: %s", a.name, alert)
}

// alertIn returns the TLS alert that the other side sent, or "". It goes by the words, since HTTP/2 keeps no more.
func alertIn(err error) string {
	_, alert, _ := strings.Cut(err.Error(), "remote error: tls: ")
	return alert
}

// isRefused goes by the words, since Windows has error numbers of its own.
func isRefused(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op == "dial" && strings.Contains(op.Err.Error(), "refused")
}

// droppedWords are those of errors that net/http does not export.
var droppedWords = regexp.MustCompile(`server closed|stream error|GOAWAY|connection lost|could not be established`)

func isDropped(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "dial"
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || droppedWords.MatchString(err.Error())
}

var passwordField = regexp.MustCompile(`(?i)type=["']?password`)

var loginPath = regexp.MustCompile(`(?i)\b(log|sign)[ _-]?(in|on)\b|\b(sso|oauth2?|saml|authorize)\b`)

// refusal explains an answer that is not the page. It never repeats the body, which may echo a credential.
func (a *attempt) refusal(resp *http.Response, body string) *failure {
	status, page := resp.StatusCode, displayPath(&a.url)
	if target, err := resp.Location(); err == nil && status/100 == 3 {
		return a.redirect(target)
	}
	denials := []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden}
	switch {
	case status == http.StatusOK && loginPath.MatchString(resp.Request.URL.Path):
		return a.redirect(resp.Request.URL)
	case status == http.StatusOK && passwordField.MatchString(body):
		return fail(other, credentialAdvice, "%s answered with a login page, not a profile", a.name)
	case status == http.StatusOK:
		return a.notProfile(&a.url, "a web page")
	case status == http.StatusNotFound:
		return fail(absent, importAdvice, "%s does not serve %s: it answered 404 Not Found", a.name, page)
	case strings.Contains(body, "profiling already in use") || strings.Contains(body, "tracing is already enabled"):
		return fail(busy, "Wait for it to end, or pause the continuous profiler.", "another is already in progress at %s, and Go records one at a time", a.name)
	case strings.Contains(body, "exceeds server's WriteTimeout"):
		return fail(other, "Give a shorter -duration.", "it would take longer than the WriteTimeout of %s allows", a.name)
	case strings.Contains(body, "HTTP request to an HTTPS") || strings.Contains(body, "sent to HTTPS port"): // Go's words, and nginx's
		return fail(unreachable, "Begin the URL with https://.", "%s speaks HTTPS", a.name)
	case a.wantsCertificate() && a.opts.CertFile == "" && slices.Contains(denials, status):
		return fail(other, certificateAdvice+" Or: "+credentialAdvice, "%s asked for a client certificate, got none, and answered %s", a.name, statusText(status))
	case status == http.StatusUnauthorized:
		return fail(other, credentialAdvice, "%s wants credentials, or others than were given: it answered %s", a.name, statusText(status))
	case status == http.StatusForbidden:
		return fail(other, credentialAdvice+" Some services give their profiles only to their own machine.", "%s answered %s for %s", a.name, statusText(status), page)
	case a.recording > 0 && (status >= http.StatusInternalServerError || status == http.StatusRequestTimeout):
		return fail(other, shorterAdvice, "%s answered %s%s", a.name, statusText(status), a.after())
	}
	return fail(other, logAdvice, "%s answered %s for %s", a.name, statusText(status), page)
}

// redirect explains one that did not lead to the page.
func (a *attempt) redirect(target *url.URL) *failure {
	switch {
	case loginPath.MatchString(target.Host + target.Path):
		return fail(other, credentialAdvice, "%s redirects to a login page at %s", a.name, a.displayTarget(target))
	case origin(target) == origin(&a.url):
		return fail(other, "Mend the redirect, or give the port that serves the profiles without one.", "%s redirects %s again and again", a.name, displayPath(&a.url))
	}
	return fail(other, "If the service is there, give that URL.",
		"%s redirects to %s, and pitstop follows no redirect to another scheme, host or port", a.name, a.displayTarget(target))
}

// displayTarget writes where a service redirects to.
func (p *Plan) displayTarget(u *url.URL) string {
	return u.Scheme + "://" + u.Host + p.Harmless(displayPath(u))
}

func (e *endpoint) notProfile(page *url.URL, what string) *failure {
	return fail(absent, importAdvice, "%s has %s at %s, not a profile", e.name, what, displayPath(page))
}

func statusText(status int) string {
	return strings.TrimSpace(fmt.Sprint(status, " ", http.StatusText(status)))
}
