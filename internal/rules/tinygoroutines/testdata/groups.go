package main

import (
	"context"
	"fmt"
	"strconv"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

func parse(texts []string) ([]int, error) {
	numbers := make([]int, len(texts))
	var g errgroup.Group
	g.SetLimit(4)
	for i, text := range texts {
		g.Go(func() error { // want safe review: it reaches the caller
			n, err := strconv.Atoi(text)
			if err != nil {
				return fmt.Errorf("text %d: %w", i, err)
			}
			numbers[i] = n
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	return numbers, nil
}

func check(text string) error {
	_, err := strconv.Atoi(text)
	return err
}

func checkAll(ctx context.Context, texts []string) error {
	g, ctx := errgroup.WithContext(ctx)
	for _, text := range texts {
		g.Go(func() error { // want review review: mutex or atomic operations
			select {
			case <-ctx.Done():
				return ctx.Err()
			default:
			}
			return check(text)
		})
	}
	return g.Wait()
}

func lengths(ctx context.Context, texts []string) ([]int, error) {
	out := make([]int, len(texts))
	sem := semaphore.NewWeighted(2)
	g := new(errgroup.Group)
	for i, text := range texts {
		if err := sem.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		g.Go(func() error { // want review: it reaches the caller
			defer sem.Release(1)
			out[i] = len(text)
			return nil
		})
	}
	err := g.Wait()
	return out, err
}

func background(g *errgroup.Group, texts []string) {
	for _, text := range texts {
		g.Go(func() error { return check(text) }) // want advice: not seen to wait
	}
}

func main() {
	var texts []string
	for i := range 100 {
		texts = append(texts, strconv.Itoa(i))
	}
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	for _, texts := range [][]string{nil, texts, append(texts[:50:50], "x", "7")} {
		fmt.Println(parse(texts))
		fmt.Println(checkAll(context.Background(), texts), checkAll(ended, texts))
		fmt.Println(lengths(context.Background(), texts))
		fmt.Println(lengths(ended, texts))
	}
}
