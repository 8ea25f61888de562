package oracle

import "math/rand/v2"

// ConcurrentTree makes a program for co-main in testdata/programs/concurrent.el.
func ConcurrentTree(random *rand.Rand, depth int) string {
	byArity := [][]string{
		{"level", "count", "sleep", "kill"},
		{"call", "pipe", "pty", "filter", "sentinel", "let", "let", "buffer", "fail", "handover"},
		{"both", "race"},
	}
	arity := min(depth, 1+random.IntN(3)/2)
	tree := "(" + byArity[arity][random.IntN(len(byArity[arity]))]
	for range arity {
		tree += " " + ConcurrentTree(random, depth-1)
	}
	return tree + ")"
}
