// Package answers holds what a server answered in one run, and compares that with
// other runs, less whatever those vary by themselves: dates, ids, the order of a map.
package answers

import (
	"bytes"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// A Log is all that a server answered in one run.
type Log struct {
	// Requests has one entry for each request of the load, in the same order in every run.
	Requests []*Request
	// Harmless returns what may be shown of a text that the server wrote.
	Harmless func(string) string
}

// A Request is what one request was answered, each time that it was sent.
type Request struct {
	Name string // "GET http://127.0.0.1:8080/items"
	// InOrder holds the answers that a fresh server gave to one client. They can be
	// compared one by one, even where they depend on the requests before them.
	InOrder []Answer
	// UnderLoad holds a few of the answers that it gave to many clients, no two alike.
	UnderLoad []Answer
	// Statuses counts the answers under load by their Status. Errors of them were errors.
	Statuses map[string]int
	Errors   int
}

// An Answer is one response.
type Answer struct {
	// Status is "200 OK", or why there was no whole answer: "connection closed".
	Status string
	// Header has the values of each header and trailer, a line each.
	Header map[string]string
	Body   []byte
}

// ofTheClock matches the headers that give the time of day, or the server's own
// timing. Rounded, that can be the same in every old run, and it is meant to change.
var ofTheClock = regexp.MustCompile(`^(Date|Server-Timing|X-Runtime|X-.*(Response-Time|Process(ing)?-Time|Duration|Elapsed|Latency).*)$`)

// New returns the part of a response that is compared.
func New(status string, resp *http.Response, body []byte) Answer {
	a := Answer{Status: status, Header: map[string]string{}, Body: body}
	for _, header := range []http.Header{resp.Header, resp.Trailer} {
		for name, values := range header {
			a.Header[name] = strings.Join(values, "\n")
			if ofTheClock.MatchString(name) {
				a.Header[name] = ""
			}
		}
	}
	// The body itself is compared, whether it came with a length or in chunks.
	if resp.Request.Method != http.MethodHead {
		delete(a.Header, "Content-Length")
	}
	return a
}

func (a Answer) equal(b Answer) bool {
	return a.Status == b.Status && bytes.Equal(a.Body, b.Body) && maps.Equal(a.Header, b.Header)
}

// MostUnderLoad bounds the answers in UnderLoad.
const MostUnderLoad = 8

// Keep adds an answer to UnderLoad, unless it is there. Of many, the first and the latest stay.
func (r *Request) Keep(a Answer) {
	if slices.ContainsFunc(r.UnderLoad, a.equal) {
		return
	}
	if len(r.UnderLoad) == MostUnderLoad {
		r.UnderLoad = slices.Delete(r.UnderLoad, MostUnderLoad/2, MostUnderLoad/2+1)
	}
	r.UnderLoad = append(r.UnderLoad, a)
}

func (r *Request) all() []Answer { return slices.Concat(r.InOrder, r.UnderLoad) }

func (r *Request) sentUnderLoad() (n int) {
	for _, count := range r.Statuses {
		n += count
	}
	return n
}
