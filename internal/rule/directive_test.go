package rule

import (
	"bytes"
	"testing"
)

func TestSilenced(t *testing.T) {
	for text, want := range map[string]bool{
		"x() //pitstop:ignore":                                        true,
		"x() // pitstop:ignore it runs once\r":                        true,
		"x() //pitstop:ignore map-growth, read-all: it is small":      true,
		"\t//pitstop:ignore read-all\r\n\t// It is small.\r\n\tx()\r": true,
		"x() //pitstop:ignore map-growth as read-all says":            false,
		"x() //pitstop:ignored":                                       false,
		`x("//pitstop:ignore ")`:                                      false,
		"y() //pitstop:ignore\nx()":                                   false,
		"//pitstop:ignore\n\nx()":                                     false,
	} {
		lines := bytes.Split([]byte(text), []byte("\n"))
		if got := Silenced(lines, len(lines), "read-all"); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func FuzzSilenced(f *testing.F) {
	f.Add([]byte("//pitstop:ignore read-all\nx()"), 2)
	f.Fuzz(func(t *testing.T, src []byte, line int) {
		if Silenced(bytes.Split(src, []byte("\n")), line, "read-all") && !bytes.Contains(src, []byte("pitstop:ignore")) {
			t.Error("silenced with no directive")
		}
	})
}
