package main

import (
	"fmt"
	"os"
)

func readInt() (n int) {
	fmt.Scan(&n) // want review: no other package
	return n
}

func rule(n int) {
	if n%3 == 0 {
		fmt.Println()
	}
}

func run() int {
	for i := range 10 {
		fmt.Printf("%d %d,", i, readInt()) // want review: no other package
		rule(i)
	}
	return 0
}

func main() {
	os.Stdout.WriteString("table\n")
	os.Exit(run())
}
