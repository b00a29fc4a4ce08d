package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

func padded(digits []byte) (n uint32, err error) {
	var packed bytes.Buffer
	packed.Write(digits) // want safe safe
	for packed.Len() < 4 && len(digits) > 1 {
		packed.WriteByte(0)
	}
	err = binary.Read(&packed, binary.LittleEndian, &n)
	return n, err
}

func checksum(words []string) uint32 {
	key := new(bytes.Buffer)
	for _, w := range words {
		if w == "" {
			key.Reset() // want safe safe
		}
		key.WriteString(w)
		key.WriteRune(rune(len(w)) - 2)
	}
	return crc32.ChecksumIEEE(key.Bytes())
}

func firstLine(b *bytes.Buffer) string {
	line, _ := b.ReadString('\n')
	return line
}

// twoLines reads from its Buffer twice, so that stays one.
func twoLines(text string) string {
	var b bytes.Buffer
	b.WriteString(text) // want safe
	first := firstLine(&b)
	return firstLine(&b) + first
}

func main() {
	for n := range 6 {
		fmt.Println(padded([]byte("12345")[:n]))
		fmt.Println(checksum([]string{"a", "", "longer than the room on the stack, which has only sixty-four bytes", "é", "b"}[:n]))
		fmt.Printf("%q\n", twoLines("a\nb\nc"[:n]))
	}
}
