// Package reflectbinary is the cause reflect-binary.
package reflectbinary

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "reflect-binary",
	Area:   "A dear way to do it",
	Title:  "sending numbers through binary.Read or binary.Write",
	Why:    "Both take their data as an interface and allocate a buffer on each call, and they walk a struct or an array by reflection.",
	Remedy: "Read or write the bytes in one piece, and convert them with the methods of binary.LittleEndian or binary.BigEndian.",
	Before: "err := binary.Read(r, binary.BigEndian, &n)",
	After:  "var b [4]byte\n_, err := io.ReadFull(r, b[:])\nn = binary.BigEndian.Uint32(b[:])",
	HoldsBack: []string{
		"Data whose type is an interface, a type parameter or a local type gets no edit.",
		"Nor does a struct with fields that reflection could not set, so that its panic stays.",
		"A float32 in a struct or an array is for review: reflection changes the bits of a signalling NaN, and the edit does not.",
	},
}, find)

// A site is a call of binary.Read or binary.Write.
type site struct {
	*rule.Pass
	call   *ast.CallExpr
	reads  bool
	d      *rule.Draft
	typ    types.Type // of the value, less a pointer
	order  string     // LittleEndian, BigEndian or NativeEndian; "" if it is only known at run time
	byCopy bool       // the function takes the value, not a pointer
	mayNil bool
	// keepsOrder is set where a known order is a local variable, which must stay
	// in use whichever of the other calls are edited.
	keepsOrder bool
}

func find(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		name, ok := strings.CutPrefix(p.Called(call), "encoding/binary.")
		if !ok || !strings.Contains(" Read Write Decode Encode Append ", " "+name+" ") || len(call.Args) != 3 || p.RunsOnce(call) {
			continue
		}
		if from := p.Converted(call.Args[2]); from != nil && p.IsNil(from) {
			continue
		}
		found := rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call)}}
		// What the reader or the writer itself costs would stay.
		found.Costs[0].Except = []string{"os.", "net.", "compress/", "crypto/", "hash/", "bytes.(*Buffer).grow"}
		if name == "Read" || name == "Write" {
			s := &site{Pass: p, call: call, reads: name == "Read"}
			found.Fixes = []*rule.Draft{s.fix()}
			found.Doubtful = s.order == ""
		} else {
			found.Withheld = "only Read and Write have an edit"
		}
		p.Found(found)
	}
}

// Edit returns the fix for a call of binary.Read or binary.Write, for another rule's fix to include.
func Edit(p *rule.Pass, call *ast.CallExpr) *rule.Draft {
	return (&site{Pass: p, call: call, reads: p.Called(call) == "encoding/binary.Read"}).fix()
}

// fix calls a function written for the type, the byte order and the kind of stream:
//
//	binary.Read(r, binary.BigEndian, &h)   =>   readHeaderBE(r, &h)
func (s *site) fix() *rule.Draft {
	s.d = s.Draft(s.Top(s.call), "convert the bytes directly; the same bytes are moved in one call, so errors are the same too")
	stream, order, data := s.call.Args[0], s.call.Args[1], ast.Unparen(s.call.Args[2])
	s.classify(data)
	s.findOrder(order)
	if s.IsNil(stream) {
		s.d.Refuse("the stream is nil")
	}
	if s.d.Refused() {
		return s.d
	}
	source, suffix := s.function(transportOf(s.TypeOf(stream), s.reads))
	if s.d.Refused() {
		return s.d
	}
	verb := "write"
	if s.reads {
		verb = "read"
	}
	names := analysis.Cached(s.Package, "names of binary functions", nil, func() namer { return namer{} })
	wanted := names.of(source, verb+stem(s.typ)+abbreviations[s.order], suffix)
	s.d.Replace(s.call.Fun, s.d.Helper(wanted, source))
	if s.order != "" && !s.keepsOrder {
		s.d.ReplaceRange(order.Pos(), s.call.Args[2].Pos(), "")
	}
	return s.d
}

var abbreviations = map[string]string{"LittleEndian": "LE", "BigEndian": "BE", "NativeEndian": "Native"}

func (s *site) classify(data ast.Expr) {
	s.typ = s.TypeOf(data)
	pointer, isPointer := types.Unalias(s.typ).(*types.Pointer)
	switch {
	case isPointer:
		s.typ, s.mayNil = pointer.Elem(), !analysis.IsAddress(s.Source(data)) && s.Called(s.Source(data)) != "new"
	case s.reads && !analysis.Is[*types.Slice](s.typ.Underlying()):
		s.d.Refuse("the data is not a pointer or a slice of a known type")
	default:
		s.byCopy = true
	}
	if slice, ok := s.typ.Underlying().(*types.Slice); ok && isByte(slice.Elem()) {
		s.d.Refuse("the data is bytes already; use io.ReadFull or Write")
	}
}

// findOrder notes a byte order that is known, if the call can do without the argument.
func (s *site) findOrder(order ast.Expr) {
	name, ok := strings.CutPrefix(analysis.TypeName(s.TypeOf(s.Source(order))), "encoding/binary.")
	v := s.Var(order)
	if !ok || abbreviations[rule.Upper(name)] == "" || v == nil || analysis.Is[*types.Pointer](s.Under(s.Source(order))) {
		return
	}
	s.order, s.keepsOrder = rule.Upper(name), v.Kind() == types.LocalVar
}

// stem returns a word for a type.
func stem(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		return rule.Upper(t.Obj().Name())
	case *types.Basic:
		return rule.Upper(t.Name())
	case *types.Slice:
		return rule.Plural(stem(t.Elem()))
	case *types.Array:
		return stem(t.Elem()) + "Array"
	}
	return "Fields"
}

// A namer gives each different function its own name.
type namer map[string]string

func (n namer) of(source, name, suffix string) string {
	for i := 0; ; i++ {
		try := name
		if i > 0 {
			try += suffix
		}
		if i > 1 {
			try += strconv.Itoa(i)
		}
		if known, taken := n[try]; !taken || known == source {
			n[try] = source
			return try
		}
	}
}
