package main

import "fmt"

type user struct {
	name string
	age  int
}

func repeats(users []user) (n int) {
	for i := range users {
		for j := 0; j < i; j++ { // want safe
			if users[j].name == users[i].name {
				n += j + 1
				break
			}
		}
	}
	return n
}

func earlier(xs []float64) (sum int) {
	for i, x := range xs {
		for j := 0; j < i; j++ { // want prove
			if xs[j] == x {
				sum += i*10 + j
			}
		}
	}
	return sum
}

func pairs(users []user) (n int) {
	for i := 0; i < len(users); i++ {
		for j := i + 1; j < len(users); j++ { // want prove
			if users[i].name == users[j].name && users[i].age < users[j].age {
				n++
			}
		}
	}
	return n
}

func struck(xs []int) {
	for i := range xs {
		for j := i + 1; j < len(xs); j++ { // want advice: changes xs
			if xs[j] == xs[i] {
				xs[j] = 0
			}
		}
	}
}

func window(xs []int) (n int) {
	for i := range xs {
		for j := i / 2; j < i; j++ { // want advice: a part
			if xs[j] == xs[i] {
				n++
			}
		}
	}
	return n
}

func main() {
	var zero float64
	users := []user{{"a", 1}, {"b", 2}, {"a", 3}, {"b", 1}, {"a", 2}, {"c", 0}}
	fmt.Println(repeats(nil), repeats(users), pairs(nil), pairs(users), earlier([]float64{1, zero / zero, 1, zero, zero / zero, -zero, 1}))
	xs := []int{1, 2, 1, 2, 2}
	fmt.Println(window(xs))
	struck(xs)
	fmt.Println(xs)
}
