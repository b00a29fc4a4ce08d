package player

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
)

// unread returns what is left to read in a Stream, and takes none of it.
func unread(v reflect.Value) (text string, ok bool) {
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return "", false
	}
	switch s := v.Interface().(type) {
	case *bytes.Buffer:
		return s.String(), true
	case *strings.Builder:
		return s.String(), true
	case *bytes.Reader:
		return readFrom(s, s.Size()-int64(s.Len()), s.Size())
	case *strings.Reader:
		return readFrom(s, s.Size()-int64(s.Len()), s.Size())
	case *os.File:
		info, err := s.Stat()
		if err != nil || !info.Mode().IsRegular() {
			return "", false
		}
		at, _ := s.Seek(0, io.SeekCurrent)
		return readFrom(s, at, info.Size())
	}
	return "", false
}

func readFrom(r io.ReaderAt, from, to int64) (text string, ok bool) {
	if to-from > longestText {
		return "", false
	}
	data := make([]byte, max(0, to-from))
	n, _ := r.ReadAt(data, from)
	return string(data[:n]), true
}

// stream returns a stream of the type of like, with the text to read, and watches what is written to it.
func (p *play) stream(like any, text string) any {
	var made any
	var contents func() string
	switch like.(type) {
	case *strings.Reader:
		return strings.NewReader(text)
	case *bytes.Reader:
		return bytes.NewReader([]byte(text))
	case *bytes.Buffer:
		buffer := bytes.NewBufferString(text)
		made, contents = buffer, buffer.String
	case *strings.Builder:
		builder := new(strings.Builder)
		builder.WriteString(text)
		made, contents = builder, builder.String
	case *os.File:
		made, contents = p.openFile(text)
	}
	p.watches = append(p.watches, &watch{stream: made, before: text, contents: contents, step: p.step})
	return made
}

func (p *play) openFile(text string) (*os.File, func() string) {
	path := filepath.Join(p.caseDir(), fmt.Sprint(streamPrefix, len(p.watches)))
	p.usedFiles = true
	p.writeFile(path, text)
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		panic(errUnfit{})
	}
	p.opened = append(p.opened, file)
	return file, func() string {
		data, _ := os.ReadFile(path)
		return string(data)
	}
}
