package tap

import (
	"bytes"
	"container/list"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

type node struct {
	name string
	next *node
}

var sentinel = &node{name: "sentinel"}

func init() {
	Own([]string{reflect.TypeFor[node]().PkgPath()}, nil)
	Variables(&sentinel)
}

// copies returns two copies of a struct of arguments.
func copies[T any](t *testing.T, frame *T) (a, b *T, s *Snapshot) {
	t.Helper()
	s, err := take(reflect.ValueOf(frame).Elem())
	if err != nil {
		t.Fatal(err)
	}
	return (*T)(s.fresh()), (*T)(s.fresh()), s
}

func TestCopiesAreAsTheArgumentsWere(t *testing.T) {
	type args struct {
		R       io.Reader
		W       *bytes.Buffer
		Numbers []int
		ByName  map[string][]any
	}
	original := &args{io.MultiReader(strings.NewReader("ab"), strings.NewReader("c")), new(bytes.Buffer), []int{3, 1, 2}, map[string][]any{"k": {[]int{7}}}}
	_, _, s := copies(t, original)
	c := s.newCopy()
	for _, used := range []*args{original, (*args)(c.frame)} {
		io.Copy(used.W, used.R)
		used.Numbers[0], used.ByName["k"][0].([]int)[0], used.ByName["more"] = 0, 0, nil
	}
	s.restore(c)
	b := (*args)(c.frame)
	text, _ := io.ReadAll(b.R)
	if string(text) != "abc" || b.W.Len() != 0 || b.Numbers[0] != 3 {
		t.Errorf("a restored copy has %q to read, %q written, and %v", text, b.W, b.Numbers)
	}
	if want := (map[string][]any{"k": {[]int{7}}}); !reflect.DeepEqual(b.ByName, want) {
		t.Errorf("a restored copy has %v", b.ByName)
	}
}

func TestCopiesKeepAliasing(t *testing.T) {
	type args struct {
		Head, Tail []byte
		Ring       *node
		Field      *string
		M1, M2     map[int]int
		List       *list.List
		Text       *strings.Builder
	}
	data, ring, m := []byte("abcdef"), &node{name: "n"}, map[int]int{}
	ring.next = ring
	original := &args{data[:4:4], data[2:], ring, &ring.name, m, m, list.New(), new(strings.Builder)}
	original.List.PushBack(1)
	original.Text.WriteString("x")
	a, b, _ := copies(t, original)
	a.Head[2], *a.Field, a.M1[1] = 'X', "renamed", 1
	a.List.Remove(a.List.Front()) // which does nothing if the element is another list's
	a.Text.WriteString("y")       // which panics in a builder that was copied by value
	got := []any{string(a.Tail), a.Ring.next == a.Ring, a.Ring.name, len(a.M2), a.List.Len(), a.Text.String(), cap(a.Head)}
	if want := []any{"Xdef", true, "renamed", 1, 0, "xy", 4}; !reflect.DeepEqual(got, want) {
		t.Errorf("the copy has %v, want %v", got, want)
	}
	for _, other := range []*args{original, b} {
		got := []any{string(other.Tail), other.Ring.name, len(other.M2), other.List.Len()}
		if want := []any{"cdef", "n", 0, 1}; !reflect.DeepEqual(got, want) {
			t.Errorf("a change to one copy shows in another: %v", got)
		}
	}
}

func TestCopiesKeepIdentities(t *testing.T) {
	type args struct {
		End  *node
		Err  error
		Type reflect.Type
		When time.Time
		File *os.File
	}
	original := &args{sentinel, io.EOF, reflect.TypeFor[node](), time.Unix(1, 0), os.Stdin}
	if a, _, s := copies(t, original); *a != *original || s.Shared != "a file" {
		t.Errorf("the copy is %v and shares %q, want %v and a file", *a, s.Shared, *original)
	}
}

type guarded struct {
	mu      sync.Mutex
	byName  sync.Map
	current atomic.Pointer[node]
	count   int
	step    func()
}

func (g *guarded) increment() { g.count++ }

func TestCopiesOfSynchronisedState(t *testing.T) {
	original := new(guarded)
	original.mu.Lock()
	original.byName.Store("k", &node{name: "stored"})
	original.current.Store(&node{name: "current"})
	original.step = original.increment
	a, b, _ := copies(t, &struct{ G *guarded }{original})
	stored := func(g *guarded) *node {
		n, _ := g.byName.Load("k")
		return n.(*node)
	}
	stored(a.G).name, a.G.current.Load().name = "", ""
	a.G.step()
	if !a.G.mu.TryLock() || a.G.count != 1 || original.count != 0 {
		t.Errorf("the copy is locked, or its method value counts to %d there and %d in the original", a.G.count, original.count)
	}
	if stored(b.G).name != "stored" || b.G.current.Load().name != "current" {
		t.Error("a change to one copy shows in another")
	}
}

func TestTooLargeToCopy(t *testing.T) {
	frame := &struct{ Data []byte }{make([]byte, 1, mostBytes+1)}
	if _, err := take(reflect.ValueOf(frame).Elem()); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}

func values(args ...any) []reflect.Value {
	var all []reflect.Value
	for _, arg := range args {
		all = append(all, reflect.ValueOf(arg))
	}
	return all
}

func TestDigests(t *testing.T) {
	words := func() map[string]*node {
		m := map[string]*node{}
		for _, word := range strings.Fields("a b c d e f g h i j k l") {
			m[word] = &node{name: word, next: m["a"]}
		}
		return m
	}
	for name, c := range map[string]struct {
		a, b           any
		visible, whole bool // whether they are the same
	}{
		"maps in another order": {words(), words(), true, true},
		"private state":         {&node{name: "a"}, &node{name: "b"}, true, false},
		"a reader's position":   {strings.NewReader("ab"), strings.NewReader("b"), false, false},
		"the time now":          {time.Now(), time.Now().Add(time.Second), true, true},
		"given times":           {time.Unix(1, 0), time.Unix(2, 0), false, false},
		"the order of a slice":  {[]string{"a", "b"}, []string{"b", "a"}, false, false},
	} {
		a, b := values(c.a), values(c.b)
		if visible, whole := Visible(a) == Visible(b), Whole(a) == Whole(b); visible != c.visible || whole != c.whole {
			t.Errorf("%s: visibly the same %t, wholly %t", name, visible, whole)
		}
	}
}

func TestSourceOf(t *testing.T) {
	ring := new(node)
	ring.next = ring
	read := strings.NewReader("abc")
	read.ReadByte()
	for want, value := range map[string]any{
		`[]byte("a\xff")`:                         []byte("a\xff"),
		`int64(-5)`:                               int64(-5),
		`[]node{{name: "a", next: &node{}}}`:      []node{{"a", &node{}}},
		`map[string]interface{}{"a": float64(1)}`: map[string]any{"a": 1.0},
		`<strings strings<.NewReader("bc")`:       read,
		`<time time<.Duration(1000)`:              time.Microsecond,
		``:                                        ring,
	} {
		if got := strings.ReplaceAll(sourceOf(reflect.ValueOf(value)), ImportMark, "<"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
