package tap

import (
	"reflect"
	"runtime"
	"strings"
	"sync"
	"unsafe"
)

// mostBytes is the most memory that a snapshot may hold.
const mostBytes = 64 << 20

// A region is n values of a type, side by side in memory.
type region struct {
	at   unsafe.Pointer
	elem reflect.Type
	n    int
}

func (r region) start() uintptr { return uintptr(r.at) }

func (r region) end() uintptr { return r.start() + uintptr(r.n)*r.elem.Size() }

// A reference is a word in memory, and what it points to.
type reference struct{ at, to unsafe.Pointer }

// A foundMap is a map with its entries, which were put in regions of their own.
type foundMap struct {
	// as is nil for a sync.Map.
	as reflect.Type
	// words are those that hold the map. A sync.Map has one: its own address.
	words        []unsafe.Pointer
	keys, values region
}

// A scanner finds all the memory that some values lead to.
type scanner struct {
	regions    []region
	references []reference
	maps       []*foundMap
	// blank holds what is to be zero in a copy.
	blank  []region
	shared string
	bytes  int

	packageLevel map[unsafe.Pointer]bool
	seen         map[visit]bool
	mapAt        map[unsafe.Pointer]*foundMap
}

func word(at unsafe.Pointer) unsafe.Pointer { return *(*unsafe.Pointer)(at) }

// follow notes that the word at an address leads to n values.
func (s *scanner) follow(at unsafe.Pointer, elem reflect.Type, n int) {
	if to := word(at); to != nil && n > 0 && elem.Size() > 0 {
		s.references = append(s.references, reference{at, to})
		s.add(region{to, elem, n})
	}
}

func (s *scanner) add(r region) {
	if r.n == 0 || r.elem.Size() == 0 {
		return
	}
	s.regions = append(s.regions, r)
	if !hasReferences(r.elem) {
		return
	}
	for i := 0; i < r.n && s.bytes <= mostBytes; i++ {
		element := visit{unsafe.Add(r.at, uintptr(i)*r.elem.Size()), r.elem}
		if !s.seen[element] {
			s.seen[element] = true
			s.bytes += int(r.elem.Size())
			s.scan(element.at, r.elem)
		}
	}
}

func (s *scanner) share(what string) {
	if s.shared == "" {
		s.shared = what
	}
}

func (s *scanner) scan(at unsafe.Pointer, t reflect.Type) {
	if !hasReferences(t) {
		return
	}
	switch t.Kind() {
	case reflect.Array:
		for i := range t.Len() {
			s.scan(unsafe.Add(at, uintptr(i)*t.Elem().Size()), t.Elem())
		}
	case reflect.Struct:
		s.scanStruct(at, t)
	default:
		if word(at) != nil {
			s.scanReference(at, t)
		}
	}
}

func (s *scanner) scanReference(at unsafe.Pointer, t reflect.Type) {
	v := reflect.NewAt(t, at).Elem()
	switch t.Kind() {
	case reflect.Pointer:
		if how := pointee(t); how.keep {
			s.share(how.shared)
		} else if !s.packageLevel[word(at)] {
			s.follow(at, t.Elem(), 1)
		}
	case reflect.Slice:
		s.follow(at, t.Elem(), v.Cap()) // what append does depends on the capacity
	case reflect.Map:
		s.scanMap(at, v)
	case reflect.Interface:
		data, dynamic := unsafe.Add(at, unsafe.Sizeof(at)), v.Elem().Type()
		if isStoredInInterface(dynamic) {
			s.scan(data, dynamic)
		} else if hasReferences(dynamic) {
			s.follow(data, dynamic, 1)
		}
	case reflect.Func:
		s.scanFunc(at, v)
	case reflect.Chan:
		s.share("a channel")
	case reflect.UnsafePointer:
		s.share("an unsafe.Pointer")
	}
}

// isStoredInInterface reports whether an interface holds such a value itself, and not a pointer to it.
func isStoredInInterface(t reflect.Type) bool {
	if t.Size() != unsafe.Sizeof(uintptr(0)) {
		return false
	}
	zero := reflect.Zero(t).Interface()
	return (*[2]unsafe.Pointer)(unsafe.Pointer(&zero))[1] == nil
}

// A methodValue is the closure of x.M, where M has a pointer receiver.
type methodValue struct {
	code     uintptr
	receiver unsafe.Pointer
}

// scanFunc lets a method value follow its receiver into the copy, as those in a parser's
// table of its own methods must. What other closures hold is not known at run time.
func (s *scanner) scanFunc(at unsafe.Pointer, f reflect.Value) {
	name := runtime.FuncForPC(f.Pointer()).Name()
	isBound := strings.HasSuffix(name, "-fm")
	// That of a generic type's method may hold more than the receiver.
	if isBound && strings.Contains(name, ".(*") && !strings.Contains(name, "[") {
		closure := (*methodValue)(word(at))
		s.references = append(s.references, reference{at, word(at)}, reference{unsafe.Pointer(&closure.receiver), closure.receiver})
		s.regions = append(s.regions, region{word(at), reflect.TypeFor[methodValue](), 1})
	} else if isBound || closureSuffix.MatchString(name) {
		s.share("a function")
	}
}

func (s *scanner) scanStruct(at unsafe.Pointer, t reflect.Type) {
	kind := kindOfStruct(t)
	switch kind {
	case opaque:
		return
	case syncMap:
		s.blank = append(s.blank, region{at, t, 1})
		anyType := reflect.TypeFor[any]()
		s.addEntries(&foundMap{words: []unsafe.Pointer{at}}, anyType, anyType, entriesOfSyncMap((*sync.Map)(at)))
		return
	case atomicPointer:
		s.scan(unsafe.Add(at, t.Field(t.NumField()-1).Offset), atomicTarget(t))
		return
	}
	for i := range t.NumField() {
		field := t.Field(i)
		address := unsafe.Add(at, field.Offset)
		switch {
		case field.Type.Size() == 0:
		case kind == syncState && !field.IsExported(): // Pool.New and Cond.L stay
			s.blank = append(s.blank, region{address, field.Type, 1})
		default:
			s.scan(address, field.Type)
		}
	}
}

func (s *scanner) scanMap(at unsafe.Pointer, v reflect.Value) {
	if s.packageLevel[word(at)] {
		return
	}
	if known := s.mapAt[word(at)]; known != nil {
		known.words = append(known.words, at)
		return
	}
	m := &foundMap{as: v.Type(), words: []unsafe.Pointer{at}}
	s.mapAt[word(at)] = m
	s.addEntries(m, v.Type().Key(), v.Type().Elem(), entriesOf(v))
}

func (s *scanner) addEntries(m *foundMap, key, value reflect.Type, entries []entry) {
	n := len(entries)
	keys, values := reflect.MakeSlice(reflect.SliceOf(key), n, n), reflect.MakeSlice(reflect.SliceOf(value), n, n)
	for i, e := range entries {
		keys.Index(i).Set(e.key)
		values.Index(i).Set(e.value)
	}
	m.keys, m.values = region{keys.UnsafePointer(), key, n}, region{values.UnsafePointer(), value, n}
	s.maps = append(s.maps, m)
	s.add(m.keys)
	s.add(m.values)
}
