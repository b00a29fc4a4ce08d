package service

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// senderTo returns a sender to a mock. Call it within synctest.Test.
func senderTo(t *testing.T, o Options, handler http.HandlerFunc) *sender {
	plan, err := newPlan(mockURL, o)
	if err != nil {
		t.Fatal(err)
	}
	listener, server := make(pipeListener), &http.Server{Handler: handler}
	go server.Serve(listener)
	plan.transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener <- far
		return near, nil
	}
	plan.port = 1
	s := plan.newSender(true)
	t.Cleanup(func() {
		s.close()
		server.Close()
	})
	return s
}

func TestEveryRequestIsSentEquallyOften(t *testing.T) {
	for _, size := range []size{{count: 31}, {length: time.Second}} {
		synctest.Test(t, func(t *testing.T) {
			s := senderTo(t, Options{Loads: []string{"/slow", "/quick", "/none"}}, func(w http.ResponseWriter, r *http.Request) {
				switch r.URL.Path {
				case "/slow":
					time.Sleep(100 * time.Millisecond)
				case "/none":
					http.NotFound(w, r)
				}
			})
			b := s.sendBatch(t.Context(), size)
			each := b.sent / 3
			got := fmt.Sprint(s.log.Requests[0].Statuses, s.log.Requests[1].Statuses, s.log.Requests[2].Statuses, b.facts.Errors)
			if want := fmt.Sprintf("map[200 OK:%d] map[200 OK:%[1]d] map[404 Not Found:%[1]d] %[1]d", each); got != want || each < 11 {
				t.Errorf("%+v: got %s, want %s", size, got, want)
			}
		})
	}
}

func TestLatencyRunsFromWhenARequestWasDue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var served atomic.Int64
		s := senderTo(t, Options{Loads: []string{"/"}, Clients: 1, Rate: 10}, func(http.ResponseWriter, *http.Request) {
			if served.Add(1) == 1 {
				time.Sleep(time.Second)
			}
		})
		// The first ten requests wait 1s, 0.9s and so on for the one stall.
		b := s.sendBatch(t.Context(), size{length: 2 * time.Second})
		if b.sent != 20 || b.latency.Total != 5500*time.Millisecond {
			t.Errorf("%d requests took %v in all", b.sent, b.latency.Total)
		}
	})
}

func TestWhatIsKeptOfAnAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := senderTo(t, Options{Loads: []string{"/packed", "/long"}}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/long" {
				io.WriteString(w, strings.Repeat("x", 100))
				return
			}
			w.Header().Set("Content-Encoding", "gzip")
			packer := gzip.NewWriter(w)
			defer packer.Close()
			io.WriteString(packer, "see "+r.Host)
		})
		s.bodies.limit = 50
		if a, _ := s.ask(t.Context(), s.clients[0], s.requests[0]); string(a.Body) != "see 127.0.0.1:{port}" {
			t.Errorf("got %q", a.Body)
		}
		if a, _ := s.ask(t.Context(), s.clients[0], s.requests[1]); !strings.HasPrefix(string(a.Body), strings.Repeat("x", 50)+"\nthe rest has the digest ") {
			t.Errorf("got %q", a.Body)
		}
	})
}
