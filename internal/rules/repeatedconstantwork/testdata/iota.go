package main

import "fmt"

type level int

const (
	debug level = iota
	info
	warn
	fatal
)

var usage = fmt.Sprintf("the least level to print (default %v)", info)

func (l level) String() string {
	names := map[level]string{debug: "debug", info: "info", warn: "warn", fatal: "fatal"} // want safe
	return names[l]
}

func main() { fmt.Println(usage, fatal) }
