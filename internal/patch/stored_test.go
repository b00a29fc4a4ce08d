package patch

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/pitstop/pitstop/internal/patch/edit"
)

func storedSet() []byte {
	original := Files{"p.go": []byte(source)}
	change := edit.Change{Edits: []edit.Edit{{File: "p.go", Start: 16, End: 17, Text: "z"}}, Imports: []edit.Import{{File: "p.go", Path: "os"}}}
	return (&Set{Original: original, Patched: original, Steps: []Step{{ID: "1", Round: 1, Base: original, Changes: []edit.Change{change}}}}).Encode()
}

// touchesOnlyItsOriginals checks that whatever is stored, Write can check each file against its original.
func touchesOnlyItsOriginals(t *testing.T, data []byte) {
	set, err := Decode(data)
	if err != nil {
		return
	}
	some, _ := set.Only([]string{"1"})
	for _, path := range slices.Concat(set.Patched.Paths(), some.Paths()) {
		if _, ok := set.Original[path]; !ok {
			t.Errorf("%s would be written for\n%s", path, data)
		}
	}
}

func TestADamagedSetTouchesOnlyItsOriginals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		data := storedSet()
		data[random.IntN(len(data))] = "-09q/"[random.IntN(5)]
		touchesOnlyItsOriginals(t, data)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(storedSet())
	f.Fuzz(touchesOnlyItsOriginals)
}
