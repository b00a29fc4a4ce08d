// Command comment is the last step of action/comment/action.yml. It posts the
// runs in a folder on their pull request, and takes the rest from the runner's environment.
//
//	comment NAME FOLDER
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/pitstop/pitstop/internal/output/github"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: comment NAME FOLDER")
		os.Exit(2)
	}
	done, err := github.Comment(context.Background(), os.Getenv, os.Args[1], os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "pitstop:", err)
		os.Exit(2)
	}
	fmt.Println(done)
}
