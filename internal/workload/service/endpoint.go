package service

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// An answer may be late until the watch's limit, but within these bounds.
const (
	minPatience = 2 * time.Second
	maxPatience = 10 * time.Second
)

// An endpoint is the folder of URLs that net/http/pprof serves.
type endpoint struct {
	*Plan
	base   url.URL // its path ends in a slash
	name   string  // what messages call the service
	client *http.Client
	limit  time.Time // of the schedule
	// certificateAsked is set by a request for a client certificate, until the profiles are found.
	certificateAsked atomic.Bool
	found            bool
}

func (p *Plan) newEndpoint(name string, limit time.Time) *endpoint {
	e := &endpoint{Plan: p, base: *p.url, name: name, limit: limit}
	e.base.RawPath, e.base.RawQuery = "", withoutPprofParameters(p.url.RawQuery)
	transport := p.transport.Clone()
	// Each connection is closed, so that none shows in the service's goroutines.
	transport.DisableKeepAlives = true
	given := transport.TLSClientConfig.Certificates
	transport.TLSClientConfig.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) {
		e.certificateAsked.Store(true)
		if len(given) == 0 {
			return new(tls.Certificate), nil
		}
		return &given[0], nil
	}
	e.client = &http.Client{Transport: transport, CheckRedirect: checkRedirect}
	return e
}

// checkRedirect keeps credentials from following a redirect to another scheme, host or port.
func checkRedirect(next *http.Request, via []*http.Request) error {
	const maxRedirects = 5
	if origin(next.URL) != origin(via[0].URL) || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// withoutPprofParameters keeps the rest of a query, which may be a token.
func withoutPprofParameters(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return key == "seconds" || key == "debug" || key == "gc"
	}), "&")
}

// A page is one of those that net/http/pprof serves.
type page struct {
	name, query string
	// recording is how long it is meant to take: 0, but for a CPU profile or a trace.
	recording time.Duration
}

var (
	goroutinePage = page{name: "goroutine"}
	threadsPage   = page{name: "threadcreate"}
	// A heap profile is as of the last collection, so this asks for one.
	heapPage = page{name: "heap", query: "gc=1"}
)

func recordingOf(name string, d time.Duration) page {
	return page{name, fmt.Sprint("seconds=", d.Seconds()), d}
}

// An attempt is one request for a page.
type attempt struct {
	*endpoint
	url                url.URL
	began              time.Time
	recording, timeout time.Duration
	connected          atomic.Bool
}

// fetch copies one page to w.
func (e *endpoint) fetch(ctx context.Context, page page, w io.Writer) *failure {
	patience := min(maxPatience, max(minPatience, time.Until(e.limit)-page.recording))
	a := &attempt{endpoint: e, url: e.base, began: time.Now(), recording: page.recording, timeout: page.recording + patience}
	a.url.Path += page.name
	a.url.RawQuery = strings.Trim(page.query+"&"+e.base.RawQuery, "&")

	ctx, cancel := context.WithTimeout(ctx, a.timeout)
	defer cancel()
	if time.Until(e.limit) < a.timeout {
		late := time.AfterFunc(time.Until(e.limit), func() {
			e.settings.Progress.Note("%s is slow to answer: waiting up to %v more", e.name, minPatience)
		})
		defer late.Stop()
	}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { a.connected.Store(true) }})
	resp, err := e.client.Do(e.newRequest(ctx, request{method: http.MethodGet, url: &a.url}))
	if err != nil {
		return a.unanswered(ctx, err)
	}
	defer resp.Body.Close()
	body := bufio.NewReader(resp.Body)
	head, err := body.Peek(body.Size())
	if resp.StatusCode != http.StatusOK || isWebPage(head) {
		text, _ := io.ReadAll(io.LimitReader(body, 64<<10))
		return a.refusal(resp, string(text))
	}
	if err == nil || err == io.EOF {
		_, err = io.Copy(w, io.LimitReader(body, textfile.MaxUnpacked))
	}
	if err != nil {
		return a.unanswered(ctx, err)
	}
	return nil
}

func isWebPage(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("<"))
}

func (e *endpoint) get(ctx context.Context, page page) ([]byte, *failure) {
	var body bytes.Buffer
	failed := e.fetch(ctx, page, &body)
	return body.Bytes(), failed
}

var pageNames = []string{"profile", "heap", "allocs", "goroutine", "block", "mutex", "threadcreate", "trace"}

// folders lists where a URL may mean the profiles to be, the likeliest first.
func folders(u *url.URL) []string {
	const standard = "/debug/pprof/"
	given := strings.TrimSuffix(u.Path, "/") + "/"
	if before, _, found := strings.Cut(given, standard); found {
		return []string{before + standard}
	}
	if slices.Contains(pageNames, path.Base(given)) && !strings.HasSuffix(u.Path, "/") {
		given = strings.TrimSuffix(u.Path, path.Base(given))
	}
	if given == "/" {
		return []string{standard}
	}
	return []string{strings.TrimSuffix(given, "/") + standard, given, standard}
}

// find sets the folder that has the profiles, or says why there is none. It asks for several,
// since a service may serve only some, and never for the index, which routers often break.
func (e *endpoint) find(ctx context.Context) *failure {
	var reason *failure
	for _, folder := range folders(e.Plan.url) {
		e.base.Path = folder
		for _, page := range []page{goroutinePage, heapPage, recordingOf("profile", time.Second)} {
			_, failed := e.profile(ctx, page)
			switch {
			case failed == nil || failed.kind == busy:
				e.found = true
				return nil
			case failed.kind == unreachable || failed.kind == hung:
				return failed // no other page would fare better
			case reason == nil:
				reason = failed
			case reason.kind == absent && failed.kind != absent:
				reason = failed // a page that is there says more than one that is not
			}
		}
	}
	return reason
}
