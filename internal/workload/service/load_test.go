package service

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

func TestLoadSendsWhatWasAskedFor(t *testing.T) {
	body := filepath.Join(t.TempDir(), "order.json")
	os.WriteFile(body, []byte("{}"), 0o666)
	synctest.Test(t, func(t *testing.T) {
		slots := make(chan bool, 2)
		server := mockWith(func(_ http.ResponseWriter, r *http.Request) {
			select {
			case slots <- true:
				defer func() { <-slots }()
			default:
				t.Error("more requests are in flight than there are clients")
			}
			body, _ := io.ReadAll(r.Body)
			got := fmt.Sprint(r.Method, " ", r.Host, r.URL, " ", r.Header.Get("Content-Type"), string(body))
			if got != "POST shop.test/order application/json{}" && got != "GET shop.test/a " && got != "GET shop.test/b " {
				t.Errorf("got %q", got)
			}
			time.Sleep(time.Millisecond)
		})
		seen, err := visit(t, server, mockURL, Options{Loads: []string{"POST /order", "GET /a", mockURL + "/b"}, Clients: 2, Rate: 100, BodyFile: body, Headers: []string{"Host: shop.test"}})
		if err != nil {
			t.Fatal(err)
		}
		var throughput float64
		for _, load := range seen.Evidence[:3] {
			throughput += load.Throughput
			if load.Requests == 0 || load.Errors != 0 || load.Latency[0].Seconds != 0.001 {
				t.Errorf("%s: got %+v", load.Source, load.LoadFacts)
			}
		}
		if throughput < 99 || throughput > 101 {
			t.Errorf("got %v requests a second", throughput)
		}
	})
}

// loadOf loads a server that gives every third request to a handler, and counts those and the others.
func loadOf(t *testing.T, third http.HandlerFunc) (seen *Observation, thirds, others int64) {
	var mu sync.Mutex
	server := mockWith(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		isThird := (thirds+others)%3 == 2
		if isThird {
			thirds++
		} else {
			others++
		}
		mu.Unlock()
		time.Sleep(time.Millisecond)
		if isThird {
			third(w, r)
		}
	})
	seen, err := visit(t, server, mockURL, Options{Loads: []string{"/"}, Rate: 50})
	if err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	return seen, thirds, others
}

func TestEachRequestIsCountedOnce(t *testing.T) {
	redirect := func(to string, status int) http.HandlerFunc {
		return http.RedirectHandler(to, status).ServeHTTP
	}
	for _, c := range []struct {
		outcome string
		handler http.HandlerFunc
		warning string // "" where the outcome is no error
	}{
		{"connection closed", abort, "failed (connection closed)"},
		{"no answer by the end", hang, "failed (no answer by the end)"},
		{"404 Not Found", http.NotFound, "failed (404 Not Found)"},
		{"answer cut off", func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "9") }, "failed (answer cut off)"},
		{"302 Found", redirect("/login?key=hunter2", http.StatusFound), "was redirected to " + mockURL + "/login."},
		{"307 Temporary Redirect", redirect("http://127.0.0.1:2/", http.StatusTemporaryRedirect), "was redirected to http://127.0.0.1:2/."},
		{"304 Not Modified", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNotModified) }, ""},
		{"204 No Content", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Connection", "close")
			w.WriteHeader(http.StatusNoContent)
		}, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			seen, thirds, others := loadOf(t, c.handler)
			want := report.LoadFacts{Requests: thirds + others, Outcomes: map[string]int64{"200 OK": others, c.outcome: thirds}}
			if c.warning != "" {
				want.Errors = thirds
			}
			got := seen.Evidence[0].LoadFacts
			if got.Requests != want.Requests || got.Errors != want.Errors || !maps.Equal(got.Outcomes, want.Outcomes) {
				t.Errorf("got %+v, want %+v", got, want)
			}
			wantWarning(t, seen, c.warning)
		})
	}
}

func TestNoErrorIsOfTheLoadsOwnMaking(t *testing.T) {
	for name, server := range map[string]*http.Server{
		"slow answers that are in flight at the end": mockWith(func(http.ResponseWriter, *http.Request) { time.Sleep(900 * time.Millisecond) }),
		"idle connections that the service closes":   mockWith(func(http.ResponseWriter, *http.Request) {}),
	} {
		synctest.Test(t, func(t *testing.T) {
			seen, err := visit(t, &http.Server{Handler: server.Handler, IdleTimeout: 7 * time.Millisecond}, mockURL, Options{Loads: []string{"/"}, Rate: 20})
			if err != nil || seen.Evidence[0].Errors != 0 {
				t.Errorf("%s: got %+v, %v", name, seen.Evidence[0].LoadFacts, err)
			}
		})
	}
}
