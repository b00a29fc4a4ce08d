package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// These methods break their contracts, so an interface may hold one that could tell used memory from new.

type recorder struct{ chunks [][]byte }

func (r *recorder) Write(p []byte) (int, error) {
	r.chunks = append(r.chunks, p)
	return len(p), nil
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { return len(p), nil }

type raw struct{ text []byte }

func (r *raw) UnmarshalJSON(data []byte) error {
	r.text = data
	return nil
}

func send(w io.Writer, text string) {
	frame := make([]byte, 8<<10) // want review: keeps it
	w.Write(frame[:copy(frame, text)])
}

func drain(w io.Writer, text string) {
	var buf bytes.Buffer
	buf.WriteString(text) // want review: keeps it
	buf.WriteTo(w)
}

func head(r io.Reader) string {
	block := make([]byte, 8<<10) // want review: keeps it
	n, _ := io.ReadFull(r, block)
	return string(block[:n])
}

func decode(text string) (n int) {
	data := make([]byte, 0, 8<<10) // want review: keeps it
	json.Unmarshal(append(data, text...), &n)
	return n
}

func pipe(w io.Writer, r io.Reader) {
	io.Copy(w, r) // want review: never calls it
}

func note(r *recorder, text string) {
	bw := bufio.NewWriter(r) // want review: never calls it
	bw.WriteString(text)
	bw.Flush()
}

var word = regexp.MustCompile(`\w+`)

func words(text string) (all [][]byte) {
	data := make([]byte, 0, 128<<10) // want review: keeps it
	word.ReplaceAllFunc(append(data, text...), func(b []byte) []byte {
		all = append(all, b)
		return nil
	})
	return all
}

func source(text string) (io.Reader, int) { return strings.NewReader(text), 16 }

func first(text string) byte {
	br := bufio.NewReaderSize(source(text)) // want advice: another call
	b, _ := br.ReadByte()
	return b
}

func main() {
	for _, text := range []string{"12", "3"} {
		var out strings.Builder
		send(&out, text)
		drain(&out, text)
		pipe(&out, strings.NewReader(text))
		note(new(recorder), text)
		fmt.Println(out.String(), head(strings.NewReader(text)), decode(text), words(text), first(text))
	}
}
