package calls

import (
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/seeds"
)

// A recipe makes a value of a library's type. It is Go source, so that the
// harness and a witness run the same code. In it $v is a fresh name, and $0, $1
// and so on are the arguments, each used once.
type recipe struct {
	// is holds the type that it makes, and methods those by which it fits an interface.
	is, methods string
	// params holds each parameter's type, a space, and the name of its seeds.
	params []string
	// setup holds statements. All but the first are left out if their argument is zero.
	setup   []string
	value   string // $v if empty
	watch   harness.Kind
	parts   []string
	imports string
	helper  string // a declaration that it needs
	// onDisk is set if it makes a file, which only a confined process may.
	onDisk bool
}

// A boundRecipe is a recipe with its place in a plan, and the shapes of its parameters.
type boundRecipe struct {
	*recipe
	index  int
	params []*shape
	names  [][]string
}

// Names under which the seeds for HTTP requests are filed.
const (
	httpMethod = "<method>"
	httpPath   = "<path>"
	httpQuery  = "<query>"
)

// anyValue stands, in a recipe, for all empty interfaces. They hold other values too.
const anyValue = "<any>"

const (
	readerMethods = "Read ReadByte UnreadByte ReadRune UnreadRune Seek ReadAt WriteTo Len Size"
	imageMethods  = "ColorModel Bounds At Set"
)

var signatures = map[string]string{
	"Read": "[]byte -> int, error", "ReadByte": " -> byte, error", "UnreadByte": " -> error", "ReadRune": " -> rune, int, error",
	"UnreadRune": " -> error", "Seek": "int64, int -> int64, error", "ReadAt": "[]byte, int64 -> int, error", "WriteTo": "io.Writer -> int64, error",
	"Len": " -> int", "Write": "[]byte -> int, error", "WriteByte": "byte -> error", "WriteString": "string -> int, error",
	"WriteRune": "rune -> int, error", "Close": " -> error", "Error": " -> string",
}

func reader(is, methods, value, imports string) *recipe {
	r := &recipe{is: is, methods: methods, params: []string{"string "}, setup: []string{"$v := strings.NewReader($0)"}, value: value, imports: "strings " + imports}
	if !strings.Contains(value, "iotest") {
		r.watch, r.parts = harness.Unread, []string{"$v.Len()", "$v.Size()"}
	}
	return r
}

func writer(is, methods, value, imports string) *recipe {
	return &recipe{is: is, methods: methods, setup: []string{"$v := new(bytes.Buffer)"}, value: value, watch: harness.Watched, parts: []string{"$v.String()"}, imports: "bytes " + imports}
}

func picture(name, methods string) *recipe {
	return &recipe{
		is: "*image." + name, methods: methods, params: []string{"uint8 ", "uint8 ", "string "}, watch: harness.Watched, parts: []string{"$v.Pix"}, imports: "image",
		setup: []string{"$v := image.New" + name + "(image.Rect(0, 0, 8+int($0)%32, 8+int($1)%32))", "copy($v.Pix, $2)"},
	}
}

func simple(is, methods, expr, imports string, params ...string) *recipe {
	return &recipe{is: is, methods: methods, params: params, setup: []string{"$v := " + expr}, imports: imports}
}

func zoned(is, expr string, params ...string) *recipe {
	r := simple(is, "", expr, "time", params...)
	r.helper = zoneHelper
	return r
}

