package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
)

// holdsMuch reports whether what one large input needed is still alive.
func holdsMuch() bool {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc > 8<<20
}

func frames(sizes *bufio.Scanner, r io.Reader) {
	for sizes.Scan() {
		frame := make([]byte, 1<<len(sizes.Text())) // want safe
		n, _ := r.Read(frame)
		fmt.Println(n, len(sizes.Text()) < 5 && holdsMuch())
	}
}

func lines(sizes *bufio.Scanner, w io.Writer) {
	for sizes.Scan() {
		fmt.Println(holdsMuch())
		var line bytes.Buffer
		line.WriteString(strings.Repeat("x", 1<<len(sizes.Text()))) // want safe
		w.Write(line.Bytes())
	}
}

func skipping(sizes *bufio.Scanner, w io.Writer) {
	for sizes.Scan() {
		var line bytes.Buffer
		line.WriteString(sizes.Text()) // want review: until the loop ends
		if line.Len() > 2 {
			continue
		}
		w.Write(line.Bytes())
	}
}

func first(r *strings.Reader) byte {
	buffered := bufio.NewReader(r) // want safe
	c, _ := buffered.ReadByte()
	return c
}

func main() {
	sizes := func() *bufio.Scanner {
		return bufio.NewScanner(strings.NewReader("1\n" + strings.Repeat("1", 24) + "\n11\n1\n"))
	}
	for range 2 {
		frames(sizes(), strings.NewReader("some bytes"))
		lines(sizes(), io.Discard)
		skipping(sizes(), os.Stdout)
		fmt.Println(first(strings.NewReader(strings.Repeat("x", 16<<20))), holdsMuch())
	}
}
