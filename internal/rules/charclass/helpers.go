package charclass

// helpers are the functions that an edit may add.
var helpers = map[string]string{
	"byteTable": `// NAME says for each byte whether it is in set.
func NAME(set @.string) *[256]@.bool {
	var table [256]@.bool
	for i := 0; i < @.len(set); i++ {
		table[set[i]] = true
	}
	return &table
}`,

	"byteIndexes": `// NAME gives for each byte its first position in set, or -1.
func NAME(set @.string) *[256]@.int {
	var table [256]@.int
	for c := range table {
		table[c] = -1
	}
	for i := @.len(set) - 1; i >= 0; i-- {
		table[set[i]] = i
	}
	return &table
}`,

	"inTable": `// NAME reports whether r is in the table of an ASCII set.
func NAME(table *[256]@.bool, r @.rune) @.bool {
	return @.uint32(r) < 256 && table[r]
}`,

	"indexOfRune": `// NAME returns the position of r in an ASCII set, or -1.
func NAME(table *[256]@.int, r @.rune) @.int {
	if @.uint32(r) < 256 {
		return table[r]
	}
	return -1
}`,

	"containsRune": `// NAME is strings.ContainsRune, with the set's table to answer for ASCII.
func NAME(set @.string, table *[256]@.bool, r @.rune) @.bool {
	if @.uint32(r) < @unicode/utf8.RuneSelf {
		return table[r]
	}
	return @strings.ContainsRune(set, r)
}`,
}

const (
	firstIn = `for i := 0; i < @.len(s); i++ {
		if table[s[i]] {
			return `
	trimLeft = `for s != "" && table[s[0]] {
		s = s[1:]
	}
	`
	trimRight = `for s != "" && table[s[@.len(s)-1]] {
		s = s[:@.len(s)-1]
	}
	`
	takesTable = " for the table of an ASCII set.\nfunc NAME(s @.string, table *[256]@.bool) "
)

// wholeHelpers stand for the functions of package strings that go through a text with a set.
var wholeHelpers = map[kind]string{
	"IndexAny":    "// NAME is strings.IndexAny" + takesTable + "@.int {\n" + firstIn + "i\n}\n}\nreturn -1\n}",
	"ContainsAny": "// NAME is strings.ContainsAny" + takesTable + "@.bool {\n" + firstIn + "true\n}\n}\nreturn false\n}",
	"TrimLeft":    "// NAME is strings.TrimLeft" + takesTable + "@.string {\n" + trimLeft + "return s\n}",
	"TrimRight":   "// NAME is strings.TrimRight" + takesTable + "@.string {\n" + trimRight + "return s\n}",
	"Trim":        "// NAME is strings.Trim" + takesTable + "@.string {\n" + trimLeft + trimRight + "return s\n}",
}
