package diff

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"elcdbg/internal/analysis/survey"
	"elcdbg/internal/base/problem"
	"elcdbg/internal/base/safetext"
	"elcdbg/loader"
	"elcdbg/vm/bytecode"
)

// The kinds of change to a code object. It has the first that applies.
var changeKinds = []struct{ name, meaning string }{
	{"added", "only in the new build"},
	{"removed", "only in the old build"},
	{"signature", "another kind, argument list or interactive spec"},
	{"shorter", "fewer instructions"},
	{"longer", "more instructions"},
	{"rewritten", "as many instructions, but others or in another order"},
	{"operands", "the same instructions, with other constants, variables or slots"},
	{"stack", "only the depth of the stack"},
}

func (p *Pair) kind() string {
	var ops [2][]string
	for _, row := range p.Rows {
		for side, pc := range []int{row.OldPC, row.NewPC} {
			if pc != none && row.Label == "" && row.Op != caseOp {
				ops[side] = append(ops[side], row.Op)
			}
		}
	}
	applies := []bool{
		p.Old == nil, p.New == nil, slices.ContainsFunc(p.Traits, func(t Trait) bool { return t.Name != stackTrait }),
		len(ops[1]) < len(ops[0]), len(ops[1]) > len(ops[0]), !slices.Equal(ops[0], ops[1]), p.Rows != nil, true,
	}
	return changeKinds[slices.Index(applies, true)].name
}

// fileChange is how one file of a tree differs, and its JSON.
type fileChange struct {
	// Status is changed, added, removed or same; or total, for the whole tree.
	Status  string `json:"status"`
	OldFile string `json:"old_file,omitempty"`
	NewFile string `json:"new_file,omitempty"`
	// Kinds counts the code objects by their kind of change, and Functions names them.
	Kinds     map[string]int      `json:"kinds"`
	Functions map[string][]string `json:"functions,omitempty"`
	// Files counts the files of a tree by their status, and Opcodes what it has gained of each.
	Files   map[string]int `json:"files,omitempty"`
	Opcodes map[string]int `json:"opcodes,omitempty"`
	tally

	name     string
	problems problem.List
}

// pairFiles matches the files of two trees by their paths and, where a folder has
// been renamed, as for a new version of a package, by their names.
func pairFiles(roots [2]string, problems *problem.List) (changes []*fileChange) {
	byPath := map[string]*fileChange{}
	for side, root := range roots {
		for _, file := range survey.Files([]string{root}, problems) {
			name, _ := filepath.Rel(root, strings.TrimSuffix(file, ".gz"))
			if byPath[name] == nil {
				byPath[name] = &fileChange{name: name}
			}
			*[]*string{&byPath[name].OldFile, &byPath[name].NewFile}[side] = file
		}
	}
	single := map[string][]*fileChange{}
	for name, c := range byPath {
		if c.OldFile == "" || c.NewFile == "" {
			single[filepath.Base(name)] = append(single[filepath.Base(name)], c)
		}
	}
	for _, pair := range single {
		slices.SortFunc(pair, func(a, b *fileChange) int { return cmp.Compare(a.NewFile, b.NewFile) })
		if len(pair) == 2 && pair[0].OldFile != "" && pair[1].NewFile != "" {
			pair[1].OldFile = pair[0].OldFile
			delete(byPath, pair[0].name)
		}
	}
	return slices.SortedFunc(maps.Values(byPath), func(a, b *fileChange) int { return cmp.Compare(a.name, b.name) })
}

func (c *fileChange) compare() *fileChange {
	c.Status, c.Kinds, c.Functions, c.Opcodes = "same", map[string]int{}, map[string][]string{}, map[string]int{}
	if c.OldFile == "" || c.NewFile == "" {
		c.Status = map[bool]string{true: "added", false: "removed"}[c.OldFile == ""]
		return c
	}
	var sides [2]*loader.Contents
	for i, path := range []string{c.OldFile, c.NewFile} {
		file, err := loader.OpenFile(path, nil)
		if err != nil {
			c.Status = "unreadable"
			c.problems.Add(problem.BadInput, "%v", err)
			return c
		}
		sides[i] = file.Scan()
		NoteDamage(sides[i], &c.problems)
	}
	result := Files(sides[0], sides[1])
	if c.tally = result.tally(); result.Differs() {
		c.Status = "changed"
	}
	for _, pair := range result.Pairs {
		if !pair.Changed() {
			continue
		}
		kind := pair.kind()
		c.Kinds[kind], c.Functions[kind] = c.Kinds[kind]+1, append(c.Functions[kind], pair.Function().Name)
		for side, f := range []*loader.Function{pair.Old, pair.New} {
			if f != nil {
				instructions, _ := bytecode.Decode(f.Bytes())
				for _, in := range instructions {
					c.Opcodes[in.Op.String()] += 2*side - 1
				}
			}
		}
	}
	return c
}

