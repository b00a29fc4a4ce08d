package main

import (
	"context"
	"net/http"
	"time"
)

var (
	bare  = &http.Client{}
	timed = &http.Client{Timeout: time.Second}
	later = &http.Client{}
)

func call(given *http.Client, url string) {
	http.Get(url)  // want unbounded Get
	bare.Get(url)  // want unbounded (*Client).Get
	timed.Get(url) // want bounded (*Client).Get
	later.Get(url) // want bounded (*Client).Get
	given.Get(url) // want bounded (*Client).Get
}

func main() {
	later.Timeout = time.Second
	http.HandleFunc("/a", func(http.ResponseWriter, *http.Request) {
		req, _ := http.NewRequest("GET", "/", nil)
		bare.Do(req) // want unbounded (*Client).Do
	})
	http.HandleFunc("/b", func(_ http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), time.Second)
		defer cancel()
		req, _ := http.NewRequestWithContext(ctx, "GET", "/", nil)
		bare.Do(req) // want bounded (*Client).Do
	})
	open, guarded := &http.Server{}, &http.Server{ReadHeaderTimeout: time.Second}
	open.ListenAndServe()        // want unbounded (*Server).ListenAndServe
	guarded.ListenAndServe()     // want bounded (*Server).ListenAndServe
	http.ListenAndServe("", nil) // want unbounded ListenAndServe
}
