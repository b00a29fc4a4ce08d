package main

import (
	"bytes"
	"crypto/md5"
	"crypto/sha256"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/fnv"
	"io"
	"os"
	"strings"
	"testing/iotest"
)

// upper has a WriteTo, by embedding, that does not do what its Read does.
type upper struct{ *strings.Reader }

func (u upper) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	copy(p, bytes.ToUpper(p[:n]))
	return n, err
}

func sums(r io.Reader) (string, error) {
	data, err := io.ReadAll(r) // want safe
	if err != nil {
		return "", fmt.Errorf("after %d bytes: %w", len(data), err)
	}
	return fmt.Sprintf("%x %d", sha256.Sum256(data), crc32.ChecksumIEEE(data)), nil
}

func fileSum(name string) (sum [16]byte, err error) {
	data, err := os.ReadFile(name) // want safe
	if err != nil {
		return sum, err
	}
	return md5.Sum(data), nil
}

func drain(r io.Reader) error {
	if _, err := io.ReadAll(r); err != nil { // want safe
		return err
	}
	return nil
}

func lines(r io.Reader) (int, error) {
	data, err := io.ReadAll(r) // want safe
	return bytes.Count(data, []byte("\n")), err
}

func hashed(r io.Reader) (uint32, int64, error) {
	data, err := io.ReadAll(r) // want safe
	if err != nil {
		return 0, 0, err
	}
	h := fnv.New32a()
	h.Write(data)
	return h.Sum32(), int64(len(data)), nil
}

func forward(w io.Writer, r io.Reader) error {
	data, err := io.ReadAll(r) // want review: pieces
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

func counted(w io.Writer, r io.Reader) (int, error) {
	data, err := io.ReadAll(r) // want review: pieces
	if err != nil {
		return 0, err
	}
	n, err := w.Write(data)
	return n, err
}

func table(r io.Reader) ([][]string, error) {
	data, err := io.ReadAll(r) // want review: read error
	if err != nil {
		return nil, err
	}
	return csv.NewReader(strings.NewReader(string(data))).ReadAll()
}

func fileTable(name string) ([][]string, error) {
	data, err := os.ReadFile(name) // want review: read error
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	return rows, err
}

func closed(w io.Writer, r io.ReadCloser) error {
	data, err := io.ReadAll(r) // want advice: used again
	if err != nil {
		return err
	}
	r.Close()
	_, err = w.Write(data)
	return err
}

func framed(w io.Writer, r io.Reader) error {
	data, err := io.ReadAll(r) // want advice: length
	if err != nil {
		return err
	}
	fmt.Fprintln(w, len(data))
	_, err = w.Write(data)
	return err
}

func longest(r io.Reader) (n int) {
	data, _ := io.ReadAll(r) // want advice: Scanner
	for _, line := range strings.Split(string(data), "\n") {
		n = max(n, len(line))
	}
	return n
}

func decoded(r io.Reader) (v any, err error) {
	data, _ := io.ReadAll(r) // miss: a Decoder would save nothing, and accept what follows the value
	return v, json.Unmarshal(data, &v)
}

func kept(r io.Reader) ([]byte, [16]byte) {
	data, _ := io.ReadAll(r) // miss: the bytes are wanted
	return data, md5.Sum(data)
}

func main() {
	text := strings.Repeat("a,b\n", 20000)
	for _, open := range []func() io.Reader{
		func() io.Reader { return strings.NewReader("") },
		func() io.Reader { return upper{strings.NewReader(text)} },
		func() io.Reader { return iotest.DataErrReader(strings.NewReader(text)) },
		func() io.Reader { return io.MultiReader(strings.NewReader(text), iotest.ErrReader(errors.New("cut"))) },
	} {
		fmt.Println(sums(open()))
		fmt.Println(drain(open()))
		fmt.Println(lines(open()))
		fmt.Println(hashed(open()))
	}
	os.WriteFile("rows", []byte("a,b\n"), 0o666)
	for _, name := range []string{"rows", "missing", "."} {
		fmt.Println(fileSum(name))
		fmt.Println(fileTable(name))
	}
	short := func() io.Reader { return strings.NewReader("1,2\n") }
	fmt.Println(forward(os.Stdout, short()), closed(os.Stdout, io.NopCloser(short())), framed(os.Stdout, short()), longest(short()))
	fmt.Println(counted(os.Stdout, short()))
	fmt.Println(table(short()))
	fmt.Println(decoded(short()))
	fmt.Println(kept(short()))
}
