package tap

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"sort"
	"sync"
	"unsafe"
)

// A Snapshot holds a call's arguments as they were, and makes deep copies of them.
//
// It copies memory, not values, so that a copy has the same aliasing as the
// original: two slices of one array, a pointer to a field, a cycle.
type Snapshot struct {
	// Bytes is the memory that one copy takes.
	Bytes int
	// Shared says what all copies share and a call might change, such as "a channel"; empty for nothing.
	Shared string

	// blocks are the separate pieces of memory, in the order of their original addresses.
	blocks []block
	links  []link
	maps   []mapPlan
	frame  reflect.Type
	root   place
}

// A block has its own copy of a region's bytes, in image: a value, or a slice of several.
type block struct {
	region
	image reflect.Value
}

// A place is an address in any copy. Its block is -1 if it is in none.
type place struct {
	block  int
	offset uintptr
}

// A link is a word that points into a block.
type link struct{ at, to place }

type mapPlan struct {
	*foundMap
	holders              []place
	firstKey, firstValue place
}

var (
	errTooLarge = errors.New("its arguments are too large to copy")
	errOverlap  = errors.New("its arguments use one piece of memory as two types")
)

// Take returns a snapshot of a call's arguments as they are now.
func Take(c *Call) (*Snapshot, error) { return take(c.frame) }

// take needs an addressable struct.
func take(frame reflect.Value) (*Snapshot, error) {
	root := frame.Addr().UnsafePointer()
	found := &scanner{packageLevel: packageLevel(), seen: map[visit]bool{}, mapAt: map[unsafe.Pointer]*foundMap{}}
	found.add(region{root, frame.Type(), 1})
	s := &Snapshot{Shared: found.shared, frame: frame.Type()}
	if err := s.merge(found.regions); err != nil {
		return nil, err
	}
	if max(s.Bytes, found.bytes) > mostBytes {
		return nil, errTooLarge
	}
	images := make([]unsafe.Pointer, len(s.blocks))
	for i := range s.blocks {
		b := &s.blocks[i]
		images[i] = allocate(b.view(b.at))
		b.image = b.view(images[i])
	}
	for _, r := range found.blank {
		reflect.NewAt(r.elem, s.placeOf(r.at).in(images)).Elem().SetZero()
	}
	for _, r := range found.references {
		// The receiver of a method value may be in no block, and is then shared.
		if to := s.placeOf(r.to); to.block >= 0 {
			s.links = append(s.links, link{s.placeOf(r.at), to})
		}
	}
	for _, m := range found.maps {
		plan := mapPlan{foundMap: m, firstKey: s.placeOf(m.keys.at), firstValue: s.placeOf(m.values.at)}
		for _, at := range m.words {
			plan.holders = append(plan.holders, s.placeOf(at))
		}
		s.maps = append(s.maps, plan)
		s.Bytes += 48 + 2*m.keys.n*int(m.keys.elem.Size()+m.values.elem.Size())
	}
	s.root = s.placeOf(root)
	return s, nil
}

// merge makes one block of each run of regions that overlap.
func (s *Snapshot) merge(regions []region) error {
	slices.SortFunc(regions, func(a, b region) int { return cmp.Or(cmp.Compare(a.start(), b.start()), cmp.Compare(b.end(), a.end())) })
	for _, r := range regions {
		if len(s.blocks) == 0 || r.start() >= s.blocks[len(s.blocks)-1].end() {
			s.blocks = append(s.blocks, block{region: r})
			continue
		}
		switch last := &s.blocks[len(s.blocks)-1]; {
		case hasReferences(r.elem) && !hasReferences(last.elem):
			return errOverlap // the collector would not see its pointers
		case r.end() <= last.end():
		case r.elem == last.elem && (r.start()-last.start())%r.elem.Size() == 0:
			last.n = int((r.end() - last.start()) / r.elem.Size())
		default:
			return errOverlap
		}
	}
	for _, b := range s.blocks {
		s.Bytes += int(b.end() - b.start())
	}
	return nil
}

