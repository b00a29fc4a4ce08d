// Package skills holds what pitstop teaches coding agents, in the Agent Skills format.
package skills

import _ "embed"

// Pitstop is the text of pitstop/SKILL.md.
//
//go:embed pitstop/SKILL.md
var Pitstop string
