package seeds

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"slices"
	"testing"
)

func TestDrawnStringsMatch(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, pattern := range []string{`^[A-Z]{2,4}-\d{4,8}$`, `(?i)ask|tell(ing)?`, `[^|]+\.\pL*`, `(a*b+){0,3}.`} {
		re, err := syntax.Parse(pattern, syntax.Perl)
		if err != nil {
			t.Fatal(err)
		}
		matcher := regexp.MustCompile("(?s)" + pattern)
		for range 200 {
			if drawn := appendMatch(nil, re, rng); !matcher.Match(drawn) {
				t.Fatalf("%q does not match %s", drawn, pattern)
			}
		}
	}
}

const source = `package p

var _ = Order{Ref: "AB" + "-12", Qty: -7, Raw: []byte{1, 'x'}}
var _ = Find(0.5, strings.NewReader("needle"), "^x+$")
`

func collect(source string) *Literals {
	var l Literals
	if file, err := parser.ParseFile(token.NewFileSet(), "", source, 0); err == nil {
		l.Add(file, nil)
	}
	return &l
}

func TestLiteralsAreFiledByName(t *testing.T) {
	l := collect(source)
	for name, want := range map[string]string{"ref": "AB-12", "raw": "\x01x", Argument("find", 1): "needle"} {
		if !slices.Contains(l.namedTexts[name], want) {
			t.Errorf("%s has %q, want %q", name, l.namedTexts[name], want)
		}
	}
	if !slices.Equal(l.namedInts["qty"], []int64{-7}) || len(l.patterns()) != 1 {
		t.Errorf("got the numbers %v and the patterns %v", l.namedInts, l.patterns())
	}
}

func FuzzPool(f *testing.F) {
	f.Add(source, uint64(1))
	f.Fuzz(func(t *testing.T, source string, seed uint64) {
		pool := NewPool(rand.New(rand.NewPCG(seed, 0)), new(Literals), collect(source), new(Literals))
		text := pool.Text([]string{"ref"})
		for range 500 {
			if text = pool.Mutate(text); len(text) > 3*longestText || pool.Int(nil, false) > 300 {
				t.Fatal("a value is out of bounds")
			}
		}
	})
}

func TestThresholds(t *testing.T) {
	const source = `package p
const limit = 1 << 20
func f(s []byte, n int) bool {
	var buffer [512]byte
	return len(s) < 10_000 && n%300 == 0 && s[0] == 200 && n*7919 > limit && len(buffer) > 3
}`
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, 0)
	if err != nil {
		t.Fatal(err)
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	if _, err := new(types.Config).Check("p", fset, []*ast.File{file}, info); err != nil {
		t.Fatal(err)
	}
	if got, want := Thresholds(file, info), []int{300, 512, 10_000, 1 << 20}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
