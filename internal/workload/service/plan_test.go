package service

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestBadOptions(t *testing.T) {
	const service = "http://127.0.0.1:1"
	load := []string{"GET /"}
	for _, c := range []struct {
		url  string
		o    Options
		want string
	}{
		{service, Options{Duration: time.Millisecond}, "from 1s to 1h"},
		{service, Options{Rate: 5}, "there is no -load"},
		{service, Options{Loads: load, Clients: -1}, "-clients is -1"},
		{service, Options{Loads: load, Rate: -1}, "sends nothing"},
		{service, Options{Loads: []string{"GET /a b"}}, "not a method and a path"},
		{service, Options{Loads: []string{"GET"}}, "not a method and a path"},
		{service, Options{Loads: load, BodyFile: "x"}, "not sent with GET"},
		{service, Options{Loads: []string{"PUT /"}, BodyFile: "missing"}, "cannot read -body"},
		{service, Options{Headers: []string{"Bearer hunter2"}}, "-header number 1"},
		{service, Options{Headers: []string{"A: hunter2\r\nB: c"}}, "-header number 1"},
		{service, Options{Loads: []string{"PUT /"}, BodyFile: `{"password": "hunter2"}`}, "cannot read -body"},
		{service, Options{KeyFile: "x"}, "there is no -cert"},
		{service, Options{CertFile: "plan.go"}, "cannot use the client certificate"},
		{service, Options{CAFile: "plan.go"}, "holds no certificate"},
		{"", Options{Loads: load}, "no port to send it to"},
		{"", Options{Loads: []string{"127.0.0.1:{port}/"}}, "nothing tells the server which port"},
		{service, Options{Loads: []string{"http://127.0.0.1:{port}/"}}, "a running one was named"},
		{"ftp://ann:hunter2@host", Options{}, "only HTTP"},
		{"http://ann:hunter2%@host", Options{}, "not a valid URL"},
		{"http://ann:/hunter2@host", Options{}, "not a valid URL"},
		{"http://ann.b:#hunter2@host", Options{}, "not a valid URL"},
		{"http://ann:12/hunter2@host", Options{}, "not a valid URL"},
	} {
		if c.o.Duration == 0 {
			c.o.Duration = time.Second
		}
		if _, err := NewPlan(c.url, c.o); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s %+v: got %v, want %q", c.url, c.o, err, c.want)
		}
	}
}

func TestWhereProfilesAreLookedFor(t *testing.T) {
	for path, want := range map[string]string{
		"":                         "/debug/pprof/",
		"/debug/pprof":             "/debug/pprof/",
		"/api/debug/pprof/profile": "/api/debug/pprof/",
		"/admin/heap":              "/admin/debug/pprof/ /admin/ /debug/pprof/",
	} {
		if got := strings.Join(folders(&url.URL{Path: path}), " "); got != want {
			t.Errorf("%q: got %s, want %s", path, got, want)
		}
	}
}

func TestIsURL(t *testing.T) {
	for arg, want := range map[string]bool{"localhost:6060": true, ":6060": true, "[::1]:80/x": true, "a:b@host:1": true, "a:b@host": true, "host/x?key=1": true, "m/cmd@v1": false, "HTTPS://host": true, "./...": false, "net/http": false, `C:\cpu`: false} {
		if IsURL(arg) != want {
			t.Errorf("IsURL(%q) is %v", arg, !want)
		}
	}
}

func TestCredentialsOfAnySpellingAreHidden(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		secret := func() string {
			const signs = "@:/?#%&=+ ~é"
			return fmt.Sprintf("K%d%cK%d", random.Uint32(), []rune(signs)[random.IntN(12)], random.Uint32())
		}
		password, key, bearer := secret(), secret(), secret()
		u := url.URL{Scheme: "http", User: url.UserPassword("ann", password), Host: "127.0.0.1:1"}
		p, err := NewPlan(u.String(), Options{Duration: time.Second, Loads: []string{"get /a?key=" + url.QueryEscape(key)}, Headers: []string{"Authorization: Bearer " + bearer}})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		shown := fmt.Sprint(p.requests[0].name, " ", p.Harmless(password+" "+key+" "+url.QueryEscape(key)+" "+bearer))
		if sent, _ := p.requests[0].url.User.Password(); strings.Contains(shown, "K") || sent != password {
			t.Fatalf("seed %d: shows %q, and sends the password %q for %q", seed, shown, sent, password)
		}
	}
}

func TestOnlyPlainWordsOfALoadAreShown(t *testing.T) {
	for load, want := range map[string]string{
		"/api/v2/listOrders/42/index.html?page=2": "/api/v2/listOrders/42/index.html?page=***",
		"/a;session=swordfish/b":                  "/a;***/b",
		"/hooks/T024BE7LD/xoxb-8fj3k/send":        "/hooks/***/***/send",
		"/bot123456:AAHdqTcvCH1vGW/getMe":         "/***:***/***",
		"/?c2VjcmV0Cg==&swordfish#swordfish":      "/?***=***&***",
	} {
		p, err := NewPlan("http://ann:x@127.0.0.1:1", Options{Duration: time.Second, Loads: []string{load}})
		if err != nil {
			t.Fatal(err)
		}
		if got := p.requests[0].name; got != "GET http://127.0.0.1:1"+want {
			t.Errorf("%s is shown as %s", load, got)
		}
	}
}

func TestWhatAServiceRepeatsIsHidden(t *testing.T) {
	body := filepath.Join(t.TempDir(), "login.json")
	os.WriteFile(body, []byte(`{"password": "walrus"}`), 0o666)
	basic := "Authorization: basic " + base64.StdEncoding.EncodeToString([]byte("otter:"))
	p, err := NewPlan("http://badger:x@127.0.0.1:1", Options{Duration: time.Second, Loads: []string{"POST /?k=%68eron"}, BodyFile: body, Headers: []string{basic, "X-Key: stoat"}})
	if err != nil {
		t.Fatal(err)
	}
	// The last was never sent: it is another client's.
	got := p.Harmless("GET /checkout: badger otter user-heron (walrus) stoat. sk_live_4eC39HqLyj")
	if want := "GET /checkout: *** *** *** (***) *** ***"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestScheduleStaysWithinAQuarter(t *testing.T) {
	for d := time.Second; d <= maxDuration; d += d / 10 {
		s := scheduleFor(d)
		if all := s.warmUp + s.measure + s.trace + s.rest; all > d+d/4 || s.measure < d/3 {
			t.Errorf("%v is divided into %+v", d, s)
		}
	}
}

func TestAPathMayHoldAnAtSign(t *testing.T) {
	if _, err := NewPlan("http://web:8080", Options{Duration: time.Second, Loads: []string{"/users?mail=a@example.com"}}); err != nil {
		t.Error(err)
	}
}

// FuzzPlan checks that no path leads to another host.
func FuzzPlan(f *testing.F) {
	for _, path := range []string{"a?b=c", "/other.example/x", "@other.example", `\other.example`, "#@other.example"} {
		f.Add(path, "Name: value")
	}
	f.Fuzz(func(t *testing.T, path, header string) {
		p, err := NewPlan("http://127.0.0.1:1", Options{Duration: time.Second, Loads: []string{"GET /" + path}, Headers: []string{header}})
		if err == nil && !slices.Equal(p.addresses(), []string{"127.0.0.1:1"}) {
			t.Fatalf("/%s goes to %v", path, p.addresses())
		}
	})
}
