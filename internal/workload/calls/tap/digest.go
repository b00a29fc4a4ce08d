package tap

import (
	"cmp"
	"hash/crc32"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// A Digest stands for some values, and is the same in any process.
type Digest struct {
	Sum uint64
	// Size is about how many bytes of data they hold.
	Size int
}

// How many values a digest looks at.
const fewNodes, manyNodes = 4000, 1 << 20

// Visible digests values without the private state of the user's types, which a change may lay out otherwise.
func Visible(values []reflect.Value) Digest {
	w := walker{left: fewNodes}
	w.all(values)
	return w.Digest
}

// Whole digests all of the values.
func Whole(values []reflect.Value) Digest {
	w := walker{private: true, left: manyNodes}
	w.all(values)
	return w.Digest
}

type walker struct {
	Digest
	private bool
	left    int // values
	seen    map[visit]bool
	// sawOwn is set once it has met one of the user's types or functions.
	sawOwn bool
}

type visit struct {
	at unsafe.Pointer
	as reflect.Type
}

func (w *walker) all(values []reflect.Value) {
	for _, v := range values {
		w.walk(v)
	}
}

func (w *walker) add(n uint64) {
	w.Sum = (w.Sum ^ n + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	w.Sum ^= w.Sum >> 29
}

func (w *walker) addBytes(data []byte) {
	w.add(uint64(len(data))<<32 | uint64(crc32.ChecksumIEEE(data)))
	w.Size += len(data)
}

func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// isNew reports whether a pointer or a map is met for the first time.
func (w *walker) isNew(v reflect.Value) bool {
	key := visit{v.UnsafePointer(), v.Type()}
	if v.IsNil() || w.seen[key] {
		return false
	}
	if w.seen == nil {
		w.seen = map[visit]bool{}
	}
	w.seen[key] = true
	return true
}

func (w *walker) walk(v reflect.Value) {
	if w.left <= 0 {
		return
	}
	w.left--
	t := v.Type()
	isOwn := t.PkgPath() != "" && IsOwn(t)
	w.sawOwn = w.sawOwn || isOwn
	switch v.Kind() {
	case reflect.Struct:
		w.walkStruct(v, isOwn && !w.private)
	case reflect.Slice, reflect.Array:
		w.walkList(v)
	case reflect.Map:
		w.add(uint64(v.Len()))
		if v.Len() <= w.left && w.isNew(v) {
			w.walkEntries(entriesOf(v))
		} else if v.Len() > w.left {
			w.Size += v.Len() * int(t.Key().Size()+t.Elem().Size())
		}
	case reflect.Pointer:
		if !pointee(t).keep && w.isNew(v) {
			w.add(1)
			w.walk(v.Elem())
		}
	case reflect.Interface:
		if !v.IsNil() {
			w.add(uint64(v.Elem().Kind()))
			w.walk(v.Elem())
		}
	case reflect.Func:
		name := ownFunc(v)
		w.sawOwn = w.sawOwn || name != ""
		// A closure's name depends on what was inlined.
		if !strings.HasSuffix(name, ".func") {
			w.add(uint64(crc32.ChecksumIEEE(bytesOf(name))))
		}
	case reflect.Chan:
		w.add(uint64(v.Len()))
	case reflect.String:
		w.addBytes(bytesOf(v.String()))
	default:
		w.add(bitsOf(v))
		w.Size += int(t.Size())
	}
}

// bitsOf returns 0 for an address, which differs from run to run.
func bitsOf(v reflect.Value) uint64 {
	switch {
	case v.CanInt():
		return uint64(v.Int())
	case v.CanUint() && v.Kind() != reflect.Uintptr:
		return v.Uint()
	case v.CanFloat():
		return math.Float64bits(v.Float())
	case v.CanComplex():
		return math.Float64bits(real(v.Complex())) ^ math.Float64bits(imag(v.Complex()))>>1
	case v.Kind() == reflect.Bool && v.Bool():
		return 1
	}
	return 0
}

func (w *walker) walkList(v reflect.Value) {
	elem := v.Type().Elem()
	isNumber := elem.Kind() >= reflect.Bool && elem.Kind() <= reflect.Complex128
	switch {
	case isNumber && v.Kind() == reflect.Slice:
		w.addBytes(unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(elem.Size())))
		return
	case isNumber && v.CanAddr():
		w.addBytes(unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()))
		return
	}
	w.add(uint64(v.Len()))
	for i := range v.Len() {
		if w.left <= 0 {
			w.Size += (v.Len() - i) * int(elem.Size())
			return
		}
		w.walk(v.Index(i))
	}
}

func (w *walker) walkStruct(v reflect.Value, onlyExported bool) {
	t := v.Type()
	switch kindOfStruct(t) {
	case syncState, opaque, contextStruct:
	case syncMap:
		if v.CanAddr() {
			w.walkEntries(entriesOfSyncMap((*sync.Map)(v.Addr().UnsafePointer())))
		}
	case atomicPointer:
		w.walk(reflect.NewAt(atomicTarget(t).Elem(), v.Field(v.NumField()-1).UnsafePointer()))
	case timeStruct:
		w.walkTime(v)
	default:
		for i := range v.NumField() {
			switch {
			case !onlyExported:
				w.walk(v.Field(i))
			// A change may add an exported field, or move one. So each counts by its name, and only if it is set.
			case t.Field(i).IsExported() && !v.Field(i).IsZero():
				outer := w.Sum
				w.Sum = uint64(crc32.ChecksumIEEE(bytesOf(t.Field(i).Name)))
				w.walk(v.Field(i))
				w.Sum += outer
			}
		}
	}
}

// walkTime passes over a time that comes from time.Now, as the top bit of its first field says.
func (w *walker) walkTime(v reflect.Value) {
	w.Size += int(unsafe.Sizeof(time.Time{}))
	if wall := bitsOf(v.Field(0)); wall>>63 == 0 {
		w.add(wall)
		w.add(bitsOf(v.Field(1)))
	}
}

type entry struct {
	key, value reflect.Value
	order      uint64
}

func entriesOf(m reflect.Value) []entry {
	entries := make([]entry, 0, m.Len())
	for it := m.MapRange(); it.Next(); {
		entries = append(entries, entry{key: it.Key(), value: it.Value()})
	}
	return entries
}

func entriesOfSyncMap(m *sync.Map) []entry {
	var entries []entry
	m.Range(func(key, value any) bool {
		entries = append(entries, entry{key: reflect.ValueOf(&key).Elem(), value: reflect.ValueOf(&value).Elem()})
		return true
	})
	return entries
}

// walkEntries goes by the digests of the keys, so that a map's own order does not count.
func (w *walker) walkEntries(entries []entry) {
	const nodesOfKey = 32
	for i, e := range entries {
		key := walker{private: true, left: nodesOfKey}
		key.walk(e.key)
		entries[i].order = key.Sum
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.order, b.order) })
	for _, e := range entries {
		w.walk(e.key)
		w.walk(e.value)
	}
}
