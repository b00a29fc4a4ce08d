// go 1.25
package main

import (
	"bufio"
	"fmt"
	"net"
	"strings"
	"sync"
)

func accept(l net.Listener, handle func(net.Conn)) {
	for {
		conn, err := l.Accept()
		if err != nil {
			return
		}
		go handle(conn) // miss: connections come one at a time
	}
}

func receive(conn net.PacketConn) ([]byte, error) {
	packet := make([]byte, 512)
	n, _, err := conn.ReadFrom(packet)
	return packet[:n], err
}

func answer(conn net.PacketConn, running func() bool, handle func([]byte)) {
	for running() {
		if packet, err := receive(conn); err == nil {
			go handle(packet) // miss: so do requests
		}
	}
}

func lines(in *bufio.Scanner, handle func(string)) {
	for in.Scan() {
		go handle(in.Text()) // want advice: out of sight
	}
}

// A batch would split the text again for each word.
func lengths(text string) []int {
	out := make([]int, len(text))
	var wg sync.WaitGroup
	for i, word := range strings.Fields(text) {
		wg.Go(func() { out[i] = len(word) }) // want review
	}
	wg.Wait()
	return out
}

func main() {
	fmt.Println(lengths("a bc"))
}
