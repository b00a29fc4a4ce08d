// Package quadraticsearch is the cause quadratic-search.
package quadraticsearch

import "github.com/pitstop/pitstop/internal/rule"

// Rule describes the cause.
var Rule = &rule.Rule{
	ID:   "quadratic-search",
	Area: "Work done again",
}
