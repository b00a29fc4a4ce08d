package calls

import "github.com/pitstop/pitstop/internal/prove/overlaid/harness"

// These are the declarations that recipes need, in the harness and in a witness.
const (
	faultyHelper = `// A witnessFault reads or writes so much, and then fails.
type witnessFault struct {
	data    string
	room    int
	tripped bool
}

func (f *witnessFault) Read(p []byte) (int, error) {
	n := copy(p, f.data)
	f.data = f.data[n:]
	if n > 0 || len(p) == 0 {
		return n, nil
	}
	f.tripped = true
	return 0, errors.New("` + harness.Injected + `")
}

func (f *witnessFault) Write(p []byte) (int, error) {
	f.room -= len(p)
	if f.room >= 0 {
		return len(p), nil
	}
	f.tripped = true
	return 0, errors.New("` + harness.Injected + `")
}
`

	closerHelper = `// A witnessCloser remembers whether it was closed.
type witnessCloser struct {
	io.Reader
	io.Writer
	closed bool
}

func (c *witnessCloser) Close() error {
	c.closed = true
	return nil
}
`

	fileHelper = `// witnessFile opens a new file that holds data.
func witnessFile(data string) *os.File {
	for name := "file"; ; name += "1" {
		if _, err := os.Stat(name); err != nil {
			os.WriteFile(name, []byte(data), 0666)
			file, _ := os.OpenFile(name, os.O_RDWR, 0)
			return file
		}
	}
}
`

	zoneHelper = `// witnessZone has New York's summer time, and needs no file.
func witnessZone() *time.Location {
	header := "TZif2" + string(make([]byte, 31)) + "\x00\x00\x00\x01\x00\x00\x00\x04\xff\xff\xb9\xb0\x00\x00EST\x00"
	zone, _ := time.LoadLocationFromTZData("New_York", []byte(header+header+"\nEST5EDT,M3.2.0,M11.1.0\n"))
	return zone
}
`

	nameHelper = `// A witnessName is a string that prints as another.
type witnessName string

func (n witnessName) String() string { return "<" + string(n) + ">" }
`

	recordHelper = `// witnessRecord returns a value of one of two types that have the same name.
func witnessRecord(second bool, name string, count int) interface{} {
	if second {
		type record struct {
			Count  int "json:\"count,omitempty\""
			hidden bool
			Name   string "json:\"-\""
		}
		return record{count, true, name}
	}
	type record struct {
		Name  string
		Count int
	}
	return record{name, count}
}
`
)
