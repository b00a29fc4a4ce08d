package textfile

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func scanAll(t testing.TB, content string) ([]string, *Scanner) {
	t.Helper()
	var lines []string
	s := NewScanner(strings.NewReader(content))
	for s.Scan() {
		lines = append(lines, s.Text())
	}
	return lines, s
}

func packed(content string) string {
	var b bytes.Buffer
	w, _ := gzip.NewWriterLevel(&b, gzip.BestSpeed)
	io.WriteString(w, content)
	w.Close()
	return b.String()
}

func eachLine(wrap func(string) string) func(string) string {
	return func(text string) string {
		var b strings.Builder
		for line := range strings.Lines(text) {
			b.WriteString(wrap(strings.TrimSuffix(line, "\n")) + "\n")
		}
		return b.String()
	}
}

func prefixed(prefix string) func(string) string {
	return eachLine(func(line string) string { return prefix + line })
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
		return encoded
	}
}

func jsonString(s string) string {
	encoded, _ := json.Marshal(s)
	return string(encoded)
}

var wrappers = map[string]func(string) string{
	"bare":       prefixed(""),
	"colours":    eachLine(func(l string) string { return "\x1b[1;32m" + l + "\x1b[0m" }),
	"actions":    prefixed("2026-03-04T10:42:02.4177244Z "),
	"gh":         prefixed("test\tRun go test\t2026-03-04T10:42:02.4177244Z "),
	"jenkins":    prefixed("[2026-03-04T10:42:02.417Z] "),
	"compose":    prefixed("web-1  | 2026-03-04T10:42:02Z "),
	"kubectl":    prefixed("[pod/web-5d/app] "),
	"journal":    prefixed("Mar  4 10:42:02 box shop[411]: "),
	"log":        prefixed("2026-03-04T10:42:02Z 2026/03/04 10:42:02 "),
	"json lines": eachLine(func(l string) string { return `{"level":"info","message":` + jsonString(l) + `}` }),
	"json field": func(text string) string { return `{"a":{"stacks":` + jsonString(text) + "}}\n" },
	"logfmt":     func(text string) string { return `level=WARN msg="x y" stacks=` + strconv.Quote(text) + "\n" },
	"docker":     eachLine(func(l string) string { return `{"log":` + jsonString(l+"\n") + `,"stream":"stderr","time":"t"}` }),
	"node": eachLine(func(l string) string {
		return "2026-03-04T10:42:02Z stderr P " + l[:len(l)/3] + "\n2026-03-04T10:42:02Z stderr F " + l[len(l)/3:]
	}),
	"go test": eachLine(func(l string) string {
		const event = `{"Action":"output","Package":"p","Output":`
		return event + jsonString(l[:len(l)/3]) + "}\n" + event + jsonString(l[len(l)/3:]+"\n") + "}"
	}),
}

var savers = map[string]func(string) string{
	"utf8":       func(text string) string { return text },
	"mark":       func(text string) string { return byteOrderMark + text },
	"crlf":       strings.NewReplacer("\n", "\r\n").Replace,
	"utf16":      utf16(unicode.LittleEndian, unicode.UseBOM),
	"utf16 big":  utf16(unicode.BigEndian, unicode.UseBOM),
	"gzip twice": func(text string) string { return packed(packed(text)) },
	"unended":    func(text string) string { return strings.TrimSuffix(text, "\n") },
}

func TestEveryWayOfSavingGivesTheSameLines(t *testing.T) {
	pool := []string{"", "goroutine 1 [running]:", "\tmain.go:51 +0x2af", "pkg: a/b", "BenchmarkX-8 \t 10\t 12 ns/op", "gc 1 @0.1s 0%: 1+2+3 ms", "a\t12 µs"}
	random := rand.New(rand.NewPCG(1, 2))
	want := []string{"main.main()", "\tmain.go:1"}
	for range 200 {
		want = append(want, pool[random.IntN(len(pool))])
	}
	want = append(want, "end")
	for wrapper, wrap := range wrappers {
		for saver, save := range savers {
			got, s := scanAll(t, save(wrap(strings.Join(want, "\n")+"\n")))
			if !slices.Equal(got, want) || s.Err() != nil || s.Warnings() != nil {
				t.Errorf("%s, %s: got %.200q, %v, %v", wrapper, saver, strings.Join(got, "\n"), s.Err(), s.Warnings())
			}
		}
	}
}

func TestOrigin(t *testing.T) {
	s := NewScanner(strings.NewReader("web-1 | a\rweb-2 | b\rc\r"))
	var got []string
	for s.Scan() {
		got = append(got, s.Origin()+":"+s.Text()+":"+strconv.Itoa(s.number))
	}
	if want := []string{"web-1:a:1", "web-2:b:2", ":c:3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongLines(t *testing.T) {
	longest := strings.Repeat("x", MaxLine)
	got, s := scanAll(t, longest+"\n"+longest+"y\nlast\n")
	if len(got) != 2 || got[0] != longest || got[1] != "last" {
		t.Errorf("got %d lines", len(got))
	}
	if w := s.Warnings(); len(w) != 1 || !strings.Contains(w[0], "line 2 ") {
		t.Errorf("warnings: %q", w)
	}
}

func TestLimits(t *testing.T) {
	if _, err := ReadAll(strings.NewReader(packed(packed(packed("x"))))); err != ErrTooNested {
		t.Errorf("three layers: %v", err)
	}
	if _, err := readUpTo(strings.NewReader("12345"), 4); err != ErrTooLarge {
		t.Errorf("past the limit: %v", err)
	}
	whole := packed("one\ntwo\n")
	cut := whole[:len(whole)-4]
	if _, err := ReadAll(strings.NewReader(cut)); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("cut off: %v", err)
	}
	if got, s := scanAll(t, cut); len(got) != 2 || len(s.Warnings()) != 1 {
		t.Errorf("cut off: %q, %q", got, s.Warnings())
	}
}

func FuzzScanner(f *testing.F) {
	for _, wrap := range wrappers {
		f.Add(wrap("main.main()\n\tmain.go:1\n"))
	}
	f.Fuzz(func(t *testing.T, content string) {
		lines, _ := scanAll(t, content)
		if slices.ContainsFunc(lines, func(l string) bool { return strings.Contains(l, "\n") }) {
			t.Errorf("a line holds a line end: %q", lines)
		}
	})
}
