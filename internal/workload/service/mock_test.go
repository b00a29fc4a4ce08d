package service

import (
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
)

// The mock service runs on pipes, so that testing/synctest can give it a made-up clock.

const mockURL = "http://127.0.0.1:1"

type pipeListener chan net.Conn

func (l pipeListener) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipeListener) Close() error { close(l); return nil }

func (l pipeListener) Addr() net.Addr { return new(net.TCPAddr) }

// visit watches a server for three seconds, unless the options say otherwise. Call it within synctest.Test.
func visit(t *testing.T, server *http.Server, url string, o Options) (*Observation, error) {
	dir, err := scratch.New()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dir.Remove() })
	if o.Duration == 0 {
		o.Duration = 3 * time.Second
	}
	plan, err := NewPlan(url, o)
	if err != nil {
		t.Fatal(err)
	}
	listener := make(pipeListener)
	server.ErrorLog = log.New(io.Discard, "", 0)
	go server.Serve(listener)
	t.Cleanup(func() {
		server.Close()
		time.Sleep(time.Hour) // for handlers to end
	})
	plan.transport.DialContext = func(_ context.Context, _, address string) (net.Conn, error) {
		if "http://"+address != mockURL {
			t.Errorf("a request went to %s", address)
		}
		near, far := net.Pipe()
		listener <- far
		return near, nil
	}
	return plan.Record(t.Context(), workload.Settings{}, dir, variant.Variant{})
}

// writeProfile writes one sample in main.work, which has value in every column, or none for 0.
func writeProfile(w io.Writer, value int64, columns ...string) {
	fn := &pprof.Function{ID: 1, Name: "main.work", Filename: "main.go"}
	loc := &pprof.Location{ID: 1, Line: []pprof.Line{{Function: fn, Line: 3}}}
	p := &pprof.Profile{Function: []*pprof.Function{fn}, Location: []*pprof.Location{loc}, PeriodType: &pprof.ValueType{}, Period: 1, TimeNanos: time.Now().UnixNano(), Comments: []string{"hunter2"}}
	for _, column := range columns {
		p.SampleType = append(p.SampleType, &pprof.ValueType{Type: column})
	}
	if value > 0 {
		p.Sample = []*pprof.Sample{{
			Location: p.Location, Value: slices.Repeat([]int64{value}, len(columns)),
			Label: map[string][]string{"token": {"hunter2"}}, NumLabel: map[string][]int64{"hunter2": {1}},
		}}
	}
	p.Write(w)
}

var heapColumns = []string{profile.AllocObjects, profile.AllocBytes, profile.InuseObjects, profile.InuseBytes}

// A special may answer in the mock's place, and reports whether it did.
type special func(w http.ResponseWriter, r *http.Request, page string) bool

// mock serves as a service would that has no thread counts, and its contention profiles off.
// It allocates 100 bytes between heap profiles.
func mock(instead special) *http.Server {
	var heaps atomic.Int64
	return &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recording, _ := time.ParseDuration(r.FormValue("seconds") + "s")
		switch page := path.Base(r.URL.Path); {
		case instead != nil && instead(w, r, page):
		case page == "profile":
			time.Sleep(recording)
			writeProfile(w, 5, profile.SampleCount, profile.CPUTime)
		case page == "trace":
			sleep(r.Context(), recording)
			io.WriteString(w, "go 1.26 trace")
		case page == "heap":
			writeProfile(w, 1000+100*heaps.Add(1), heapColumns...)
		case page == "goroutine":
			writeProfile(w, 3, "goroutine")
		case page == "mutex" && r.FormValue("debug") == "1":
			io.WriteString(w, "--- mutex:\nsampling period=0\n")
		case page == "block" || page == "mutex":
			writeProfile(w, 0, profile.Contentions, profile.Delay)
		default:
			http.NotFound(w, r)
		}
	})}
}

// mockWith is a mock that gives all but the requests for profiles to a handler.
func mockWith(handler http.HandlerFunc) *http.Server {
	return mock(func(w http.ResponseWriter, r *http.Request, _ string) bool {
		isLoad := !strings.HasPrefix(r.URL.Path, "/debug/")
		if isLoad {
			handler(w, r)
		}
		return isLoad
	})
}

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

func abort(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func wantWarning(t *testing.T, seen *Observation, want string) {
	t.Helper()
	if warnings := strings.Join(seen.Warnings, "\n"); !strings.Contains(warnings, want) || strings.Contains(warnings, "hunter2") {
		t.Errorf("want %q among the warnings:\n%s", want, warnings)
	}
}
