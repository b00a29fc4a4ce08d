package tap

import (
	"hash/crc32"
	"os"
	"slices"
	"strings"
)

// surroundings are the environment and the working folder of a call. A test that sets them puts them back when it ends.
type surroundings struct {
	env []string
	dir string
}

func currentSurroundings() surroundings {
	dir, _ := os.Getwd()
	return surroundings{slices.Sorted(slices.Values(os.Environ())), dir}
}

func (s surroundings) sum() uint32 {
	return crc32.ChecksumIEEE([]byte(strings.Join(s.env, "\x00") + s.dir))
}

// enter restores them. If the folder is gone, the call answers otherwise, and is left out for that.
func (s surroundings) enter() {
	if currentSurroundings().sum() == s.sum() {
		return
	}
	os.Chdir(s.dir)
	os.Clearenv()
	for _, entry := range s.env {
		key, value, _ := strings.Cut(entry, "=")
		os.Setenv(key, value)
	}
}
