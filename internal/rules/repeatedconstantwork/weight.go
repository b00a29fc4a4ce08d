package repeatedconstantwork

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A weight says roughly how dear some work is. A profile has the last word.
type weight int

const (
	slight weight = iota // not worth a variable
	modest               // a literal table, a split
	looped               // a table built by a loop
	heavy                // parsing, decoding, unpacking
)

// parsers are nearly always given the same text again, constant or not.
var parsers = strings.Fields(`text/template.Template.Parse text/template.Template.ParseFS text/template.Template.ParseFiles
	text/template.Template.ParseGlob text/template.ParseFS text/template.ParseFiles text/template.ParseGlob
	html/template.Template.Parse html/template.Template.ParseFS html/template.Template.ParseFiles
	html/template.Template.ParseGlob html/template.ParseFS html/template.ParseFiles html/template.ParseGlob`)

var heavyCalls = append(strings.Fields(`strings.NewReplacer compress/gzip.NewReader compress/zlib.NewReader compress/flate.NewReader
	compress/bzip2.NewReader compress/lzw.NewReader encoding/json.Unmarshal encoding/json.Decoder.Decode encoding/xml.Unmarshal
	encoding/csv.Reader.ReadAll encoding/base64.Encoding.DecodeString encoding/base32.Encoding.DecodeString encoding/hex.DecodeString
	encoding/pem.Decode encoding/base64.NewEncoding encoding/base32.NewEncoding hash/crc32.MakeTable hash/crc64.MakeTable
	crypto/aes.NewCipher math/big.Int.SetString math/big.Int.Exp net.ParseCIDR net/url.Parse time.LoadLocation`), parsers...)

var modestCalls = strings.Fields(`strings.Split strings.Fields strings.FieldsFunc strings.Join strings.Repeat bytes.Split bytes.Fields
	bytes.Repeat crypto/sha256.Sum256 crypto/sha512.Sum512 crypto/sha1.Sum crypto/md5.Sum encoding/json.Marshal embed.FS.ReadFile
	net/netip.MustParsePrefix net/netip.ParsePrefix net.ParseIP`)

// weigh returns the weight of the dearest thing in n or in the functions that it calls.
func (f *finder) weigh(n ast.Node) weight {
	w := slight
	for inner := range ast.Preorder(n) {
		w = max(w, f.weighItself(inner))
	}
	return w
}

func (f *finder) weighItself(n ast.Node) weight {
	switch n := n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return looped
	case *ast.CompositeLit:
		switch f.Under(n).(type) {
		case *types.Map:
			return min(modest, weight(len(n.Elts)/2))
		case *types.Slice, *types.Array:
			return min(modest, weight(len(n.Elts)/8))
		}
	case *ast.CallExpr:
		switch name := f.Called(n); {
		case slices.Contains(heavyCalls, name):
			return heavy
		case slices.Contains(modestCalls, name):
			return modest
		}
		if decl := f.CalledDecl(n); decl != nil {
			return analysis.Cached(f.Package, "weight", decl, func() weight { return f.weigh(decl.Body) })
		}
	}
	return slight
}

// dearest returns the part of the nodes to underline: the last heavy call, or else the first node.
func (f *finder) dearest(nodes ...ast.Node) ast.Node {
	best := nodes[0]
	for _, n := range nodes {
		for call := range analysis.Inside[*ast.CallExpr](n) {
			if f.weighItself(call) == heavy {
				best = call
			}
		}
	}
	return best
}

// light reports whether e may be built at start-up: it is cheap and cannot panic.
func (f *finder) light(e ast.Expr) bool {
	const mostElements = 256
	elements := 0
	return !analysis.Any(e, func(part ast.Expr) bool {
		if f.IsConstant(part) || f.TypesInfo.Types[part].IsType() {
			return false
		}
		switch part := part.(type) {
		case *ast.CompositeLit:
			elements += len(part.Elts)
			table, isMap := f.Under(part).(*types.Map)
			return elements > mostElements || isMap && types.IsInterface(table.Key())
		case *ast.CallExpr:
			return f.Called(part) != "strings.NewReplacer" || len(part.Args)%2 != 0 || len(part.Args) == 0
		case *ast.Ident:
			v, isVar := f.TypesInfo.Uses[part].(*types.Var)
			return isVar && !v.IsField()
		case *ast.KeyValueExpr, *ast.SelectorExpr, *ast.UnaryExpr:
			return false
		}
		return true
	})
}

// lateCosts selects the work that a Replacer or an HTML template leaves until its first use.
func (f *finder) lateCosts(n ast.Node) []rule.Cost {
	var under string
	for call := range analysis.Inside[*ast.CallExpr](n) {
		if name := f.Called(call); name == "strings.NewReplacer" {
			under = "strings.(*Replacer).build"
		} else if strings.HasPrefix(name, "html/template.") {
			under = "html/template.escapeTemplate"
		}
	}
	if under == "" {
		return nil
	}
	return []rule.Cost{f.Cost(analysis.Enclosing[*ast.BlockStmt](f, n), under)}
}