// NoteDamage adds the damage of a build to problems.
func NoteDamage(contents *loader.Contents, problems *problem.List) {
	for _, damage := range contents.Damage {
		// Doc strings that have moved leave the code whole.
		level := problem.BadInput
		if damage.Kind == "shifted-docs" {
			level = problem.None
		}
		problems.Add(level, "%s: %v", contents.Name, damage)
	}
}

func (c *fileChange) add(more *fileChange) {
	c.Files[more.Status]++
	for kind, n := range more.Kinds {
		c.Kinds[kind] += n
	}
	for op, n := range more.Opcodes {
		c.Opcodes[op] += n
	}
	c.Same, c.Changed, c.Added, c.Removed = c.Same+more.Same, c.Changed+more.Changed, c.Added+more.Added, c.Removed+more.Removed
	c.Forms = c.Forms || more.Forms
	c.Old.add(&more.Old)
	c.New.add(&more.New)
}

// Trees compares the compiled files under two folders, which are also the titles. It
// prints a line for each file that differs, and a summary.
func (r Report) Trees(stdout, stderr io.Writer, progress func(done, total int)) (problem.Level, error) {
	var problems problem.List
	changes := pairFiles(r.Titles, &problems)
	level := problems.Report(stderr)
	total := &fileChange{Status: "total", Kinds: map[string]int{}, Files: map[string]int{}, Opcodes: map[string]int{}}
	var differing []*fileChange
	done := 0
	for c := range survey.Map(changes, (*fileChange).compare) {
		done++
		progress(done, len(changes))
		if total.add(c); c.Status != "same" {
			level, differing, c.Opcodes = max(level, problem.Fault), append(differing, c), nil
		}
	}
	for _, c := range changes {
		level = max(level, c.problems.Report(stderr))
	}
	maps.DeleteFunc(total.Opcodes, func(_ string, n int) bool { return n == 0 })
	out := bufio.NewWriter(stdout)
	if r.JSON {
		for _, c := range append(differing, total) {
			_ = safetext.JSON(out).Encode(c) // Flush reports a failure
		}
	} else {
		r.open(out).tree(differing, total)
	}
	return level, out.Flush()
}

func (p printer) tree(differing []*fileChange, total *fileChange) {
	p.line("")
	for _, c := range differing {
		var counts []string
		for _, kind := range changeKinds {
			if n := c.Kinds[kind.name]; n > 0 {
				counts = append(counts, fmt.Sprint(kind.name, " ", n))
			}
		}
		if c.Forms {
			counts = append(counts, "top-level forms")
		}
		switch c.Status {
		case "added":
			p.line("+ %s: only in the new build", c.name)
		case "removed":
			p.line("- %s: only in the old build", c.name)
		default:
			p.line("  %s: %s", c.name, cmp.Or(strings.Join(counts, ", "), c.Status))
		}
	}
	if len(total.Kinds) > 0 {
		p.line("")
		for _, kind := range changeKinds {
			if n := total.Kinds[kind.name]; n > 0 {
				p.line("%8d  %-10s %s", n, kind.name, kind.meaning)
			}
		}
		p.line("")
		p.line("Bytes %d → %d, instructions %d → %d.", total.Old.Bytes, total.New.Bytes, total.Old.Instructions, total.New.Instructions)
		p.opcodes(total.Opcodes)
	}
	p.line("Files: %d changed, %d added, %d removed, %d the same.", total.Files["changed"], total.Files["added"], total.Files["removed"], total.Files["same"])
	p.line("%s", total.tally)
}

// opcodes names those whose counts have changed the most.
func (p printer) opcodes(gained map[string]int) {
	const most = 8
	ops := slices.SortedFunc(maps.Keys(gained), func(a, b string) int {
		return cmp.Or(cmp.Compare(max(gained[b], -gained[b]), max(gained[a], -gained[a])), cmp.Compare(a, b))
	})
	ops = ops[:min(len(ops), most)]
	for i, op := range ops {
		ops[i] = fmt.Sprintf("%s %+d", op, gained[op])
	}
	if len(ops) > 0 {
		p.line("Opcodes: %s.", strings.Join(ops, ", "))
	}
}
