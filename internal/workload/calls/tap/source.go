package tap

import "embed"

// Source holds this package's files, for package sites to overlay. This one is left out there.
//
//go:embed *.go
var Source embed.FS
