package profile

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pprof "github.com/google/pprof/profile"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

func saved(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".pprof"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func packed(data []byte) []byte {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	w.Write(data)
	w.Close()
	return out.Bytes()
}

func TestFacts(t *testing.T) {
	for name, want := range map[string]report.ProfileFacts{
		"cpu":            {Type: "cpu", TopFunction: "main.spin"},
		"generic":        {Type: "cpu", TopFunction: "main.(*Tree[...]).Walk"},
		"closure":        {Type: "cpu", TopFunction: "main.handle.func1"},
		"heap":           {Type: "heap", TopInuseFunction: "main.remember", TopAllocFunction: "main.render"},
		"heap-all-freed": {Type: "heap", TopAllocFunction: "main.render"},
	} {
		file := saved(t, name)
		plain, _ := textfile.ReadAll(bytes.NewReader(file))
		for form, data := range map[string][]byte{"as written": file, "unpacked": plain, "packed twice": packed(file),
			"with headers": append([]byte("HTTP/1.1 200 OK\r\n\r\n"), file...), "with a line end": slices.Concat(file, []byte("\n")),
			"in base64": []byte(base64.StdEncoding.EncodeToString(file) + "\n")} {
			p, err := Read(name, bytes.NewReader(data))
			if err != nil {
				t.Fatalf("%s, %s: %v", name, form, err)
			}
			got := *p.Facts()
			got.Samples = 0
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("%s, %s: got %+v, want %+v", name, form, got, want)
			}
			if _, err := pprof.ParseData(p.Data); err != nil {
				t.Errorf("%s, %s: pprof cannot read the attachment: %v", name, form, err)
			}
		}
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	cpu := saved(t, "cpu")
	plain, _ := textfile.ReadAll(bytes.NewReader(cpu))
	console, _ := charmap.CodePage437.NewDecoder().Bytes(cpu)
	redirected, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(console)
	flipped := slices.Clone(cpu)
	flipped[len(flipped)-6] ^= 0xff
	for _, c := range []struct {
		name string
		file []byte
		want string
	}{
		{"empty", saved(t, "os-exit"), "the file is empty"},
		{"empty, packed", packed(nil), "the file is empty"},
		{"appended", slices.Concat(cpu, cpu), "several profiles"},
		{"zip", []byte("PK\x03\x04\x14\x00"), "an archive"},
		{"header only", saved(t, "header-only"), "cut off"},
		{"half", cpu[:len(cpu)/2], "cut off"},
		{"half, unpacked", plain[:len(plain)/2], "cut off"},
		{"idle", saved(t, "idle"), "waiting or ran too briefly"},
		{"mutex off", saved(t, "mutex-off"), "SetMutexProfileFraction"},
		{"404", saved(t, "http-error"), `the text "404 page not found"`},
		{"login", []byte("<!DOCTYPE html>\n<title>Sign in</title>"), `HTML page titled "Sign in"`},
		{"debug=1", []byte("heap profile: 1: 2 [3: 4] @ heap/1048576\n"), "no samples"},
		{"PowerShell 5", redirected, "PowerShell"},
		{"PowerShell 7", bytes.ToValidUTF8(cpu, []byte("\uFFFD")), "PowerShell"},
		{"text mode", bytes.ReplaceAll(cpu, []byte("\n"), []byte("\r\n")), "autocrlf"},
		{"bad checksum", flipped, "damaged"},
		{"binary", []byte("\x7fELF\x02\x01\x01"), "a program"},
		{"three layers", packed(packed(cpu)), "two layers"},
	} {
		p, err := Parse("f", c.file)
		if err == nil {
			err = p.Usable("f")
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	for symbol, want := range map[string][2]string{
		"main.handle.func1":                             {"main", "handle.func1"},
		"gopkg.in/yaml%2ev3.(*parser).peek":             {"gopkg.in/yaml.v3", "(*parser).peek"},
		"a.io/b.Map[go.shape.*c.io/d.T].func1":          {"a.io/b", "Map[...].func1"},
		`a.(*T[struct { X []int "k:\"]\"" }]).M`:        {"a", "(*T[...]).M"},
		"a.(*List[go.shape.[]int]).Map[a.T[int]].func1": {"a", "(*List[...]).Map[...].func1"},
		"memcpy": {"", "memcpy"},
	} {
		if pkg, fn := SplitName(CleanName(symbol)); [2]string{pkg, fn} != want {
			t.Errorf("%s: got %q and %q, want %q", symbol, pkg, fn, want)
		}
	}
}

// Whatever stacks are written, the same lines and values are read, with inlined calls in their place.
func TestStacksSurviveReading(t *testing.T) {
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		src := &pprof.Profile{SampleType: []*pprof.ValueType{{Type: CPUTime, Unit: "nanoseconds"}}}
		for i := range uint64(8) {
			fn := &pprof.Function{ID: 3*i + 1, Name: fmt.Sprint("p.f", i)}
			src.Function = append(src.Function, fn)
			loc := &pprof.Location{ID: 100 - 7*i}
			for range 1 + random.IntN(3) {
				loc.Line = append(loc.Line, pprof.Line{Function: src.Function[random.IntN(len(src.Function))], Line: random.Int64N(4)})
			}
			src.Location = append(src.Location, loc)
		}
		var want, got []string
		for range random.IntN(10) {
			s := &pprof.Sample{Value: []int64{random.Int64N(1000)}}
			for range random.IntN(5) {
				loc := src.Location[random.IntN(len(src.Location))]
				s.Location = append(s.Location, loc)
				for _, line := range loc.Line {
					want = append(want, fmt.Sprint(line.Function.Name, ":", line.Line, s.Value))
				}
			}
			src.Sample = append(src.Sample, s)
		}
		var file bytes.Buffer
		src.Write(&file)
		p, err := Read("f", &file)
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range p.Samples {
			for _, i := range s.Stack {
				got = append(got, fmt.Sprint(p.Frames[i].Name, ":", p.Frames[i].Line, s.Values[:1]))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}

func TestAnySymbolSplitsAsItWasJoined(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(list ...string) string { return list[random.IntN(len(list))] }
	for range 500 {
		pkg, receiver := pick("main", "example.com/a/b", "gopkg.in/yaml.v3"), pick("", "T.", "(*T).")
		args, closure := pick("[int]", "[go.shape.[]example.com/c.T]", `[struct { A int "x:\"]/.\"" }]`), pick("", ".func1", ".func2.1", "-range1", ".gowrap1")
		f := NewFrame(strings.Replace(pkg, ".v3", "%2ev3", 1)+"."+receiver+"F"+args+closure, "", 0)
		if want := receiver + "F[...]"; f.Pkg != pkg || f.Func != want+closure || Enclosing(f.Func) != want {
			t.Fatalf("%+v, want %s and %s", f, pkg, want+closure)
		}
	}
}

func FuzzSymbol(f *testing.F) {
	f.Add("gopkg.in/yaml%2ev3.(*T[a/b.C]).F.func1")
	f.Fuzz(func(t *testing.T, symbol string) {
		if frame := NewFrame(symbol, "", 0); !strings.HasSuffix(frame.Name, frame.Func) || !strings.HasPrefix(frame.Func, Enclosing(frame.Func)) {
			t.Errorf("%q gives %+v", symbol, frame)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"cpu", "heap", "mutex-off", "header-only", "http-error"} {
		plain, _ := textfile.ReadAll(bytes.NewReader(saved(f, name)))
		f.Add(saved(f, name))
		f.Add(plain)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := Parse("f", file)
		if err != nil {
			return
		}
		p.Facts()
		for _, s := range p.Samples {
			if len(s.Values) != len(p.Columns) {
				t.Fatalf("%d values for %d columns", len(s.Values), len(p.Columns))
			}
		}
	})
}

func TestASmallFileCannotAskForEndlessMemory(t *testing.T) {
	const emptyLocation = "\x22\x00"
	if _, err := Parse("many", bytes.Repeat([]byte(emptyLocation), maxRecords+1)); err == nil || !strings.Contains(err.Error(), "more than the limit") {
		t.Errorf("too many records: got %v", err)
	}
	r := sampleReader{locations: locations{dense: [][]int32{nil, {0, 0, 0}}}, room: 5}
	if _, err := r.read([]byte("\x0a\x02\x01\x01")); err != errTooMany {
		t.Errorf("too many frames: got %v", err)
	}
}

func TestALargeProfileKeepsItsOrder(t *testing.T) {
	messages := make([][]byte, 40_003)
	for i := range messages {
		messages[i] = protowire.AppendVarint([]byte{sampleValue << 3}, uint64(i))
	}
	p := &Profile{Columns: []Column{{}}}
	if err := p.readSamples(messages, locations{}); err != nil {
		t.Fatal(err)
	}
	for i, s := range p.Samples {
		if !slices.Equal(s.Values, []int64{int64(i)}) {
			t.Fatalf("sample %d has %v", i, s.Values)
		}
	}
	messages[len(messages)-1] = nil
	if p.readSamples(messages, locations{}) == nil {
		t.Error("a last sample with no value was read")
	}
}
