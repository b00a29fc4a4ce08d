package proc

import "fmt"

// keep is how much of the start and of the end of an output is held in memory.
const keep = 8 << 20

// clipped is a writer that keeps the head and the tail of what it is given.
type clipped struct {
	head, tail []byte
	dropped    int
}

func (c *clipped) Write(p []byte) (int, error) {
	n := min(len(p), keep-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[n:]...)
	if extra := len(c.tail) - keep; extra > keep {
		c.dropped += extra
		c.tail = append(c.tail[:0], c.tail[extra:]...)
	}
	return len(p), nil
}

func (c *clipped) bytes() []byte {
	if c.dropped > 0 {
		return append(fmt.Appendf(c.head, "\n[%d bytes of output dropped]\n", c.dropped), c.tail...)
	}
	return append(c.head, c.tail...)
}
