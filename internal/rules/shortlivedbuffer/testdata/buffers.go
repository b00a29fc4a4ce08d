package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
)

func label(id int, fail bool) (string, error) {
	var buf bytes.Buffer
	fmt.Fprintf(&buf, "item %d", id) // want safe safe
	if fail {
		return "", io.ErrShortWrite
	}
	return buf.String(), nil
}

func send(w io.Writer, v map[string]int) {
	body := bytes.NewBuffer(make([]byte, 0, 256)) // want safe
	json.NewEncoder(body).Encode(v)
	w.Write(body.Bytes())
}

func lines(words []string) (all []string) {
	for _, word := range words {
		line := new(bytes.Buffer)
		line.WriteString(word) // want safe safe
		all = append(all, line.String())
	}
	return all
}

func frames(words []string) (all [][]byte) {
	for _, word := range words {
		var frame bytes.Buffer // miss: the bytes are kept
		frame.WriteString(word)
		all = append(all, frame.Bytes())
	}
	return all
}

// copied gives nil for no text, which a used Buffer would not.
func copied(text string) []byte {
	var buf bytes.Buffer
	buf.WriteString("<" + text) // want prove: nil
	return bytes.Clone(buf.Bytes())
}

func logger(prefix string) *log.Logger {
	var buf bytes.Buffer // miss: what is built on it is returned
	buf.WriteString(prefix)
	return log.New(&buf, "", 0)
}

func later(text string) func() string {
	var buf bytes.Buffer // miss: the closure outlives the call
	buf.WriteString(text)
	return func() string { return buf.String() }
}

func restarted(text string) string {
	var buf bytes.Buffer
	buf.WriteString(text) // want advice: copied
	buf = bytes.Buffer{}
	return buf.String()
}

func seeded(seed []byte) string {
	buf := bytes.NewBuffer(seed) // miss: it does not start empty
	buf.WriteByte('!')
	return buf.String()
}

func firstLine(text string) string {
	r := bufio.NewReader(strings.NewReader(text)) // want safe
	line, _ := r.ReadString('\n')
	return line
}

func peeked(text string, size int) string {
	r := bufio.NewReaderSize(strings.NewReader(text), size) // want safe
	head, err := r.Peek(20)
	return fmt.Sprint(string(head), err)
}

func longest(text string) (n int, err error) {
	lines := bufio.NewScanner(strings.NewReader(text)) // want safe
	for lines.Scan() {
		n = max(n, len(lines.Bytes()))
	}
	return n, lines.Err()
}

func firstToken(text string) []byte {
	lines := bufio.NewScanner(strings.NewReader(text)) // miss: the token is returned
	lines.Scan()
	return lines.Bytes()
}

func greet(w io.Writer) error {
	bw := bufio.NewWriter(w) // want review: passes one
	bw.WriteString("hello\n")
	return bw.Flush()
}

func main() {
	for _, text := range []string{"one\ntwo\n", "", "x"} {
		fmt.Println(label(len(text), text == ""))
		send(os.Stdout, map[string]int{text: 1})
		fmt.Printf("%q %q %q %q\n", lines(strings.Fields(text)), frames(strings.Fields(text)), copied(text), firstLine(text))
		fmt.Println(longest(strings.Repeat(text, 70000)))
		fmt.Println(peeked(text, 16+len(text)), firstToken(text))
		fmt.Println(later(text)(), restarted(text), seeded([]byte(text)), greet(os.Stdout))
	}
}
