package rule

import (
	"fmt"
	"go/ast"
	"go/types"
	"math/bits"

	"github.com/pitstop/pitstop/internal/analysis"
)

// Memory is behaviour: a safe fix leaves it within a small factor of what it was.
// Package bound holds the checks for room that is set aside ahead of a loop.

const (
	// smallFrame is what a fix may add to any function's frame, in bytes. A call takes about as much by itself.
	smallFrame = 128
	// smallFactor is how many times the size of some data a fix may add to it.
	smallFactor = 4
	// LargestKept is the most bytes that a safe fix keeps between uses, in a table, a pool or a buffer.
	LargestKept = 1 << 20
	// UnknownSize stands for a number of bytes that the source does not show.
	UnknownSize = -1
)

// FitsFrame reports whether the function around at can take so many more bytes of stack.
func (p *Pass) FitsFrame(at ast.Node, bytes int64) bool {
	return bytes <= smallFrame || !p.Recursive(at)
}

// GrowsFrame is for a fix that puts so many bytes on the stack of the function around at.
func (d *Draft) GrowsFrame(at ast.Node, bytes int64) {
	if !d.p.FitsFrame(at, bytes) {
		d.Review("the function calls itself, and each call now takes %d more bytes of stack; check that it never goes very deep", bytes)
	}
}

// KeepsForGood is for a fix that keeps a value of a fixed size until the program ends.
// No input changes that size, so the gates see all of it.
func (d *Draft) KeepsForGood(bytes int64) {
	switch {
	case bytes == UnknownSize:
		d.Prove("the value now stays in memory for good; check that it is not large")
	case bytes > LargestKept:
		d.Prove("about %d MB now stay in memory for good; check that there is memory to spare", bytes>>20)
	}
}

// AddsPerElement is for a fix that takes so many more bytes for each element of some
// data. That is the same factor for every input, so the gates see it.
func (d *Draft) AddsPerElement(bytes, elementBytes int64) {
	if bytes > smallFactor*elementBytes {
		d.Prove("each element of %d bytes now takes up to %d more; check that there is memory to spare for the largest input", elementBytes, bytes)
	}
}

// MapSlot returns the most bytes that a map takes for one key. Just after it has doubled, it is 7/16 full.
func (p *Pass) MapSlot(key, value types.Type) int64 {
	slot := types.NewStruct([]*types.Var{types.NewField(0, nil, "key", key, false), types.NewField(0, nil, "value", value, false)}, nil)
	const control = 1
	return (p.SizeOf(slot) + control) * 16 / 7
}

// MayLast reports whether a loop may go on for as long as the program does, as one that
// serves a queue or reads a stream. Others end once they have been through their data.
func (p *Pass) MayLast(loop ast.Stmt) bool {
	if p.Computes(loop) {
		return false
	}
	if p.Waits(loop) {
		return true
	}
	if ranged, ok := loop.(*ast.RangeStmt); ok {
		return analysis.Is[*types.Signature](p.Under(ranged.X))
	}
	return p.CounterOf(loop).Var == nil
}

// KeepsDuring is for a fix that keeps a buffer, which grows as needed, for as long as a loop runs.
func (d *Draft) KeepsDuring(loop ast.Stmt) {
	if d.p.MayLast(loop) {
		d.Review("the largest buffer so far now stays until the loop ends; check that one large input does no harm")
	}
}

// MostKept writes how many elements of a size may be kept for the next use.
func MostKept(elemSize int64) string {
	return fmt.Sprintf("1<<%d", bits.Len64(uint64(max(LargestKept/max(elemSize, 1), 1)))-1)
}
