package profile

import (
	"encoding/binary"
	"os/signal"
	"reflect"
	"runtime"
	"slices"
	"unsafe"
)

// othersMayListen reports whether the program may handle signals itself.
//
// os/signal does not say who listens, and by the time that we could ask, a
// program that is shutting down has often stopped. But the linker keeps only
// code that can run, so a second call of signal.Notify in the binary is the program's.
func othersMayListen() bool {
	// Other systems may not let a program read its own code.
	if !slices.Contains([]string{"linux", "darwin", "windows"}, runtime.GOOS) {
		return true
	}
	notify := reflect.ValueOf(signal.Notify).UnsafePointer()
	before, after := codeBeside(uintptr(notify), -1), codeBeside(uintptr(notify), +1)
	code := unsafe.Slice((*byte)(unsafe.Add(notify, -before)), before+after)
	calls := 0
	for at := 0; at+5 <= len(code); at++ {
		if target, ok := callAt(code, at); ok && target == before {
			calls++
		}
	}
	return calls != 1 // if not even ours was found, nothing is known
}

// codeBeside returns how many bytes of Go code lie below pc, or above it.
func codeBeside(pc uintptr, direction int) (n int) {
	for step := 4096; step > 0; step /= 2 {
		for runtime.FuncForPC(pc+uintptr(direction*(n+step))) != nil {
			n += step
		}
	}
	return n
}

// callAt returns the offset in code that a direct call at the given offset goes to.
func callAt(code []byte, at int) (target int, ok bool) {
	switch runtime.GOARCH {
	case "amd64": // E8, then 32 bits of distance from the next instruction
		distance := int32(binary.LittleEndian.Uint32(code[at+1:]))
		return at + 5 + int(distance), code[at] == 0xe8
	case "arm64": // BL: six bits, then 26 of distance in instructions
		instruction := binary.LittleEndian.Uint32(code[at:])
		distance := int32(instruction<<6) >> 6
		return at + 4*int(distance), instruction>>26 == 0b100101
	}
	return 0, false
}
