// Package search holds the primitives that search strings and buffers, and those
// that use the match data.
package search

import "elcdbg/vm"

// Family is the primitives of this package.
var Family = vm.Family{
	Name: "search",
	Primitives: []vm.Primitive{
		vm.Def("string-match", 2, 4, stringMatch(firstMatch)),
		vm.Def("posix-string-match", 2, 4, stringMatch(longestMatch)),
		vm.Def("looking-at", 1, 2, lookingAt(firstMatch)),
		vm.Def("posix-looking-at", 1, 2, lookingAt(longestMatch)),
		vm.Def("search-forward", 1, 4, searchCommand(literalMatch, 1)),
		vm.Def("search-backward", 1, 4, searchCommand(literalMatch, -1)),
		vm.Def("re-search-forward", 1, 4, searchCommand(firstMatch, 1)),
		vm.Def("re-search-backward", 1, 4, searchCommand(firstMatch, -1)),
		vm.Def("posix-search-forward", 1, 4, searchCommand(longestMatch, 1)),
		vm.Def("posix-search-backward", 1, 4, searchCommand(longestMatch, -1)),
		vm.Def("regexp-quote", 1, 1, regexpQuote),

		vm.Def("match-beginning", 1, 1, matchEdge(0)),
		vm.Def("match-end", 1, 1, matchEdge(1)),
		vm.Def("match-data", 0, 3, matchData),
		vm.Def("set-match-data", 1, 2, setMatchData),
		vm.Def("match-data--translate", 1, 1, translateMatchData),
		vm.Def("replace-match", 1, 5, replaceMatch),
	},
}
