package check

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"elcdbg/internal/base/near"
	"elcdbg/internal/base/phrase"
)

type mergeKey struct {
	rule     Rule
	severity Severity
	cause    string
}

// merge makes one finding, with a count, of those that have one cause.
func (r *Result) merge() {
	var merged []Finding
	first := map[mergeKey]int{}
	for _, f := range r.Findings {
		key := mergeKey{f.Rule, f.Severity, f.cause}
		if i, seen := first[key]; seen && f.cause != "" {
			merged[i].also = append(merged[i].also, f)
		} else {
			first[key], merged = len(merged), append(merged, f)
		}
	}
	for i, f := range merged {
		var owners []string
		for _, other := range f.also {
			if owner, _, _ := strings.Cut(other.Function, "/"); owner != "" && !slices.Contains(owners, owner) {
				owners = append(owners, owner)
			}
		}
		if f.also != nil {
			merged[i].Message += fmt.Sprintf(" (%d places%s)", 1+len(f.also), phrase.When(owners != nil, "; also in "+some(owners)))
		}
	}
	r.Findings = merged
}

// mergeFiles does the same across files, for the causes that lie in none of them.
func mergeFiles(results []*Result) {
	type origin struct {
		*Result
		others []string
	}
	var origins []*origin
	first := map[mergeKey]*origin{}
	keyOf := func(f Finding) mergeKey {
		if f.Rule != otherVersion && f.Rule != missingLibrary && f.Rule != shadowed && (f.Rule != stale || f.cause == "") {
			return mergeKey{}
		}
		return mergeKey{f.Rule, f.Severity, f.cause + phrase.When(f.cause == "", f.Message)}
	}
	for _, r := range results {
		r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
			o := first[keyOf(f)]
			if o != nil {
				o.others = append(o.others, filepath.Base(r.File))
			} else if key := keyOf(f); key.rule != "" {
				first[key] = &origin{Result: r}
				origins = append(origins, first[key])
			}
			return o != nil
		})
	}
	for _, o := range origins {
		for i, f := range o.Findings {
			if first[keyOf(f)] == o && o.others != nil {
				o.Findings[i].Message += fmt.Sprintf(" (%d files; also %s)", 1+len(o.others), some(o.others))
			}
		}
	}
}

var silencer = regexp.MustCompile(`;.*\belcdbg-ignore(-file)?:? *((?:[a-z-]+(?: *, *)?)*)`)

// silence drops the findings that a comment in the source names: one on their line, or
// on a line of its own above it, or one for the whole file.
func (r *Result) silence(source []byte) {
	type target struct {
		line int // or 0 for all
		rule Rule
	}
	silenced, number := map[target]bool{}, 0
	var waiting []Rule
	for line := range strings.Lines(string(source)) {
		number++
		if strings.Contains(line, "elcdbg-ignore") {
			rules, everywhere := r.rulesNamed(line, number)
			for _, rule := range rules {
				silenced[target{0, rule}] = silenced[target{0, rule}] || everywhere
			}
			waiting = append(waiting, rules...)
		}
		if !strings.HasPrefix(strings.TrimSpace(line), ";") {
			for _, rule := range waiting {
				silenced[target{number, rule}] = true
			}
			waiting = nil
		}
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return silenced[target{0, f.Rule}] || silenced[target{f.Line, f.Rule}] })
}

func (r *Result) rulesNamed(line string, number int) (rules []Rule, everywhere bool) {
	match := silencer.FindStringSubmatch(line)
	if match == nil {
		return nil, false
	}
	for name := range strings.SplitSeq(match[2], ",") {
		if name = strings.TrimSpace(name); slices.Contains(ruleNames(), name) {
			rules = append(rules, Rule(name))
		} else {
			r.complaints = append(r.complaints, fmt.Sprintf("%s:%d: elcdbg-ignore: there is no rule %q%s", r.Source, number, name, near.Suggestion(name, ruleNames())))
		}
	}
	return rules, match[1] != ""
}
