package service

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// writeProfile writes one sample in main.work, which has value in every column, or none for 0.
func writeProfile(w io.Writer, value int64, columns ...string) {
	fn := &pprof.Function{ID: 1, Name: "main.work", Filename: "main.go"}
	loc := &pprof.Location{ID: 1, Line: []pprof.Line{{Function: fn, Line: 3}}}
	p := &pprof.Profile{Function: []*pprof.Function{fn}, Location: []*pprof.Location{loc}, PeriodType: &pprof.ValueType{}, Period: 1, TimeNanos: time.Now().UnixNano()}
	for _, column := range columns {
		p.SampleType = append(p.SampleType, &pprof.ValueType{Type: column})
	}
	if value > 0 {
		p.Sample = []*pprof.Sample{{Location: p.Location, Value: slices.Repeat([]int64{value}, len(columns)), Label: map[string][]string{"token": {"hunter2"}}}}
	}
	p.Write(w)
}

// pretend serves as a service would that has no trace and no contention profiles.
// It allocates 100 bytes between heap profiles. special may answer instead.
func pretend(t *testing.T, special func(w http.ResponseWriter, r *http.Request, page string) bool) *httptest.Server {
	var heaps atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch page := path.Base(r.URL.Path); {
		case special != nil && special(w, r, page):
		case page == "pprof":
			io.WriteString(w, "<html>"+indexTitle)
		case page == "profile":
			writeProfile(w, 5, profile.SampleCount, profile.CPUTime)
		case page == "heap":
			writeProfile(w, 1000+100*heaps.Add(1), profile.AllocObjects, profile.AllocBytes, profile.InuseObjects, profile.InuseBytes)
		case page == "goroutine":
			writeProfile(w, 3, "goroutine")
		case page == "mutex" && r.FormValue("debug") == "1":
			io.WriteString(w, "--- mutex:\nsampling period=0\n")
		case page == "block" || page == "mutex":
			writeProfile(w, 0, profile.Contentions, profile.Delay)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server
}

func visit(t *testing.T, url string, o Options, patience time.Duration) (*Observation, error) {
	dir, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dir.Remove() })
	o.Duration = time.Second
	plan, err := NewPlan(url, o)
	if err != nil {
		t.Fatal(err)
	}
	plan.patience = patience
	return plan.Watch(context.Background(), progress.New(io.Discard, 0, false), dir, plan.Name())
}

const (
	patient = time.Minute
	// impatient is for a server that does hang.
	impatient = 3 * time.Second
)

func TestOnlyReadsWithoutLoad(t *testing.T) {
	t.Parallel()
	server := pretend(t, func(w http.ResponseWriter, r *http.Request, _ string) bool {
		if user, password, _ := r.BasicAuth(); r.Method != http.MethodGet || !strings.HasPrefix(r.URL.Path, "/debug/pprof/") || user+password+r.FormValue("key") != "annhunter2hunter2" {
			t.Errorf("got %s %s from %s", r.Method, r.URL, user)
		}
		return false
	})
	seen, err := visit(t, strings.Replace(server.URL, "//", "//ann:hunter2@", 1)+"/debug/pprof/profile?seconds=30&key=hunter2", Options{}, patient)
	if err != nil {
		t.Fatal(err)
	}
	if off := seen.Evidence[0].Off; !slices.Equal(off, []string{"block", "mutex", "threadcreate", "trace"}) {
		t.Errorf("turned off: %v", off)
	}
	heap := seen.Find(profile.Heap)
	if allocated, held := heap.Total(heap.Column(profile.AllocBytes)), heap.Total(heap.Column(profile.InuseBytes)); allocated != 100*steps || held != 1100+100*steps {
		t.Errorf("got %d bytes allocated during the watch, and %d held at its end", allocated, held)
	}
	var kept bytes.Buffer
	(&report.Report{Evidence: seen.Evidence, Warnings: seen.Warnings}).WriteJSON(&kept)
	for _, p := range seen.Profiles {
		parsed, _ := pprof.ParseData(p.Data)
		kept.WriteString(parsed.String())
	}
	if strings.Contains(kept.String(), "hunter2") {
		t.Errorf("a credential is kept:\n%s", &kept)
	}
}

