// Package textfile opens what users saved: it undoes compression, encodings,
// line ends, colours and the wrappers that CI systems and log collectors add.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits on input.
const (
	MaxLine     = 16 << 20  // bytes in a line
	MaxUnpacked = 512 << 20 // bytes in a file that is read whole
	maxLayers   = 2         // of gzip
	bufferSize  = 64 << 10
)

// The errors of Unpack and ReadAll. Compressed data that ends early gives io.ErrUnexpectedEOF.
var (
	ErrTooLarge  = errors.New("it unpacks to more than the limit of 512 MiB")
	ErrTooNested = errors.New("it is packed in more than two layers of gzip")
)

// Unpack returns the content of r with any gzip undone. Its first 64 KiB can be peeked at.
func Unpack(r io.Reader) (*bufio.Reader, error) {
	for layers := 0; ; layers++ {
		buffered := bufio.NewReaderSize(r, bufferSize)
		magic, err := buffered.Peek(2)
		if err != nil && err != io.EOF {
			return nil, err
		}
		if !bytes.Equal(magic, []byte{0x1f, 0x8b}) {
			return buffered, nil
		}
		if layers == maxLayers {
			return nil, ErrTooNested
		}
		if r, err = gzip.NewReader(buffered); err != nil {
			return nil, err
		}
	}
}

// ReadAll returns the whole unpacked content of r, up to MaxUnpacked.
// With any error but ErrTooLarge, it also returns what it read before.
func ReadAll(r io.Reader) ([]byte, error) {
	unpacked, err := Unpack(r)
	if err != nil {
		return nil, err
	}
	return ReadPacked(unpacked)
}

// ReadPacked is ReadAll that undoes no gzip.
func ReadPacked(r io.Reader) ([]byte, error) { return readUpTo(r, MaxUnpacked) }

func readUpTo(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, ErrTooLarge
	}
	return data, err
}

// Decode returns the text of r as UTF-8. A byte order mark, which is dropped, may say that it is UTF-16.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
