//go:build !unix

package harness

func forbidOpening() {}
