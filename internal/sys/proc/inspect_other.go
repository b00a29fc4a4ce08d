//go:build !linux

package proc

// Usage reports false: only Linux tells while a process runs.
func (p *Process) Usage() (_ Usage, known bool) { return Usage{}, false }

// Ports reports false: only Linux tells which process holds a port.
func (p *Process) Ports() (_ []int, known bool) { return nil, false }
