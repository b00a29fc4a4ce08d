// Package web is apart from the other subjects, because net/http makes every link slow.
package web

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
)

var rounds = 100

// padding never runs. Its size moves the code that follows it.
//
//go:noinline
func padding(x int) int {
	// statements
	return x
}

func init() {
	if len(os.Args) > 1000 {
		rounds = padding(len(os.Args))
	}
}

var handle = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)

// Greet is an HTTP handler.
func Greet(w http.ResponseWriter, r *http.Request) {
	for i := range rounds {
		name := r.URL.Query().Get("name")
		if !handle.MatchString(name) {
			http.Error(w, "bad name", http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprintf(w, "<p>Hello, %s. Your ticket is %d.</p>", name, 1000+i)
	}
}
