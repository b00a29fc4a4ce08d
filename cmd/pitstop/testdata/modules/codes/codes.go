// Package codes is many times slower than it need be.
package codes

import "regexp"

// Valid reports whether s is a product code.
func Valid(s string) bool {
	return regexp.MustCompile(`^(AB|CD|EF)[0-9]{2,40}(x|yz)?$`).MatchString(s)
}
