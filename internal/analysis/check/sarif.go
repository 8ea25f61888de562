package check

import (
	"cmp"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

type object = map[string]any

// sarifFor returns the findings as a log in SARIF 2.1.0, which code scanning services take.
func sarifFor(results []*Result) object {
	var rules []object
	for _, rule := range Rules {
		rules = append(rules, object{"id": rule.Name, "shortDescription": object{"text": rule.Summary}})
	}
	levels := map[Severity]string{Error: "error", Warning: "warning", Hint: "note"}
	found := []object{}
	for _, r := range results {
		for _, f := range r.Findings {
			result := object{
				"ruleId": f.Rule, "ruleIndex": slices.Index(ruleNames(), string(f.Rule)), "level": levels[f.Severity],
				"message": object{"text": f.Message}, "locations": []object{sarifLocation(r, f)}, "occurrenceCount": 1 + len(f.also),
			}
			var related []object
			for i, other := range f.also {
				related = append(related, sarifLocation(r, other))
				related[i]["id"] = i + 1 // they must differ, and two can be at one place
			}
			if related != nil {
				result["relatedLocations"] = related
			}
			found = append(found, result)
		}
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "elcdbg", "rules": rules}}, "results": found}},
	}
}

// sarifLocation is in the source if there is one, as that is what a repository holds. It
// has no column, since SARIF counts a tab as one and compilation mode does not.
func sarifLocation(r *Result, f Finding) object {
	file := shortName(filepath.Clean(cmp.Or(r.Source, r.File)))
	uri := url.URL{Path: filepath.ToSlash(file)}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	location := object{"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": object{"startLine": max(f.Line, 1)}}}
	if f.Function != "" {
		location["logicalLocations"] = []object{{"name": f.Function, "kind": "function"}}
	}
	return location
}
