package main

import (
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"sort"
	"strings"
	"testing/iotest"
	"unsafe"
)

func checksum(r io.Reader) (sum uint32) {
	scratch := make([]byte, 64<<10) // want safe
	for {
		n, err := r.Read(scratch)
		for i, c := range scratch[:n] {
			scratch[i] = c | 0x20
		}
		sum = crc32.Update(sum, crc32.IEEETable, scratch[:n])
		if err != nil {
			return sum
		}
	}
}

// padded counts on the zeros after a short read.
func padded(r io.Reader) string {
	const block = 64
	buf := make([]byte, block) // want safe
	io.ReadFull(r, buf)
	return hex.EncodeToString(buf)
}

func first4(b []byte) string { return string(b[:4]) }

// magic looks past what it read, by way of a helper.
func magic(r io.Reader) string {
	buf := make([]byte, 512) // want safe
	n, _ := r.Read(buf)
	return first4(buf[:n])
}

func rounded(r io.Reader) string {
	buf := make([]byte, 512) // want safe
	n, _ := r.Read(buf)
	n = (n + 7) / 8 * 8
	return string(buf[:n])
}

func head(r io.Reader) []byte {
	buf := make([]byte, 512) // miss: returned
	n, _ := r.Read(buf)
	return buf[:n]
}

type tail struct{ last []byte }

func (t *tail) keep(b []byte) { t.last = b }

func (t *tail) read(r io.Reader) {
	buf := make([]byte, 512) // miss: a helper stores it
	n, _ := r.Read(buf)
	t.keep(buf[:n])
}

func visit(r io.Reader, see func([]byte)) {
	buf := make([]byte, 512) // want review: out of sight
	n, _ := r.Read(buf)
	see(buf[:n])
}

func records(r io.Reader) (all []string) {
	for {
		record := make([]byte, 4) // want safe
		if n, _ := r.Read(record); n == 0 {
			return all
		}
		all = append(all, string(record))
	}
}

func changes(r io.Reader) (n int) {
	var previous []byte
	for {
		record := make([]byte, 2) // miss: the next turn compares with it
		if _, err := io.ReadFull(r, record); err != nil {
			return n
		}
		if string(record) != string(previous) {
			n++
		}
		previous = record
	}
}

func median(values []int) int {
	sorted := make([]int, len(values)) // want safe safe
	copy(sorted, values)
	sort.Ints(sorted)
	if sorted == nil || len(sorted) == 0 {
		return len(fmt.Sprintf("%#v", sorted))
	}
	return sorted[len(sorted)/2] + cap(sorted)
}

// depth calls itself while its buffer is in use.
func depth(n int) (total int) {
	defer func() {
		if failure := recover(); failure != nil {
			fmt.Println(failure)
		}
	}()
	counts := make([]int, n-1) // want safe
	for i := range counts {
		counts[i] += i + depth(i+1)
	}
	for _, c := range counts {
		total += c
	}
	return total
}

func joined(rows [][]string) (all []string) {
	for _, row := range rows {
		kept := make([]string, 0, len(row)) // want safe safe
		for _, cell := range row {
			if cell != "" {
				kept = append(kept, cell)
			}
		}
		all = append(all, strings.Join(kept, ","), strings.Join(kept[:len(row)], ","))
	}
	return all
}

func reversed[T any](items []T) string {
	out := make([]int, len(items)) // want safe safe
	for i := range items {
		out[len(items)-1-i] = i
	}
	return fmt.Sprint(out)
}

func framed(r io.Reader, length uint16) string {
	body := make([]byte, length) // want safe
	io.ReadFull(r, body)
	return string(body)
}

func disguised(r io.Reader) string {
	buf := make([]byte, 512) // miss: the string is the same memory
	r.Read(buf)
	return *(*string)(unsafe.Pointer(&buf))
}

func small() int {
	counts := make([]int, 100) // miss: on the stack already
	counts[3]++
	return counts[3]
}

func sniff(r io.Reader) string {
	var buf [512]byte // want safe
	n, _ := r.Read(buf[:])
	return string(buf[:n]) + string(buf[n:n+1])
}

func relay(w io.Writer, r io.Reader) (int64, error) {
	return io.Copy(w, r) // want safe
}

func main() {
	for _, text := range []string{strings.Repeat("Long text. ", 99), "aabbb", "a", ""} {
		in := func() io.Reader { return iotest.DataErrReader(strings.NewReader(text)) }
		fmt.Printf("%d %s %q %.20q %.9q %d %.20q\n", checksum(in()), padded(in()), magic(in()), rounded(in()), records(in()), changes(in()), sniff(io.LimitReader(in(), 9)))
		visit(in(), func(b []byte) { fmt.Printf("%q\n", b[:8]) })
		fmt.Printf("%q %.4q %.4q\n", framed(in(), 7), disguised(in()), disguised(strings.NewReader("other")))
		fmt.Println(relay(crc32.NewIEEE(), in()))
	}
	fmt.Println(median(nil), median(make([]int, 300)), median([]int{3, 1, 2}), median(nil), depth(5), depth(0), depth(3))
	fmt.Println(joined([][]string{{"a", "b", "c"}, {"", "d"}, nil}), reversed([]string{"a", "b"}), small())
}
