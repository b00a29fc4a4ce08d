package seeds

import (
	"go/ast"
	"go/token"
	"go/types"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

const (
	mostRecords, fieldsInRecord = 8, 6
	// A field may have so many bytes of source, and of memory.
	longestField, largestField = 200, 1024
)

// Records returns struct types, as Go source, that mix the fields which some files declare. A test of code
// that reflects has a type for each feature, and so seldom shows what one field does to the next.
func Records(files []*ast.File) []string {
	var fields set[string]
	for _, file := range files {
		for node := range ast.Preorder(file) {
			if record, ok := node.(*ast.StructType); ok {
				fields.add(plainFields(record)...)
			}
		}
	}
	// Those with tags tell most, unless there are too few.
	list := slices.DeleteFunc(slices.Clone(fields.list), func(field string) bool { return !strings.HasSuffix(field, "`") })
	if len(list) < fieldsInRecord {
		list = fields.list
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	var records []string
	for chunk := range slices.Chunk(list, fieldsInRecord) {
		if len(records) < mostRecords {
			records = append(records, "struct{ "+strings.Join(withOwnNames(chunk), "; ")+" }")
		}
	}
	return records
}

// plainFields returns the exported fields whose types need only predeclared names.
func plainFields(record *ast.StructType) (fields []string) {
	for _, field := range record.Fields.List {
		if len(field.Names) == 0 || !field.Names[0].IsExported() || !isPlain(field.Type) {
			continue
		}
		text := field.Names[0].Name + " " + types.ExprString(field.Type)
		if field.Tag != nil {
			text += " " + field.Tag.Value
		}
		if len(text) <= longestField {
			fields = append(fields, text)
		}
	}
	return fields
}

func isPlain(typ ast.Expr) bool {
	for node := range ast.Preorder(typ) {
		switch node.(type) {
		case *ast.StructType, *ast.FuncType, *ast.ChanType:
			return false
		}
	}
	// A test may have a type of its own called comparable, which no field can otherwise have.
	known, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "struct{ F "+types.ExprString(typ)+" }")
	if err != nil {
		return false
	}
	size := types.SizesFor("gc", "amd64").Sizeof(known.Type)
	return 0 <= size && size <= largestField
}

// withOwnNames numbers the fields whose names are taken.
func withOwnNames(fields []string) (renamed []string) {
	taken := map[string]bool{}
	for _, field := range fields {
		first, rest, _ := strings.Cut(field, " ")
		name := first
		for n := 2; taken[name]; n++ {
			name = first + strconv.Itoa(n)
		}
		taken[name] = true
		renamed = append(renamed, name+" "+rest)
	}
	return renamed
}
