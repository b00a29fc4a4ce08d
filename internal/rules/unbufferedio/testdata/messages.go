package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
)

type client struct{ conn net.Conn }

func (c *client) Read(p []byte) (int, error) {
	return c.conn.Read(p) // miss: one whole message
}

func (c *client) Write(p []byte) (int, error) {
	return c.conn.Write(p) // miss: one whole message
}

func (c *client) header(kind, size uint16) {
	binary.Write(c.conn, binary.BigEndian, kind) // want advice: outlives
	binary.Write(c.conn, binary.BigEndian, size)
}

type logger struct{ out io.Writer }

func (l *logger) log(entry []byte) {
	if _, err := l.out.Write(entry); err != nil { // miss: one whole entry
		fmt.Fprintln(os.Stderr, err) // miss: standard error
	}
}

func logAll(l *logger, entries [][]byte) {
	for _, entry := range entries {
		l.log(entry)
	}
}

func count(address string, names []string) {
	conn, _ := net.Dial("udp4", address)
	for _, name := range names {
		fmt.Fprintf(conn, "%s:1|c", name) // miss: each call is a packet
	}
}

func main() {}
