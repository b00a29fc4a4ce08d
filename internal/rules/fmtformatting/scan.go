package fmtformatting

import (
	"fmt"
	"go/ast"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A scanning is a call of fmt.Sscanf. Its edit reads plain input itself, and leaves
// all else to fmt, so that counts and errors stay fmt's own.
type scanning struct {
	*rule.Pass
	call *ast.CallExpr
	d    *rule.Draft
	// steps are the conditions that read the input, in order. The others have an entry for each verb.
	steps                  []string
	params, locals, values []string
	names                  []string
}

func findScan(p *rule.Pass, call *ast.CallExpr, name string) {
	site := rule.Site{
		Node: call, Costs: []rule.Cost{p.Cost(call, "fmt.Sscan", "fmt.(*ss).doScan")},
		Title:    "parsing through fmt",
		Why:      "fmt scans one rune at a time, and stores each value through an interface.",
		Remedy:   "Cut the text with package strings, and read the numbers with strconv.",
		Doubtful: true,
	}
	if name == "Sscanf" && len(call.Args) > 2 && !call.Ellipsis.IsValid() {
		site.Fixes = []*rule.Draft{(&scanning{Pass: p, call: call}).fix()}
	} else {
		site.Withheld = "fmt has its own rules for spaces and for partial input"
	}
	p.Found(site)
}

// scanPart matches a verb with its width, or else printable ASCII up to the next verb.
var scanPart = regexp.MustCompile(`^(?:%([0-9]{0,2})([dxsfg])|[ -$&-~]+)`)

func (s *scanning) fix() *rule.Draft {
	top := s.Top(s.call)
	s.d = s.Draft(top, "read plain input with strconv, and leave any other to fmt")
	format, known := s.KnownString(s.call.Args[1])
	if !known {
		s.d.Refuse("the format is not a constant")
	}
	targets := s.call.Args[2:]
	for rest := format; rest != "" && !s.d.Refused(); {
		switch m := scanPart.FindStringSubmatch(rest); {
		case m == nil:
			s.d.Refuse("the format has a verb or a space that only fmt implements")
		case m[2] == "":
			s.steps, rest = append(s.steps, fmt.Sprintf("%s(&rest, %q)", s.helper("skipText"), m[0])), rest[len(m[0]):]
		case len(s.names) == len(targets):
			s.d.Refuse("the format has more verbs than arguments")
		default:
			s.addVerb(m[2], m[1], targets[len(s.names)])
			rest = rest[len(m[0]):]
		}
	}
	if len(s.names) < len(targets) {
		s.d.Refuse("the format has more arguments than verbs")
	}
	if s.d.Refused() {
		return s.d
	}
	name := s.GlobalName("scan"+rule.Upper(strings.TrimPrefix(rule.Lower(s.Owner(s.call).Name()), "parse")), "scanFields")
	s.d.Declare(s.call, s.d.RuleCode(s.d.Expand(top, s.function(name, format))))
	s.d.Replace(s.call.Fun, name)
	s.d.ReplaceRange(s.call.Args[0].End(), s.call.Args[1].End(), "")
	s.Release(s.d, s.call.Args[1])
	return s.d
}

func (s *scanning) helper(name string) string { return s.d.Helper(name, scanHelpers[name]) }

func (s *scanning) addVerb(verb, digits string, target ast.Expr) {
	place := analysis.Pointee(target)
	typ := s.TypeOf(place)
	// The slow way reads into copies, which would show if two arguments were one place.
	repeated := slices.ContainsFunc(s.call.Args[2:], func(other ast.Expr) bool { return other != target && s.mayBeSame(analysis.Pointee(other), place) })
	if !analysis.IsAddress(target) || repeated || analysis.HasMethod(types.NewPointer(typ), "Scan") {
		s.d.Refuse("an argument is not the address of a plain variable of its own")
		return
	}
	s.d.DependOn(target)
	n := len(s.names) + 1
	name, local := fmt.Sprint("p", n), fmt.Sprint("v", n)
	width, _ := strconv.Atoi(digits)
	base := map[string]int{"d": 10, "x": 16}[verb]
	bits := 8 * s.SizeOf(typ)
	if kind, _ := typ.Underlying().(*types.Basic); kind != nil && slices.Contains([]types.BasicKind{types.Int, types.Uint, types.Uintptr}, kind.Kind()) {
		bits = 32 // which fits on every system; fmt reads the larger ones
	}
	var step, localType string
	switch {
	case digits != "" && (width == 0 || base == 0):
	case base != 0 && s.IsBasic(place, types.IsUnsigned):
		step, localType = fmt.Sprintf("%s(&rest, %d, %d, %d, &%s)", s.helper("cutUint"), base, bits, width, local), "uint64"
	case base != 0 && s.IsBasic(place, types.IsInteger):
		step, localType = fmt.Sprintf("%s(&rest, %d, %d, %d, &%s)", s.helper("cutInt"), base, bits, width, local), "int64"
	case strings.Contains("fg", verb) && s.IsBasic(place, types.IsFloat):
		step, localType = fmt.Sprintf("%s(&rest, %d, &%s)", s.helper("cutFloat"), bits, local), "float64"
	case verb == "s" && s.IsBasic(place, types.IsString):
		step, localType = fmt.Sprintf("%s(&rest, &%s)", s.helper("cutWord"), local), "string"
	}
	if step == "" {
		s.d.Refuse("strconv has no exact twin of this %%%s%s", digits, verb)
		return
	}
	value := local
	if text := s.d.Type(typ); text != localType {
		value = text + "(" + local + ")"
	}
	s.steps, s.names, s.values = append(s.steps, step), append(s.names, name), append(s.values, value)
	s.params, s.locals = append(s.params, name+" *"+s.d.Type(typ)), append(s.locals, "var "+local+" "+s.d.Builtin(localType))
}

// mayBeSame reports whether two places could be one: neither their names nor their constant indexes tell them apart.
func (s *scanning) mayBeSame(a, b ast.Expr) bool {
	if !types.Identical(s.TypeOf(a), s.TypeOf(b)) {
		return false
	}
	x, isElement := a.(*ast.IndexExpr)
	if y, ok := b.(*ast.IndexExpr); ok && isElement {
		i, known := s.IntValue(x.Index)
		j, alsoKnown := s.IntValue(y.Index)
		return !known || !alsoKnown || i == j
	}
	last := func(e ast.Expr) types.Object { return s.TypesInfo.Uses[s.Idents(e)[len(s.Idents(e))-1]] }
	_, hopsA := s.Root(a)
	_, hopsB := s.Root(b)
	return last(a) == last(b) && (hopsA+hopsB > 0 || s.Same(a, b))
}

func (s *scanning) function(name, format string) string {
	var places, copies, addresses []string
	for i, p := range s.names {
		c := fmt.Sprint("c", i+1)
		places, copies, addresses = append(places, "*"+p), append(copies, c), append(addresses, "&"+c)
	}
	list := func(items []string) string { return strings.Join(items, ", ") }
	return fmt.Sprintf(rule.Code(scanFunction), name, format, list(s.params), strings.Join(s.locals, "\n"), strings.Join(s.steps, " &&\n"),
		list(places), list(s.values), len(s.names), list(copies), list(addresses))
}

const scanFunction = `// %[1]s is fmt.Sscanf with the format %[2]q, and is quicker for plain input.
func %[1]s(s @.string, %[3]s) (@.int, @.error) {
	rest := s
	%[4]s
	if %[5]s {
		%[6]s = %[7]s
		return %[8]d, nil
	}
	// Only these copies go to the heap.
	%[9]s := %[6]s
	n, err := @fmt.Sscanf(s, %[2]q, %[10]s)
	%[6]s = %[9]s
	return n, err
}`

const cutNumber = `(s *@.string, base, bits, width @.int, n *@.TYPE) @.bool {
	text, end := @strings.TrimLeft(*s, " "), 0
	for ; end < @.len(text) && (end < width || width == 0); end++ {
		c := text[end]
		isDigit := '0' <= c && c <= '9'
		isLetter := base == 16 && 'a' <= c|0x20 && c|0x20 <= 'f'
		isSign := c == '-' && end == 0
		if !isDigit && !isLetter && !isSign {
			break
		}
	}
	value, err := @strconv.PARSE(text[:end], base, bits)
	*s, *n = text[end:], value
	return err == nil
}`

// scanHelpers each take something from the start of a text, and report whether it was plain.
var scanHelpers = map[string]string{
	"skipText": `// NAME takes text from the start of s, and reports whether it was there.
func NAME(s *@.string, text @.string) @.bool {
	if !@strings.HasPrefix(*s, text) {
		return false
	}
	*s = (*s)[@.len(text):]
	return true
}`,

	"cutInt": "// NAME takes a number of at most width characters, or of any if that is 0, from the start of s.\nfunc NAME" +
		strings.NewReplacer("TYPE", "int64", "PARSE", "ParseInt").Replace(cutNumber),
	"cutUint": "// NAME takes a number of at most width digits, or of any if that is 0, from the start of s.\nfunc NAME" +
		strings.NewReplacer("TYPE", "uint64", "PARSE", "ParseUint").Replace(cutNumber),

	"cutFloat": `// NAME takes a number with no exponent from the start of s.
func NAME(s *@.string, bits @.int, f *@.float64) @.bool {
	text, end := @strings.TrimLeft(*s, " "), 0
	if @strings.HasPrefix(text, "-") {
		end++
	}
	for ; end < @.len(text); end++ {
		if c := text[end]; c != '.' && (c < '0' || c > '9') {
			break
		}
	}
	if end < @.len(text) && @strings.IndexByte("eEpPxX_", text[end]) >= 0 {
		return false
	}
	value, err := @strconv.ParseFloat(text[:end], bits)
	*s, *f = text[end:], value
	return err == nil
}`,

	"cutWord": `// NAME takes a copy of a word of printable ASCII from the start of s.
func NAME(s *@.string, word *@.string) @.bool {
	text, end := @strings.TrimLeft(*s, " "), 0
	for end < @.len(text) && ' ' < text[end] && text[end] <= '~' {
		end++
	}
	*s, *word = text[end:], @.string([]@.byte(text[:end]))
	return end > 0 && (end == @.len(text) || text[end] == ' ')
}`,
}
