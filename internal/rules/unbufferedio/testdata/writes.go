package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"text/template"
)

func save(path string, rows []string) (int, error) {
	f, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	fmt.Fprintln(f, "header")
	for i, row := range rows {
		switch row {
		case "stop":
			return i, nil
		case "bad":
			f.Close()
			return i, errors.New("bad row")
		case "panic":
			panic(row)
		}
		if _, err := f.WriteString(row); err != nil { // want review
			return -1, fmt.Errorf("saving %s: %w", path, err)
		}
	}
	f.WriteString("footer")
	return len(rows), nil
}

func cell(f *os.File, text string) {
	f.WriteString(text + ";") // want review
}

// each opens a file on every turn of its loop, where nothing may be deferred.
func each(path string, rows []string) {
files:
	for range 2 {
		f, _ := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
		for _, row := range rows {
			if row == "stop" {
				continue files
			} else if row == "bad" {
				return
			}
			cell(f, row)
		}
		f.Close()
	}
}

func encoded(path string, rows []string) error {
	f, _ := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	enc := json.NewEncoder(f)
	for _, row := range rows {
		if err := enc.Encode(row); err != nil { // want review
			return err
		}
	}
	enc.Encode("end")
	return f.Close()
}

var list = template.Must(template.New("").Parse("{{range .}}<{{.}}>{{end}}"))

func rendered(path string, rows []string) error {
	f, _ := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	defer f.Close()
	return list.Execute(f, rows) // want review
}

// sized looks at the file while it writes.
func sized(path string, rows []string) (sizes []int64) {
	f, _ := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	defer f.Close()
	emit := func(row string) { io.WriteString(f, row) } // want review
	for i, row := range rows {
		if emit(row); i == 1 {
			info, _ := f.Stat()
			sizes = append(sizes, info.Size())
		}
	}
	return sizes
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func fatal(w io.Writer, rows []string) {
	for _, row := range rows {
		_, err := fmt.Fprint(w, row) // want advice: end the program
		must(err)
	}
}

func streamed(w io.Writer, rows chan string) {
	for row := range rows {
		fmt.Fprint(w, row) // want advice: waits
	}
}

type journal struct{ file *os.File }

func (j *journal) mark() {
	j.file.WriteString("-") // want advice: outlives
}

func (j *journal) addAll(rows []string) {
	for _, row := range rows {
		j.file.WriteString(row) // want advice: overtake
		j.mark()
	}
}

func logged(f *os.File, rows []string) {
	l := log.New(f, "", 0)
	for _, row := range rows {
		f.WriteString(row) // want advice: another way
		l.Print(row)
	}
}

func inMemory(rows []string) string {
	var b strings.Builder
	for _, row := range rows {
		fmt.Fprint(&b, row) // miss: no system call
	}
	return b.String()
}

func try(last string) string {
	rows := []string{"a", "b", last, "c"}
	var out []any
	func() {
		defer func() { out = append(out, recover()) }()
		n, err := save("out", rows)
		out = append(out, n, err)
	}()
	each("out", rows)
	out = append(out, encoded("out", rows), rendered("out", rows), sized("out", rows), encoded(".", rows), rendered(".", rows))
	text, _ := os.ReadFile("out")
	return fmt.Sprintln(out, string(text))
}

func main() {
	os.Stdout.WriteString(try("") + try("stop") + try("bad") + try("panic"))
}