// recipes puts the plainest of a kind first.
var recipes = []*recipe{
	reader("*strings.Reader", readerMethods, "", ""),
	reader("", "Read", "struct{ io.Reader }{$v}", "io"),
	reader("", "Read Close", "io.NopCloser($v)", "io"),
	reader("", "Read Close", "io.NopCloser(iotest.OneByteReader($v))", "io testing/iotest"),
	reader("", "Read Close", "io.NopCloser(iotest.DataErrReader($v))", "io testing/iotest"),
	{methods: "Read Close", params: []string{"string "}, setup: []string{"$v := &witnessCloser{Reader: strings.NewReader($0)}"}, value: "struct{ io.ReadCloser }{$v}",
		watch: harness.Watched, parts: []string{"$v.closed"}, imports: "io strings", helper: closerHelper},
	{methods: "Read", params: []string{"string "}, setup: []string{"$v := &witnessFault{data: $0}"}, value: "struct{ io.Reader }{$v}",
		watch: harness.Tripped, parts: []string{"$v.tripped"}, imports: "io errors", helper: faultyHelper},
	simple("*bytes.Reader", "", "bytes.NewReader([]byte($0))", "bytes", "string "),

	writer("", "Write WriteByte WriteString WriteRune", "", ""),
	writer("", "Write", "struct{ io.Writer }{$v}", "io"),
	{methods: "Write Close", setup: []string{"$vBytes := new(bytes.Buffer); $v := &witnessCloser{Writer: $vBytes}"}, value: "struct{ io.WriteCloser }{$v}",
		watch: harness.Watched, parts: []string{"$vBytes.String()", "$v.closed"}, imports: "bytes io", helper: closerHelper},
	{methods: "Write", params: []string{"uint8 "}, setup: []string{"$v := &witnessFault{room: int($0)}"}, value: "struct{ io.Writer }{$v}",
		watch: harness.Tripped, parts: []string{"$v.tripped"}, imports: "io errors", helper: faultyHelper},
	{is: "*bytes.Buffer", params: []string{"string "}, setup: []string{"$v := bytes.NewBufferString($0)"}, watch: harness.Watched, parts: []string{"$v.String()"}, imports: "bytes"},
	{is: "*strings.Builder", params: []string{"string "}, setup: []string{"$v := new(strings.Builder)", "$v.WriteString($0)"},
		watch: harness.Watched, parts: []string{"$v.String()"}, imports: "strings"},
	{is: "*bufio.Writer", setup: []string{"$vBytes := new(bytes.Buffer); $v := bufio.NewWriter($vBytes)"},
		watch: harness.Watched, parts: []string{"func() string { $v.Flush(); return $vBytes.String() }()"}, imports: "bufio bytes"},
	simple("*bufio.Reader", "", "bufio.NewReader(strings.NewReader($0))", "bufio strings", "string "),

	{is: "*os.File", params: []string{"string "}, setup: []string{"$v := witnessFile($0)"}, imports: "os", helper: fileHelper, onDisk: true},
	{is: "io/fs.FS", params: []string{"map[string]string "}, imports: "testing/fstest",
		setup: []string{"$v := fstest.MapFS{}", "for name, data := range $0 {\n$v[name] = &fstest.MapFile{Data: []byte(data)}\n}"}},

	// The type that the recorder would guess depends on the size of the first Write.
	{is: "net/http.ResponseWriter", setup: []string{`$v := httptest.NewRecorder(); $v.Header()["Content-Type"] = nil // no guessing`},
		watch: harness.Watched, parts: []string{"$v.Code", "$v.Body.String()", "$v.Result().Header"}, imports: "net/http/httptest"},
	{is: "*net/http.Request", imports: "net/http/httptest net/url strings",
		params: []string{"string " + httpMethod, "string ", "string " + httpPath, "map[string][]string ", "string " + httpQuery, "map[string]string ", "map[string]string "},
		setup: []string{
			`$v := httptest.NewRequest($0, "/", strings.NewReader($1))`, "$v.URL.Path = $2", "$v.URL.RawQuery = url.Values($3).Encode()", "$v.URL.RawQuery += $4",
			"for name, value := range $5 {\n$v.Header.Set(name, value)\n}", "for name, value := range $6 {\n$v.SetPathValue(name, value)\n}",
		}},

	simple("error", "", "errors.New($0)", "errors", "string "),
	simple("error", "", "io.EOF", "io"),
	simple("error", "", `fmt.Errorf("wrapped: %w", $0)`, "fmt", "error "),
	simple("error", "", "errors.Join(io.ErrShortWrite, $0)", "errors io", "error "),
	simple("context.Context", "", "context.Background()", "context"),
	simple("context.Context", "", "context.TODO()", "context"), // so that most are not cancelled
	{is: "context.Context", setup: []string{"$v, $vCancel := context.WithCancel(context.Background()); $vCancel()"}, imports: "context"},
	simple("time.Time", "", "time.Unix(int64($0), int64($1)).UTC()", "time", "int64 ", "uint32 "),
	simple("time.Time", "", `time.Unix(1700000000+3600*int64($0), 0).In(time.FixedZone("", 900*int($1)))`, "time", "int16 ", "int8 "),
	zoned("time.Time", "time.Date(2024, time.March, 10, int($0), 0, 0, 0, witnessZone())", "uint8 "),
	zoned("time.Time", "time.Date(2024, time.March, 10, 21+int($0), 0, 0, 0, witnessZone())", "uint8 "),
	simple("*time.Location", "", "time.UTC", "time"),
	simple("*time.Location", "", `time.FixedZone("", 900*int($0))`, "time", "int8 "),
	zoned("*time.Location", "witnessZone()"),

	// These print, encode or reflect in another way than their kind does.
	simple(anyValue, "", "time.Duration($0)", "time", "int64 "),
	simple(anyValue, "", "time.Unix(int64($0), 0).UTC()", "time", "uint32 "),
	simple(anyValue, "", "errors.New($0)", "errors", "string "),
	simple(anyValue, "", "(*int)(nil)", ""),
	{is: anyValue, params: []string{"string "}, setup: []string{"$v := witnessName($0)"}, helper: nameHelper},
	{is: anyValue, params: []string{"bool ", "string ", "int "}, setup: []string{"$v := witnessRecord($0, $1, $2)"}, helper: recordHelper},

	simple("encoding/binary.ByteOrder", "", "binary.BigEndian", "encoding/binary"),
	simple("encoding/binary.ByteOrder", "", "binary.LittleEndian", "encoding/binary"),
	{is: "hash.Hash hash.Hash64", setup: []string{"$v := fnv.New64a()"}, watch: harness.Watched, parts: []string{"$v.Sum64()"}, imports: "hash/fnv"},
	picture("Gray", ""), picture("RGBA", imageMethods), picture("NRGBA", ""),
}

