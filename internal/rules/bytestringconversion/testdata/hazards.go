package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strings"
)

func inFirstClause(b []byte) (sum int) {
	i := 0
	for s := string(b); i < 2; i++ { // want advice
		sum += int(s[i])
		b[i+1] = 0
	}
	return sum
}

func spoil(b []byte) int {
	b[0]++
	return 0
}

func overtaken(s string, b []byte) (bool, int) {
	return bytes.Equal([]byte(s), b), spoil(b) // want advice
}

type tokens struct{ *bufio.Scanner }

func (tokens) Bytes() []byte { return nil }

func embedded(t tokens) int {
	t.Scan()
	return len(t.Text()) // want advice
}

func repeated(buf *bytes.Buffer) {
	tail := buf.Bytes()[1:]
	buf.WriteString(string(tail)) // want review: lie in the buffer
}

type masked struct{ io.WriteCloser }

func (m masked) Write(p []byte) (int, error) {
	for i := range p {
		p[i] ^= 1
	}
	return fmt.Println(p)
}

func send(w io.WriteCloser, s string, times int) {
	for range times {
		w.Write([]byte(s)) // want advice
	}
}

func main() {
	send(masked{}, "a", 1)
	buf := bytes.NewBufferString("abc")
	repeated(buf)
	fmt.Println(inFirstClause([]byte{1, 2, 3}), embedded(tokens{bufio.NewScanner(strings.NewReader("abc"))}), buf)
	fmt.Println(overtaken("a", []byte{'a'}))
}
