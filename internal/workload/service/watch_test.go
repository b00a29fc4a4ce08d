package service

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
)

func TestOnlyReadsWithoutLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := mock(func(w http.ResponseWriter, r *http.Request, page string) bool {
			user, password, _ := r.BasicAuth()
			if got := fmt.Sprint(r.Method, r.URL.Path, user, password, r.FormValue("key")); got != "GET/debug/pprof/"+page+"annhunter2hunter2" || page == "cmdline" {
				t.Errorf("got %s", got)
			}
			return false
		})
		seen, err := visit(t, server, "ann:hunter2@127.0.0.1:1/debug/pprof/profile?seconds=30&key=hunter2", Options{})
		if err != nil {
			t.Fatal(err)
		}
		if off := seen.Evidence[0].Off; !slices.Equal(off, []string{"block", "mutex", "threadcreate"}) {
			t.Errorf("turned off: %v", off)
		}
		heap := seen.Find(profile.Heap)
		if allocated, held := heap.Total(heap.Column(profile.AllocBytes)), heap.Total(heap.Column(profile.InuseBytes)); allocated != 100*steps || held != 1100+100*steps {
			t.Errorf("got %d bytes allocated during the watch, and %d held at its end", allocated, held)
		}
		var kept strings.Builder
		(&report.Report{Evidence: seen.Evidence, Warnings: seen.Warnings}).WriteJSON(&kept)
		for _, p := range seen.Profiles {
			parsed, _ := pprof.ParseData(p.Data)
			parsed.WriteUncompressed(&kept)
		}
		if strings.Contains(kept.String(), "hunter2") {
			t.Errorf("a credential is kept:\n%q", &kept)
		}
	})
}

// onPage lets a handler answer for one page.
func onPage(name string, handler http.HandlerFunc) special {
	return func(w http.ResponseWriter, r *http.Request, page string) bool {
		if page == name {
			handler(w, r)
		}
		return page == name
	}
}

// afterASecond lets a handler answer all that is asked from then on.
func afterASecond(handler http.HandlerFunc) special {
	from := time.Now().Add(time.Second)
	return func(w http.ResponseWriter, r *http.Request, _ string) bool {
		isTime := time.Now().After(from)
		if isTime {
			handler(w, r)
		}
		return isTime
	}
}

func TestKeepsWhatCameBeforeTrouble(t *testing.T) {
	for want, server := range map[string]func() *http.Server{
		"another is already in progress": func() *http.Server {
			return mock(onPage("profile", func(w http.ResponseWriter, _ *http.Request) {
				http.Error(w, "Could not enable CPU profiling: cpu profiling already in use", http.StatusInternalServerError)
			}))
		},
		"503 Service Unavailable, 1.5s into a recording of 2s. " + shorterAdvice: func() *http.Server {
			return &http.Server{Handler: http.TimeoutHandler(mock(nil).Handler, 1500*time.Millisecond, "")}
		},
		"504 Gateway Timeout, 1s into a recording of 2s. " + shorterAdvice: func() *http.Server {
			return mock(onPage("profile", func(w http.ResponseWriter, _ *http.Request) {
				time.Sleep(time.Second)
				w.WriteHeader(http.StatusGatewayTimeout)
			}))
		},
		"without a whole answer, 2s into a recording of 2s. " + shorterAdvice: func() *http.Server {
			return &http.Server{Handler: mock(nil).Handler, WriteTimeout: time.Second}
		},
		"does not serve /debug/pprof/block: it answered 404": func() *http.Server { return mock(onPage("block", http.NotFound)) },
		"has a web page at /debug/pprof/trace": func() *http.Server {
			return mock(onPage("trace", func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "<html>") }))
		},
		"ended midway, after 1.3s: " + mockURL + " closed the connection": func() *http.Server { return mock(afterASecond(abort)) },
		"ended midway, after 3.8s: " + mockURL + " did not answer":        func() *http.Server { return mock(afterASecond(hang)) },
		"totals fell": func() *http.Server {
			return mock(afterASecond(func(w http.ResponseWriter, r *http.Request) {
				if strings.HasSuffix(r.URL.Path, "heap") {
					writeProfile(w, 7, heapColumns...)
				} else {
					writeProfile(w, 3, "goroutine")
				}
			}))
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			seen, err := visit(t, server(), mockURL, Options{})
			if err != nil {
				t.Fatal(err)
			}
			wantWarning(t, seen, want)
			if seen.Find(profile.Heap) == nil || seen.Evidence[1].Goroutines != 3 {
				t.Errorf("%s: got %d profiles, and evidence %v", want, len(seen.Profiles), seen.Evidence)
			}
		})
	}
}

func TestNoCostIsGivenThatWasNotMeasured(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		seen, err := visit(t, mock(onPage("profile", http.NotFound)), mockURL, Options{Loads: []string{"/"}, Rate: 10})
		if err != nil {
			t.Fatal(err)
		}
		if _, hasCPU := seen.PerOp[report.UnitTime]; hasCPU || seen.Evidence[1].PerRequest != nil {
			t.Errorf("with no CPU profile, a request costs %v", seen.PerOp)
		}
	})
}

func TestAWatchEndsInTime(t *testing.T) {
	slow := func(http.ResponseWriter, *http.Request, string) bool {
		time.Sleep(150 * time.Millisecond)
		return false
	}
	for name, c := range map[string]struct {
		server func() *http.Server
		o      Options
		most   time.Duration
	}{
		"the shortest":        {func() *http.Server { return mockWith(http.NotFound) }, Options{Duration: time.Second}, 1250 * time.Millisecond},
		"a budget":            {func() *http.Server { return mockWith(http.NotFound) }, Options{Duration: time.Minute, Budget: 4 * time.Second}, 5 * time.Second},
		"a load that hangs":   {func() *http.Server { return mockWith(hang) }, Options{Duration: 4 * time.Second}, 5 * time.Second},
		"a service that does": {func() *http.Server { return mock(afterASecond(hang)) }, Options{Duration: 4 * time.Second}, 5 * time.Second},
		"a slow one":          {func() *http.Server { return mock(slow) }, Options{Duration: 4 * time.Second}, 5*time.Second + 150*time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			c.o.Loads, c.o.Rate = []string{"/"}, 20
			if _, err := visit(t, c.server(), mockURL, c.o); err != nil || time.Since(start) > c.most {
				t.Errorf("%s: took %v, with the error %v", name, time.Since(start), err)
			}
		})
	}
}
