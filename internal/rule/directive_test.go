package rule

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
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

func TestADirectiveSilencesJustWhatItNames(t *testing.T) {
	ids := []string{"read-all", "map-growth", "escape", "large-copy"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	for range 1000 {
		random.Shuffle(len(ids), func(i, j int) { ids[i], ids[j] = ids[j], ids[i] })
		named, end := ids[:random.IntN(len(ids))], pick("", "\r")
		comment := pick("//", "// ") + "pitstop:ignore " + strings.Join(named, pick(",", ", ", " ")) + pick("", " because", " as large-copy says")
		text := pick("x() "+comment, comment+end+"\nx()", "\t"+comment+end+"\n\t// More."+end+"\n\tx()") + end
		lines := bytes.Split([]byte(text+"\ny()"), []byte("\n"))
		for _, id := range ids {
			if got, want := Silenced(lines, len(lines)-1, id), len(named) == 0 || slices.Contains(named, id); got != want || Silenced(lines, len(lines), id) {
				t.Fatalf("%q: got %v for %s, or the next line is silenced too", text, got, id)
			}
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