// view returns memory that is laid out as the region is, as one value or as a slice.
func (r region) view(at unsafe.Pointer) reflect.Value {
	if r.n == 1 && r.elem.Kind() != reflect.Slice {
		return reflect.NewAt(r.elem, at).Elem()
	}
	return reflect.SliceAt(r.elem, at, r.n)
}

// allocate returns the address of a shallow copy of a view.
func allocate(view reflect.Value) unsafe.Pointer {
	if view.Kind() == reflect.Slice {
		fresh := reflect.MakeSlice(view.Type(), view.Len(), view.Len())
		reflect.Copy(fresh, view)
		return fresh.UnsafePointer()
	}
	fresh := reflect.New(view.Type())
	fresh.Elem().Set(view)
	return fresh.UnsafePointer()
}

func (s *Snapshot) placeOf(at unsafe.Pointer) place {
	i := sort.Search(len(s.blocks), func(i int) bool { return s.blocks[i].end() > uintptr(at) })
	if i == len(s.blocks) || s.blocks[i].start() > uintptr(at) {
		return place{block: -1}
	}
	return place{i, uintptr(at) - s.blocks[i].start()}
}

// nothing is where values of no size are.
var nothing struct{}

// in returns the address in the copy whose blocks are given.
func (p place) in(blocks []unsafe.Pointer) unsafe.Pointer {
	if p.block < 0 {
		return unsafe.Pointer(&nothing)
	}
	return unsafe.Add(blocks[p.block], p.offset)
}

// Fresh returns a new deep copy of the arguments. They are addressable.
func (s *Snapshot) Fresh() []reflect.Value { return s.argsAt(s.fresh()) }

func (s *Snapshot) argsAt(frame unsafe.Pointer) []reflect.Value {
	return fields(reflect.NewAt(s.frame, frame).Elem())
}

// fresh returns the address of a new frame.
func (s *Snapshot) fresh() unsafe.Pointer { return s.newCopy().frame }

// An argsCopy is one deep copy. It can be used again, so that copies make no garbage for the timed calls to collect.
type argsCopy struct {
	frame  unsafe.Pointer
	blocks []unsafe.Pointer
	views  []reflect.Value // of the blocks
}

func (s *Snapshot) newCopy() *argsCopy {
	c := &argsCopy{blocks: make([]unsafe.Pointer, len(s.blocks)), views: make([]reflect.Value, len(s.blocks))}
	for i, b := range s.blocks {
		c.blocks[i] = allocate(b.image)
		c.views[i] = b.view(c.blocks[i])
	}
	c.frame = s.root.in(c.blocks)
	s.join(c.blocks)
	return c
}

// restore undoes all that a call has done to a copy.
func (s *Snapshot) restore(c *argsCopy) {
	for i, view := range c.views {
		if image := s.blocks[i].image; image.Kind() == reflect.Slice {
			reflect.Copy(view, image)
		} else {
			view.Set(image)
		}
	}
	s.join(c.blocks)
}

// join makes the blocks of a copy point to each other, and gives them new maps: one that was cleared would not have to grow.
func (s *Snapshot) join(blocks []unsafe.Pointer) {
	for _, l := range s.links {
		*(*unsafe.Pointer)(l.at.in(blocks)) = l.to.in(blocks)
	}
	// A map may be a value in another, so all are made before any is filled.
	for _, m := range s.maps {
		if m.as == nil {
			continue
		}
		made := reflect.MakeMapWithSize(m.as, m.keys.n).UnsafePointer()
		for _, at := range m.holders {
			*(*unsafe.Pointer)(at.in(blocks)) = made
		}
	}
	for _, m := range s.maps {
		m.fill(blocks)
	}
}

func (m mapPlan) fill(blocks []unsafe.Pointer) {
	element := func(r region, first place, i int) reflect.Value {
		return reflect.NewAt(r.elem, unsafe.Add(first.in(blocks), uintptr(i)*r.elem.Size())).Elem()
	}
	at := m.holders[0].in(blocks)
	for i := range m.keys.n {
		key, value := element(m.keys, m.firstKey, i), element(m.values, m.firstValue, i)
		if m.as == nil {
			(*sync.Map)(at).Store(key.Interface(), value.Interface())
		} else {
			reflect.NewAt(m.as, at).Elem().SetMapIndex(key, value)
		}
	}
}
