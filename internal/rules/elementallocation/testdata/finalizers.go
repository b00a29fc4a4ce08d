package main

import "runtime"

type file struct{ fd int }

func open(fds []int) (files []*file) {
	for _, fd := range fds {
		f := &file{fd} // want advice: collected
		runtime.SetFinalizer(f, func(*file) {})
		files = append(files, f)
	}
	return files
}

func main() { open(nil) }
