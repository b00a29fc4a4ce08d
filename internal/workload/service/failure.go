package service

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A trouble is a kind of failure to get a page.
type trouble uint8

const (
	other  trouble = iota
	absent         // the service does not serve it
	denied         // it wants credentials
	busy           // someone else is recording it
	hung
	gone
)

type failure struct {
	trouble trouble
	problem *problem.Error
}

func (f *failure) Error() string { return f.problem.Error() }

func is(err error, t trouble) bool {
	f, ok := errors.AsType[*failure](err)
	return ok && f.trouble == t
}

const (
	importAdvice     = `Import _ "net/http/pprof" and serve http.DefaultServeMux, or give the URL under which your router has the profiles. They are often on a port of their own.`
	credentialAdvice = "Give credentials with -header 'Authorization: ...' or -header 'Cookie: ...', or as http://user:password@host."
)

// unanswered explains a request that got no whole answer.
func (e *endpoint) unanswered(ctx context.Context, err error) *failure {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, unknownHost := errors.AsType[*net.DNSError](err)
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err // without the URL
	}
	switch {
	case unknownHost:
		return &failure{other, problem.New("the host of %s could not be found", e.name).Advise("Check its spelling.")}
	case ctx.Err() != nil:
		return &failure{hung, problem.New("%s did not answer within %v: it hangs, or is overloaded", e.name, e.patience).
			Advise("If it is stuck, kill -QUIT makes it print its goroutines and exit; pitstop diagnose reads that log.")}
	case isRefused(err):
		return &failure{gone, problem.New("nothing listens at %s: the connection was refused", e.name).
			Advise("Start the service, and check the port. In a container, the port must be published or forwarded.")}
	case isDropped(err):
		return &failure{gone, problem.New("%s closed the connection without a whole answer", e.name).Advise("See its log: it may have crashed, or it may not speak HTTP on this port.")}
	case untrusted:
		return &failure{other, problem.New("the certificate of %s is not trusted: %s", e.name, e.Scrub(err.Error())).
			Advise("Add its authority to the system's; on Linux, SSL_CERT_FILE may name it.")}
	case errors.Is(err, http.ErrSchemeMismatch):
		return &failure{other, problem.New("%s speaks plain HTTP", e.name).Advise("Begin the URL with http://.")}
	}
	return &failure{other, problem.New("cannot read from %s: %s", e.name, problem.Excerpt(e.Scrub(err.Error()), 1)).Advise("Check that the port speaks HTTP.")}
}

// isRefused goes by the words, since Windows has error numbers of its own.
func isRefused(err error) bool { return strings.Contains(err.Error(), "refused") }

func isDropped(err error) bool {
	op, ok := errors.AsType[*net.OpError](err)
	return ok && op.Op != "dial" || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || strings.Contains(err.Error(), "server closed")
}

var loginWords = regexp.MustCompile(`(?i)password|\b(log|sign)[ _-]?(in|on)\b|\b(sso|oauth2?|saml|authorize)\b`)

// refusal explains an answer that is not the page. It never repeats the body, which may echo a credential.
func (e *endpoint) refusal(resp *http.Response, body string) *failure {
	status, page := resp.StatusCode, resp.Request.URL.Path
	target, _ := resp.Location()
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return &failure{denied, problem.New("%s wants credentials, or others than were given: it answered %s", e.name, statusText(status)).Advise(credentialAdvice)}
	case status/100 == 3 && target != nil && loginWords.MatchString(target.Host+target.Path):
		return &failure{denied, problem.New("%s redirects to a login page at %s", e.name, target.Host).Advise(credentialAdvice)}
	case status/100 == 3 && target != nil:
		return &failure{other, problem.New("%s redirects to %s://%s, and pitstop follows no redirect to another host, nor one in circles", e.name, target.Scheme, target.Host).
			Advise("If the service is there, give that URL.")}
	case status == http.StatusNotFound:
		return &failure{absent, problem.New("%s does not serve net/http/pprof: %s is 404 Not Found", e.name, e.Scrub(page)).Advise(importAdvice)}
	case status == http.StatusOK && loginWords.MatchString(page+" "+body):
		return &failure{denied, problem.New("%s answered with a login page, not a profile", e.name).Advise(credentialAdvice)}
	case status == http.StatusOK:
		return e.notProfile("a web page")
	case strings.Contains(body, "already in use") || strings.Contains(body, "already enabled"):
		return &failure{busy, problem.New("another is already in progress at %s, and Go records one at a time", e.name).
			Advise("Wait for it to end, or pause the continuous profiler.")}
	case strings.Contains(body, "WriteTimeout"):
		return &failure{other, problem.New("it would take longer than the WriteTimeout of %s allows", e.name).Advise("Give a shorter -duration.")}
	case strings.Contains(body, "HTTP request to an HTTPS"):
		return &failure{other, problem.New("%s speaks HTTPS", e.name).Advise("Begin the URL with https://.")}
	}
	return &failure{other, problem.New("%s answered %s", e.name, statusText(status)).Advise("See its log, and that of any proxy in front of it.")}
}

func (e *endpoint) notProfile(what string) *failure {
	return &failure{absent, problem.New("%s does not serve net/http/pprof: %s has %s, not profiles", e.name, e.base.Path, what).Advise(importAdvice)}
}
