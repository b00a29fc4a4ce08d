package main

import (
	"bytes"
	"crypto/sha256"
	"io"
)

func sum(r io.Reader) {
	data, _ := io.ReadAll(r) // want advice: not used
	sha256.Sum256(data)
}

func count(r io.Reader) {
	data, _ := io.ReadAll(r) // want advice: not used
	bytes.Count(data, []byte("\n"))
}

func main() {}