func TestWhyNothingCouldBeCollected(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another port was followed") }))
	t.Cleanup(elsewhere.Close)
	for want, handler := range map[string]http.HandlerFunc{
		"404 Not Found": http.NotFound,
		"wants credentials": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.Header.Get("X-Key"), http.StatusUnauthorized)
		},
		"a login page, not": func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, `<html><input type="password">`) },
		"redirects to a login page": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, elsewhere.URL+"/login?k=hunter2", http.StatusFound)
		},
		"follows no redirect":      func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, elsewhere.URL, http.StatusFound) },
		"has a web page":           func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "<!doctype html>Welcome") },
		"has something else":       func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "ok") },
		"answered 502 Bad Gateway": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"closed the connection":    func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"did not answer within":    func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"connection was refused":   nil,
	} {
		server := httptest.NewServer(handler)
		if handler == nil {
			server.Close()
		}
		patience := patient
		if want == "did not answer within" {
			patience = 100 * time.Millisecond
		}
		_, err := visit(t, server.URL+"?key=hunter2", Options{Headers: []string{"X-Key: hunter2"}}, patience)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
		server.Close()
	}
}

func TestKeepsWhatCameBeforeTrouble(t *testing.T) {
	t.Parallel()
	for want, trouble := range map[string]func(w http.ResponseWriter, r *http.Request, page string) bool{
		"another is already in progress": func(w http.ResponseWriter, _ *http.Request, page string) bool {
			if page == "profile" {
				http.Error(w, "Could not enable CPU profiling: cpu profiling already in use", http.StatusInternalServerError)
			}
			return page == "profile"
		},
		"went away midway":         func(http.ResponseWriter, *http.Request, string) bool { panic(http.ErrAbortHandler) },
		"stopped answering midway": func(_ http.ResponseWriter, r *http.Request, _ string) bool { <-r.Context().Done(); return true },
		"restarted": func(w http.ResponseWriter, _ *http.Request, page string) bool {
			if page == "heap" {
				writeProfile(w, 7, profile.AllocObjects, profile.AllocBytes, profile.InuseObjects, profile.InuseBytes)
			}
			return page == "heap"
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			var begun atomic.Bool // the first snapshot is over
			server := pretend(t, func(w http.ResponseWriter, r *http.Request, page string) bool {
				if page == "profile" {
					begun.Store(true)
				}
				return begun.Load() && trouble(w, r, page)
			})
			seen, err := visit(t, server.URL, Options{}, impatient)
			if err != nil {
				t.Fatal(err)
			}
			if warnings := strings.Join(seen.Warnings, "\n"); !strings.Contains(warnings, want) || seen.Find(profile.Heap) == nil || seen.Evidence[1].Goroutines != 3 {
				t.Errorf("got %d profiles, evidence %v and warnings:\n%s", len(seen.Profiles), seen.Evidence, warnings)
			}
		})
	}
}

func TestLoad(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect to another port was followed") }))
	defer elsewhere.Close()
	var served, inFlight atomic.Int64
	server := pretend(t, func(w http.ResponseWriter, r *http.Request, page string) bool {
		if strings.HasPrefix(r.URL.Path, "/debug/") {
			return false
		}
		defer inFlight.Add(-1)
		if served.Add(1); inFlight.Add(1) > 2 {
			t.Error("more requests are in flight than there are clients")
		}
		body, _ := io.ReadAll(r.Body)
		switch got := fmt.Sprint(r.Method, " ", r.Host, " ", r.Header.Get("Content-Type"), " ", string(body)); {
		case page == "away":
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		case page == "broken":
			w.WriteHeader(http.StatusInternalServerError)
		case got != "POST shop.test application/json {}":
			t.Errorf("got %s", got)
		}
		return true
	})
	body := filepath.Join(t.TempDir(), "order.json")
	os.WriteFile(body, []byte("{}"), 0o666)
	const rate = 100
	start := time.Now()
	seen, err := visit(t, server.URL, Options{Loads: []string{"POST /order", "GET /broken", server.URL + "/away"}, Clients: 2, Rate: rate, BodyFile: body, Headers: []string{"Host: shop.test"}}, patient)
	if err != nil {
		t.Fatal(err)
	}
	var sent int64
	for i, outcome := range []string{"200 OK", "500 Internal Server Error", "302 Found"} {
		load := seen.Evidence[i].LoadFacts
		sent += load.Requests
		if load.Requests == 0 || load.Outcomes[outcome] != load.Requests || (load.Errors == load.Requests) != (i == 1) || len(load.Latency) == 0 {
			t.Errorf("%s: got %+v", seen.Evidence[i].Source, load)
		}
	}
	if most := 1 + rate*time.Since(start).Seconds(); sent != served.Load() || float64(sent) > most {
		t.Errorf("%d requests are reported, %d were served, and the rate allows %.0f", sent, served.Load(), most)
	}
	if warnings := strings.Join(seen.Warnings, "\n"); !strings.Contains(warnings, "/broken failed (500") || !strings.Contains(warnings, "follows no redirect") {
		t.Errorf("got warnings:\n%s", warnings)
	}
}
