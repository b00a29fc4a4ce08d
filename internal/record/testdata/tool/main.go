package main

var kept []byte

//go:noinline
func work() { kept = make([]byte, 1<<20) }

//go:noinline
func prepare() { kept = make([]byte, 8<<20) }

func main() {
	for range 20 {
		work()
	}
}
