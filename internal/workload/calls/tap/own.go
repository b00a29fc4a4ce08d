package tap

import (
	"path"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"
)

// own says what the user's code is. It is filled in by init functions.
var own struct {
	// packages holds import paths; the first is the package under test.
	packages []string
	// testTypes holds the names of the types that its own test files declare.
	testTypes []string
	variables []reflect.Value
}

// Own names the user's packages, the one under test first, and the types in that one's test files.
func Own(packages, testTypes []string) { own.packages, own.testTypes = packages, testTypes }

// Variables takes the addresses of the user's package-level variables.
func Variables(addresses ...any) {
	for _, address := range addresses {
		own.variables = append(own.variables, reflect.ValueOf(address))
	}
}

// setRanFlags sets the variables whose type is workload.RanFlag.
func setRanFlags(ran bool) {
	for _, address := range own.variables {
		if flag, ok := address.Interface().(*struct{ PitstopRan bool }); ok {
			flag.PitstopRan = ran
		}
	}
}

var ownTypes sync.Map

// IsOwn reports whether a type is declared in the user's code, outside its tests.
func IsOwn(t reflect.Type) bool {
	if known, ok := ownTypes.Load(t); ok {
		return known.(bool)
	}
	isOwn := isOwnName(t.PkgPath(), typeName(t))
	ownTypes.Store(t, isOwn)
	return isOwn
}

func isOwnName(pkg, typeName string) bool {
	at := slices.Index(own.packages, pkg)
	if at == 0 {
		return !slices.Contains(own.testTypes, typeName)
	}
	return at > 0
}

// typeName leaves out type arguments.
func typeName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return name
}

// qualified names a declaration as a test of the package would.
func qualified(pkg, name string) string {
	if pkg == own.packages[0] {
		return name
	}
	return path.Base(pkg) + "." + name
}

// mayBeOwn rules out a dynamic call, where that needs no look into its arguments.
func (c *Call) mayBeOwn() bool {
	c.Callee = c.Site.Callee
	switch {
	case !c.Site.Dynamic:
		return true
	case !c.Site.Method:
		c.Callee = ownFunc(c.Func)
		return c.Callee != ""
	case c.Args[0].Kind() != reflect.Interface || c.Args[0].IsNil():
		return false
	}
	t := c.Args[0].Elem().Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if IsOwn(t) {
		c.Callee, c.Site.Indirect = qualified(t.PkgPath(), typeName(t)+"."+c.Site.Callee), false
		return true
	}
	if c.Site.Indirect {
		c.Callee = path.Base(t.PkgPath()) + "." + typeName(t) + "." + c.Site.Callee
	}
	return c.Site.Indirect
}

// resolve reports whether a call reaches the user's code.
func (c *Call) resolve() bool {
	if !c.Site.Indirect {
		return true
	}
	// Every middleware returns an http.HandlerFunc, and the function tells them apart.
	if c.Site.Method {
		recv := c.Args[0]
		if recv.Kind() == reflect.Interface {
			recv = recv.Elem()
		}
		if recv.Kind() == reflect.Func && ownFunc(recv) != "" {
			c.Callee = ownFunc(recv)
		}
	}
	w := walker{private: true, left: fewNodes}
	w.all(c.Args)
	return w.sawOwn
}

// ownFuncs holds the answers of ownFunc, by entry point.
var ownFuncs sync.Map

// funcName splits "example.com/m/p.(*T[...]).M-fm" into its package and the rest.
var funcName = regexp.MustCompile(`^((?:[^\[]*/)?[^./]+)\.(.+)$`)

// ownFunc names a function of the user's code. It returns "" for any other.
func ownFunc(f reflect.Value) string {
	if f.IsNil() {
		return ""
	}
	pc := f.Pointer()
	if known, ok := ownFuncs.Load(pc); ok {
		return known.(string)
	}
	name := ""
	if fn := runtime.FuncForPC(pc); fn != nil {
		file, _ := fn.FileLine(pc)
		name = nameIfOwn(fn.Name(), file)
	}
	ownFuncs.Store(pc, name)
	return name
}

var (
	punctuation   = strings.NewReplacer("(", "", ")", "", "*", "", "[...]", "", "-fm", "")
	closureSuffix = regexp.MustCompile(`(\.func\d+|\.\d+)+$`)
)

func nameIfOwn(symbol, file string) string {
	parts := funcName.FindStringSubmatch(symbol)
	if parts == nil || strings.HasSuffix(file, "_test.go") {
		return ""
	}
	pkg, name := strings.ReplaceAll(parts[1], "%2e", "."), punctuation.Replace(parts[2])
	if maker := closureSuffix.ReplaceAllString(name, ""); maker != name {
		// Where its maker was inlined, a closure bears the names of that one's callers too.
		pkg, name = strings.TrimSuffix(pkg, "_test"), maker[strings.LastIndexByte(maker, '.')+1:]+".func"
	}
	receiver, _, _ := strings.Cut(name, ".")
	if !isOwnName(pkg, receiver) {
		return ""
	}
	return qualified(pkg, name)
}

// packageLevel returns the addresses of the user's variables, and of what they point to.
// Code may compare a pointer with one of those, as with a sentinel, so they are never copied.
func packageLevel() map[unsafe.Pointer]bool {
	const mostElements = 256 // more than that is a table, not a list of sentinels
	found := map[unsafe.Pointer]bool{}
	var note func(v reflect.Value, depth int)
	note = func(v reflect.Value, depth int) {
		if depth > 3 || !hasReferences(v.Type()) {
			return
		}
		switch v.Kind() {
		case reflect.Pointer, reflect.Map:
			found[v.UnsafePointer()] = true
		case reflect.Interface:
			if !v.IsNil() {
				note(v.Elem(), depth)
			}
		case reflect.Struct:
			for i := range v.NumField() {
				note(v.Field(i), depth+1)
			}
		case reflect.Slice, reflect.Array:
			for i := 0; i < v.Len() && v.Len() <= mostElements; i++ {
				note(v.Index(i), depth+1)
			}
		}
	}
	for _, address := range own.variables {
		found[address.UnsafePointer()] = true
		note(address.Elem(), 0)
	}
	return found
}

// Keeps reports whether a copy shares what a pointer or a map leads to with the original.
func Keeps(v reflect.Value) bool {
	if v.Kind() == reflect.Pointer && pointee(v.Type()).keep {
		return true
	}
	return packageLevel()[v.UnsafePointer()]
}
