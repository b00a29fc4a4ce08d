package main

import (
	"bytes"
	"compress/flate"
	gz "compress/gzip"
	"compress/lzw"
	"compress/zlib"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"
)

func pack(name, text string) ([]byte, error) {
	var out bytes.Buffer
	zw := gz.NewWriter(&out) // want safe
	if name != "" {
		zw.Name = name // must not show in the next stream
	}
	if text == "give up" {
		zw.Write([]byte(text))
		return nil, io.ErrClosedPipe // never closed
	}
	if err := json.NewEncoder(zw).Encode(text); err != nil {
		return nil, err
	}
	err := zw.Close()
	return out.Bytes(), err
}

func inGroup(text string) []byte {
	var (
		out bytes.Buffer
		zw  = gz.NewWriter(&out) // want safe
	)
	zw.Write([]byte(text))
	zw.Close()
	return out.Bytes()
}

func unpack(data []byte, single bool) (string, error) {
	zr, err := gz.NewReader(bytes.NewReader(data)) // want safe
	if err != nil {
		return "", err
	}
	defer zr.Close()
	if single {
		zr.Multistream(false)
	}
	text, err := io.ReadAll(zr)
	return zr.Name + string(text), err
}

func valid(data []byte) bool {
	zr, _ := gz.NewReader(bytes.NewReader(data)) // want safe
	return zr != nil
}

type packer struct{ level int }

func (p packer) deflate(w io.Writer, text string) error {
	{
		w, err := flate.NewWriter(w, p.level) // want safe
		if err != nil {
			return err
		}
		defer w.Close()
		io.WriteString(w, text)
	}
	return nil
}

func inflate(data []byte) ([]byte, error) {
	zr := flate.NewReader(bytes.NewReader(data)) // want safe
	return io.ReadAll(zr)
}

func roundTrips(texts []string) (all []string) {
	for _, text := range texts {
		var out bytes.Buffer
		zw, _ := zlib.NewWriterLevel(&out, zlib.BestSpeed) // want safe
		if text == "" {
			continue
		}
		zw.Write([]byte(text))
		zw.Close()
		all = append(all, fmt.Sprintf("%x", out.Bytes()))
		if text == "cut" {
			out.Truncate(5)
		}
		zr, err := zlib.NewReader(&out) // want safe
		if err != nil {
			return nil
		}
		back, err := io.ReadAll(zr)
		all = append(all, fmt.Sprint(string(back), err))
	}
	return all
}

func through(w io.Writer, use func(io.Writer)) {
	zw := zlib.NewWriter(w) // want review: out of sight
	defer zw.Close()
	use(zw)
}

func opened(w io.Writer) io.WriteCloser {
	zw := gz.NewWriter(w) // want advice: returned
	return zw
}

func closedLate(outs []*bytes.Buffer) {
	for _, out := range outs {
		zw := gz.NewWriter(out) // want advice: deferred
		defer zw.Close()
	}
}

func closedByEarlierDefer(w io.Writer) {
	var last io.Closer
	defer func() { last.Close() }()
	zw := gz.NewWriter(w) // want advice: stored
	last = zw
}

func inBackground(w io.Writer, done chan error) {
	zw := gz.NewWriter(w) // want advice: goroutine
	go func() { done <- zw.Close() }()
}

func unchecked(w io.Writer, level int) bool {
	zw, _ := gz.NewWriterLevel(w, level) // want advice: invalid
	return zw == nil
}

func other(w io.Writer) error {
	return lzw.NewWriter(w, lzw.LSB, 8).Close() // want advice: only gzip
}

var writers = sync.Pool{New: func() any { return gz.NewWriter(nil) }} // miss: pooled already

func main() {
	fmt.Println(inGroup("a"), inGroup("b"))
	for range 2 {
		for _, name := range []string{"a.txt", "", "\u2603"} {
			for _, text := range []string{"", "give up", strings.Repeat("tide ", 20000)} {
				data, err := pack(name, text)
				fmt.Printf("%x %v\n", data, err)
				for _, in := range [][]byte{data[:len(data)/2], append(data[:len(data):len(data)], data...), nil, data} {
					for _, single := range []bool{true, false} {
						back, err := unpack(in, single)
						fmt.Println(len(back), back[:min(8, len(back))], err, valid(in))
					}
				}
			}
		}
		for level := -3; level <= 10; level++ {
			var out bytes.Buffer
			err := packer{level}.deflate(&out, "abcabcabc abcabcabd")
			cut, cutErr := inflate(out.Bytes()[:out.Len()/2])
			back, backErr := inflate(out.Bytes())
			fmt.Printf("%x %v %q %v %q %v %v\n", out.Bytes(), err, cut, cutErr, back, backErr, unchecked(nil, level))
		}
		fmt.Println(roundTrips([]string{"one", "", "cut", "one one one"}))
		var out bytes.Buffer
		through(&out, func(w io.Writer) { fmt.Fprint(w, "x") })
		fmt.Println(out.Bytes())
	}
}
