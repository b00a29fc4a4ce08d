package main

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"runtime"
)

// holdsMuch reports whether a large stream is still alive. A pool outlasts one collection.
func holdsMuch() bool {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc > 12<<20
}

func large() *bytes.Buffer { return bytes.NewBuffer(make([]byte, 0, 16<<20)) }

func viaGzip(buf *bytes.Buffer) (int64, error) {
	zw := gzip.NewWriter(buf) // want safe
	zw.Write([]byte("text"))
	zw.Close()
	zr, err := gzip.NewReader(buf) // want safe
	if err != nil {
		return 0, err
	}
	return io.Copy(io.Discard, zr)
}

func viaZlib(buf *bytes.Buffer) (int64, error) {
	zw := zlib.NewWriter(buf) // want safe
	zw.Write([]byte("text"))
	zw.Close()
	zr, err := zlib.NewReader(buf) // want safe
	if err != nil {
		return 0, err
	}
	return io.Copy(io.Discard, zr)
}

func viaFlate(buf *bytes.Buffer) (int64, error) {
	zw, _ := flate.NewWriter(buf, flate.BestSpeed) // want safe
	zw.Write([]byte("text"))
	zw.Close()
	zr := flate.NewReader(buf) // want safe
	return io.Copy(io.Discard, zr)
}

func main() {
	for range 2 {
		for _, via := range []func(*bytes.Buffer) (int64, error){viaGzip, viaZlib, viaFlate} {
			n, err := via(large())
			fmt.Println(n, err, holdsMuch())
		}
	}
}
