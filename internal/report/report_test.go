package report

import (
	"reflect"
	"strings"
	"testing"
)

// encoding/json silently drops a name that two embedded structs share.
func TestKindsOfEvidenceShareNoFieldName(t *testing.T) {
	owner := map[string]string{}
	var visit func(reflect.Type)
	visit = func(typ reflect.Type) {
		for field := range typ.Fields() {
			if field.Anonymous {
				visit(field.Type.Elem())
				continue
			}
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if other, taken := owner[name]; taken && name != "-" {
				t.Errorf("%s and %s both have %q", other, typ.Name(), name)
			}
			owner[name] = typ.Name()
		}
	}
	visit(reflect.TypeFor[Evidence]())
}

func TestQuantities(t *testing.T) {
	for want, got := range map[string]string{
		"200µs": Quantity(200e-6, UnitTime), "1.00s": Quantity(0.9999, UnitTime), "4.00KiB": Quantity(4096, UnitBytes), "2,003": Quantity(2003, UnitAllocs),
		"-22%": Change(0.78), "+3.1%": Change(1.031), "0.0%": Change(0.9999), "-99.9%": Change(0.00001),
		"4.0x faster": Comparison{Ratio: new(0.25)}.Speed(), "31x slower": Comparison{Ratio: new(30.7)}.Speed(), "12% slower": Comparison{Ratio: new(1.12)}.Speed(),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestARowAgreesWithItself(t *testing.T) {
	row := Comparison{Unit: UnitTime, Old: 2e-6, New: 1.86e-6, NOld: 20, NNew: 20, Ratio: new(1.05), Paired: true, Method: Duet}
	if got, want := row.Movement()+" "+row.Change()+" "+row.Spread(), "2.00µs → 2.10µs +5.0% (20 pairs in duet)"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
