package main

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
)

func count(path string) (n int, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	cell := make([]byte, 1)
	for {
		if _, err := f.Read(cell); err != nil { // want safe
			return n, fmt.Errorf("after %d: %w", n, err)
		}
		n += int(cell[0])
	}
}

// records counts on a file filling each read, and 12 does not divide a buffer's size.
func records(path string) (sizes map[int]int) {
	f, _ := os.Open(path)
	defer f.Close()
	sizes = map[int]int{}
	var record [12]byte
	for {
		n, err := f.Read(record[:]) // want review: slice is full
		if sizes[n]++; err != nil {
			return sizes
		}
	}
}

func next(f *os.File) (v uint16, err error) {
	return v, binary.Read(f, binary.BigEndian, &v) // want safe
}

// withRest reads the rest of the file after its loop.
func withRest(path string) (sum, rest int) {
	f, _ := os.Open(path)
	f.Seek(3, io.SeekStart)
	for range 10 {
		v, _ := next(f)
		sum += int(v)
	}
	tail, _ := io.ReadAll(f)
	f.Close()
	return sum, len(tail)
}

// scanned drops the comma after each number, as fmt cannot put it back.
func scanned(path string) (all []int) {
	f, _ := os.Open(path)
	defer f.Close()
	for {
		var n int
		if _, err := fmt.Fscan(f, &n); err != nil || len(all) > 5 { // want review: pipe
			return all
		}
		all = append(all, n)
	}
}

func position(path string) int64 {
	f, _ := os.Open(path)
	defer f.Close()
	var b [1]byte
	for range 5 {
		f.Read(b[:]) // want advice: read ahead
	}
	at, _ := f.Seek(0, io.SeekCurrent)
	return at
}

func pastHeader(path string) *os.File {
	f, _ := os.Open(path)
	for b := []byte{0}; b[0] != ','; {
		f.Read(b) // want advice: read ahead
	}
	return f
}

func rewriting(path string) (sum int) {
	f, _ := os.Open(path)
	defer f.Close()
	b := []byte{0}
	for range 3 {
		f.Read(b) // want review: writes to it
		os.Chmod(path, 0o644)
	}
	return sum
}

func paced(path string, turn chan bool) (sum int) {
	f, _ := os.Open(path)
	defer f.Close()
	b := []byte{0}
	for <-turn {
		f.Read(b) // want review: writes to it
		sum += int(b[0])
	}
	return sum
}

func total(r io.Reader) (sum int) {
	for b := make([]byte, 2); ; sum += int(b[0]) {
		if _, err := io.ReadFull(r, b); err != nil { // want review: read ahead
			return sum
		}
	}
}

type lexer struct {
	in  io.Reader
	one [1]byte
}

func (l *lexer) step() bool {
	_, err := l.in.Read(l.one[:]) // want review: pipe
	return err == nil
}

func lexed(path string) (n int) {
	f, _ := os.Open(path)
	defer f.Close()
	l := lexer{in: f}
	for l.step() {
		n++
	}
	return n
}

func chunks(path string) (sum uint32) {
	f, _ := os.Open(path)
	defer f.Close()
	buf := make([]byte, 32<<10)
	for {
		n, err := f.Read(buf) // miss: large reads
		if sum = crc32.Update(sum, crc32.IEEETable, buf[:n]); err != nil {
			return sum
		}
	}
}

func main() {
	os.WriteFile("in", []byte(strings.Repeat("12,345,6,", 1001)), 0o644)
	for _, path := range []string{"in", ".", "missing"} {
		n, err := count(path)
		sum, rest := withRest(path)
		os.Stdout.WriteString(fmt.Sprintln(n, err, records(path), sum, rest, scanned(path), position(path), rewriting(path), lexed(path), chunks(path))) // want review
	}
	os.Stdout.WriteString(fmt.Sprintln(total(pastHeader("in"))))
}
