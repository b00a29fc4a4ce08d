package answers

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
)

func asItIs(text string) string { return text }

func TestTexts(t *testing.T) {
	stamped := []string{`{"id":"a1f0","at":"04:17:47","n":7,"name":"mira"}`, `{"id":"9c2e","at":"04:17:48","n":12,"name":"mira"}`}
	lists := []string{"<h1>Today's orders</h1> ab <p>Total of all</p> end", "<h1>Today's orders</h1> cd ef gh ij kl mn op qr st uv wx yz 01 <p>Total of all</p> end"}
	for _, c := range []struct {
		olds      []string
		now, want string
	}{
		{[]string{"ticket 2"}, "ticket 2", ""},
		{[]string{"ticket 2", "ticket 2"}, "ticket 1", `differs at byte 7: "2" is now "1"`},
		{[]string{"a b"}, "a  b", `differs at byte 2: "b" is now " "`},
		{[]string{"a\n"}, "a", `ends at byte 1, where it went on with "\n"`},
		{[]string{""}, "100%", `goes on with "100%" at byte 0, where it ended`},
		{stamped, `{"id":"77b3","at":"04:18:01","n":140,"name":"mira"}`, ""},
		{stamped, `{"id":"77b3","at":"04:18:01","n":140,"name":"Mira"}`, `differs at byte 45: "mira" is now "Mira"`},
		{stamped, `{"id":"","at":"04:18:01","n":140,"name":"mira"}`, `differs at byte 7: "a1f0" is now "\""`},
		{stamped, `{"id":"77b3","at":"04:18:01","n":null,"name":"mira"}`, `differs at byte 33: "7" is now "null"`},
		{[]string{"sid=a1; Secure", "sid=b2; Secure"}, "id=c3; Secure", `differs at byte 0: "sid" is now "id"`},
		{[]string{"[a,b,c]", "[c,a,b]"}, "[b,c,a]", ""},
		{[]string{"[a,b,c]", "[c,a,b]"}, "[b,c,c]", `lacks a "a"`},
		{lists, "<h1>Today's orders</h1> x y <p>Total of all</p> end", ""},
		{lists, "<h1>Their orders</h1> x y <p>Total of all</p> end", `differs at byte 4: "Today" is now "Their"`},
		{lists, "<h1>Today's orders</h1> x y <p>Total</p> end", `no longer ends with " <p>Total of all</p> end"`},
		{[]string{"\x01a\x02b\x03c", "xyzzy\x04"}, "", "had about 6 bytes and now has 0"},
	} {
		got := ""
		if m, _ := compareText(c.olds, c.now); m != nil {
			got = m.describe(asItIs)
		}
		if got != c.want {
			t.Errorf("%q after %q: got %q, want %q", c.now, c.olds, got, c.want)
		}
	}
}

func TestRandomPartsAreNoDifference(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		bytes := func(n int) []byte {
			data := make([]byte, n)
			for i := range data {
				data[i] = byte(random.Uint32())
			}
			return data
		}
		for name, text := range map[string]func() string{
			"bytes": func() string { return string(bytes(64)) },
			"token": func() string { return `{"token":"` + base64.StdEncoding.EncodeToString(bytes(7)) + `"}` },
			"float": func() string { return fmt.Sprint("[", random.NormFloat64()/1e4, "]") },
			"list":  func() string { return fmt.Sprint(random.Perm(1 + random.IntN(30))) },
		} {
			// As the callers do, it asks the old side again while there is a difference.
			now, olds := text(), []string{text()}
			m, _ := compareText(olds, now)
			for m != nil && len(olds) < 12 {
				olds = append(olds, text())
				m, _ = compareText(olds, now)
			}
			if m != nil {
				t.Errorf("seed %d: the %s %s", seed, name, m.describe(asItIs))
			}
		}
	}
}

// logOf runs a made-up server: three requests in order, and twenty under load.
func logOf(serve func(n int, header http.Header) (status, body string)) *Log {
	r := &Request{Name: "GET /", Statuses: map[string]int{}}
	for n := range 23 {
		resp := &http.Response{Header: http.Header{}, Request: new(http.Request)}
		status, body := serve(n, resp.Header)
		a := New(status, resp, []byte(body))
		if n < 3 {
			r.InOrder = append(r.InOrder, a)
			continue
		}
		r.Keep(a)
		r.Statuses[status]++
	}
	return &Log{Requests: []*Request{r}, Harmless: asItIs}
}

func TestRuns(t *testing.T) {
	ids := 0
	desk := func(n int, header http.Header) (status, body string) {
		ids++
		header.Set("Date", fmt.Sprint(ids))
		header.Set("X-Id", fmt.Sprint("id", ids))
		header.Set("Content-Type", "text/plain")
		return "200 OK", fmt.Sprint("mira has ticket ", n)
	}
	olds := []*Log{logOf(desk), logOf(desk)}
	if difference, varies := Compare(olds, logOf(desk)); difference != "" || strings.Join(varies, ",") != "the header X-Id" {
		t.Errorf("the same server gives %q, and varies in %q", difference, varies)
	}
	for want, change := range map[string]func(n int, header http.Header, status, body *string){
		"GET / got 200 OK and now gets 404 Not Found": func(_ int, _ http.Header, status, _ *string) { *status = "404 Not Found" },
		"lacks the header Content-Type":               func(_ int, h http.Header, _, _ *string) { h.Del("Content-Type") },
		"has a new header, Vary":                      func(_ int, h http.Header, _, _ *string) { h.Set("Vary", "*") },
		`"text/plain" is now "text/html"`:             func(_ int, h http.Header, _, _ *string) { h.Set("Content-Type", "text/html") },
		"the header X-Id of the answer to GET / was":  func(_ int, h http.Header, _, _ *string) { h.Set("X-Id", "id0") },
		"when it is sent again, the body":             func(_ int, _ http.Header, _, body *string) { *body = "mira has ticket 0" },
		`under load, the body of the answer to GET / differs at byte 0: "mira" is now "bo"`: func(n int, _ http.Header, _, body *string) {
			if n > 20 {
				*body = "bo has ticket 1"
			}
		},
		"under load, GET / got connection closed, which it never did before": func(n int, _ http.Header, status, _ *string) {
			if n == 12 {
				*status = "connection closed"
			}
		},
	} {
		now := logOf(func(n int, header http.Header) (status, body string) {
			status, body = desk(n, header)
			change(n, header, &status, &body)
			return status, body
		})
		if got, _ := Compare(olds, now); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMoreErrorsAreADifference(t *testing.T) {
	refusing := func(errors int) *Log {
		return &Log{Requests: []*Request{{Statuses: map[string]int{"200 OK": 1000 - errors, "429 Too Many Requests": errors}, Errors: errors}}}
	}
	if got := CompareStatuses([]*Log{refusing(100)}, refusing(120)); got != "" {
		t.Errorf("chance gives %q", got)
	}
	if got, want := CompareStatuses([]*Log{refusing(100)}, refusing(300)), "under load, 300 of 1000 requests got an error, where about 100 did before"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