func (r *recipe) fits(t types.Type) bool {
	if slices.Contains(strings.Fields(r.is), identity(t)) {
		return true
	}
	iface, ok := t.Underlying().(*types.Interface)
	if !ok || iface.Empty() {
		return false
	}
	names := methodNames(iface)
	for method := range iface.Methods() {
		want, known := signatures[method.Name()]
		if !slices.Contains(strings.Fields(r.methods), method.Name()) || known && signature(method.Signature()) != want {
			return false
		}
	}
	// Len or Close alone does not ask for a reader.
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.HasPrefix(name, "Read") || strings.HasPrefix(name, "Write") || name == "ColorModel"
	})
}

func (p *planner) recipesFor(t types.Type) []*boundRecipe {
	var found []*boundRecipe
	for _, r := range recipes {
		if r.fits(t) && (p.confined || !r.onDisk) {
			found = append(found, p.bindRecipe(r))
		}
	}
	return found
}

func (p *planner) bindRecipe(r *recipe) *boundRecipe {
	d := &boundRecipe{recipe: r, index: len(p.recipes)}
	p.recipes = append(p.recipes, d)
	for _, param := range r.params {
		typ, name, _ := strings.Cut(param, " ")
		d.params, d.names = append(d.params, p.shape(evaluate(typ))), append(d.names, strings.Fields(name))
	}
	return d
}

// httpText draws a part of a request, if that is what names asks for.
func (g *Generator) httpText(names []string) (string, bool) {
	if len(names) != 1 || !slices.Contains([]string{httpMethod, httpPath, httpQuery}, names[0]) {
		return "", false
	}
	if names[0] == httpMethod {
		return pick(g.rng, []string{"GET", "GET", "GET", "GET", "GET", "POST", "POST", "PUT", "DELETE", "HEAD", "PATCH"}), true
	}
	if text, ok := g.pool.Telling(); ok {
		return text, true
	}
	if g.targets == nil {
		g.targets = []string{"/"}
		for _, text := range g.pool.Texts() {
			if words := strings.Fields(text); len(words) > 0 && len(words) <= 2 && strings.HasPrefix(words[len(words)-1], "/") {
				g.targets = append(g.targets, words[len(words)-1])
			}
		}
	}
	path, query, _ := strings.Cut(pick(g.rng, g.targets), "?")
	if before, wildcard, ok := strings.Cut(path, "{"); ok {
		_, after, _ := strings.Cut(wildcard, "}")
		path = before + g.pool.Text([]string{seeds.Key}) + after
	}
	if names[0] == httpPath {
		return path, true
	}
	if strings.HasSuffix(query, "=") {
		query += g.pool.Text(nil)
	}
	return pick(g.rng, []string{"", query}), true
}
