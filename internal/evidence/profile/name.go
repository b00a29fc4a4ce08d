package profile

import (
	"net/url"
	"regexp"
	"strings"
)

// betweenLists matches the method's name in (*List[int]).Map[string], with the bracket on either side.
var betweenLists = regexp.MustCompile(`\]\)?\.[\pL\pN_]+\[`)

// CleanName writes a symbol's type arguments as [...], as tracebacks do.
func CleanName(symbol string) string {
	if at := betweenLists.FindStringIndex(symbol); at != nil {
		return CleanName(symbol[:at[0]+1]) + CleanName(symbol[at[0]+1:])
	}
	// Type arguments may hold any text, in struct tags, so only the outermost brackets are sure.
	if open, end := strings.IndexByte(symbol, '['), strings.LastIndexByte(symbol, ']'); 0 < open && open < end {
		return symbol[:open] + "[...]" + symbol[end+1:]
	}
	return symbol
}

// SplitName splits a symbol into its import path and the rest:
// "gopkg.in/yaml%2ev3.(*parser).peek" gives "gopkg.in/yaml.v3" and "(*parser).peek".
// A symbol that is not Go's, such as a C function, has no path.
func SplitName(symbol string) (pkg, fn string) {
	head := symbol
	if end := strings.IndexAny(head, "[( "); end >= 0 {
		head = head[:end]
	}
	last := strings.LastIndexByte(head, '/') + 1
	dot := strings.IndexByte(head[last:], '.')
	if dot < 0 {
		return "", symbol
	}
	pkg, fn = symbol[:last+dot], symbol[last+dot+1:]
	if plain, err := url.PathUnescape(pkg); err == nil {
		pkg = plain
	}
	return pkg, fn
}

var closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+|-range\d+)+$`)

// Enclosing returns the name of the declared function that a closure stands in, and any other name as it is.
func Enclosing(name string) string { return closureSuffix.ReplaceAllString(name, "") }

// standardRoots holds the first element of every import path in the standard
// library. A missing dot is not enough: "module shop" is a valid go.mod.
const standardRoots = " archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt go hash html image index " +
	"internal io iter log maps math mime net os path plugin reflect regexp runtime simd slices sort strconv strings structs sync syscall testing text time " +
	"unicode unique unsafe uuid vendor weak "

// IsStandard reports whether an import path is in the standard library.
func IsStandard(pkg string) bool {
	root, _, _ := strings.Cut(pkg, "/")
	return strings.Contains(standardRoots, " "+root+" ")
}

// InRuntime reports whether the frame is part of the Go runtime.
func (f *Frame) InRuntime() bool {
	return f.Pkg == "runtime" || strings.HasPrefix(f.Pkg, "internal/runtime/") || strings.HasPrefix(f.Pkg, "runtime/internal/")
}

// Unknown is the name of a frame of which nothing is known.
const Unknown = "<unknown>"

// IsUnnamed reports whether the frame has no function's name: it is Unknown, or only a library's, as in "[libc.so.6]".
func (f *Frame) IsUnnamed() bool { return f.Name == Unknown || strings.HasPrefix(f.Name, "[") }
