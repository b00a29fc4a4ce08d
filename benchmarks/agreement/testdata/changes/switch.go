// Package changes has pairs of ways to do one job. switch.patch chooses the second of each.
package changes

const changed = false
