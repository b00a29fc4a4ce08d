package tap

import (
	"reflect"
	"strings"
	"sync"
)

// A treatment says what becomes of that which a pointer leads to.
type treatment struct {
	// keep is set if it is neither copied nor looked into.
	keep bool
	// shared says what it is, if a call could change it.
	shared string
}

// kept holds the treatments by package, or by package and type.
var kept = map[string]treatment{
	"testing": {true, ""}, "reflect": {true, ""}, "internal/abi": {true, ""}, "runtime": {true, ""},
	"time.Location": {true, ""}, "regexp.Regexp": {true, ""}, "unicode.RangeTable": {true, ""},
	"time.Timer": {true, "a timer"}, "time.Ticker": {true, "a timer"},
	"os.File": {true, "a file"}, "os.Root": {true, "a file"}, "internal/poll": {true, "a file"},
	"os.Process": {true, "a process"}, "net.netFD": {true, "a connection"}, "database/sql": {true, "a database"},
	"net/http.Transport": {true, "a connection"}, "net/http.Server": {true, "a server"}, "net/http.conn": {true, "a connection"},
	"net/http/httptest.Server": {true, "a server"},
}

var (
	errorType  = reflect.TypeFor[error]()
	treatments sync.Map
)

// pointee returns the treatment of a pointer type.
func pointee(pointer reflect.Type) treatment {
	if known, ok := treatments.Load(pointer); ok {
		return known.(treatment)
	}
	t := pointer.Elem()
	how, ok := kept[fullName(t)]
	switch {
	case ok:
	case strings.HasPrefix(t.Name(), "_Ctype_"):
		how = treatment{true, "memory of C's"}
	case t.Size() == 0:
		how.keep = true
	case pointer.Implements(errorType) && !IsOwn(t):
		how.keep = true // it may be a sentinel, as io.EOF is
	default:
		how = kept[t.PkgPath()]
	}
	treatments.Store(pointer, how)
	return how
}

func fullName(t reflect.Type) string { return t.PkgPath() + "." + typeName(t) }

// A structKind sets apart the structs whose fields do not say what they hold.
type structKind uint8

const (
	plainStruct   structKind = iota
	syncState                // a copy starts afresh: unlocked, with nothing pooled and nobody waiting
	syncMap                  // its entries are behind unsafe pointers
	atomicPointer            // likewise
	opaque                   // its identity is its value
	contextStruct
	timeStruct
)

var (
	structKindsByName = map[string]structKind{
		"sync.Mutex": syncState, "sync.RWMutex": syncState, "sync.WaitGroup": syncState, "sync.Pool": syncState, "sync.Cond": syncState,
		"sync.Map": syncMap, "sync/atomic.Pointer": atomicPointer,
		"unique.Handle": opaque, "weak.Pointer": opaque, "reflect.Value": opaque,
		"context.cancelCtx": contextStruct, "time.Time": timeStruct,
	}
	structKinds sync.Map
)

func kindOfStruct(t reflect.Type) structKind {
	if known, ok := structKinds.Load(t); ok {
		return known.(structKind)
	}
	kind := structKindsByName[fullName(t)]
	structKinds.Store(t, kind)
	return kind
}

// atomicTarget returns the pointer type that an atomic.Pointer holds in its last field. Its first is [0]*T.
func atomicTarget(t reflect.Type) reflect.Type { return t.Field(0).Type.Elem() }

var references sync.Map

// hasReferences reports whether copying the bytes of a value may not be enough.
func hasReferences(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer:
		return true
	case reflect.Array:
		return t.Len() > 0 && hasReferences(t.Elem())
	case reflect.Struct:
		if known, ok := references.Load(t); ok {
			return known.(bool)
		}
		has := kindOfStruct(t) == syncState
		for i := range t.NumField() {
			has = has || hasReferences(t.Field(i).Type)
		}
		references.Store(t, has)
		return has
	}
	return false
}
