package check

import (
	"path/filepath"
	"slices"
	"strings"
)

// loaders knows which functions of a unit load which libraries as they run.
type loaders struct {
	direct map[*family]map[*library]bool
	// covered says of a family and a library that the first, or something that it calls, loads the second.
	covered map[loading]bool
}

type loading struct {
	by   *family
	what *library
}

func (j *judge) findLoaders() *loaders {
	l := &loaders{direct: map[*family]map[*library]bool{}, covered: map[loading]bool{}}
	add := func(f *family, features ...string) {
		if l.direct[f] == nil {
			l.direct[f] = map[*library]bool{}
		}
		j.followAll(l.direct[f], j.library, features)
	}
	for _, f := range j.families {
		add(f, f.loads...)
	}
	for _, c := range j.calls {
		list, _ := j.definitions(c.name)
		for _, d := range list {
			if d.kind == isAutoload {
				add(c.in.family, d.target)
			}
		}
	}
	return l
}

func (l *loaders) loads(f *family, home *library) bool {
	key := loading{f, home}
	if _, known := l.covered[key]; !known {
		l.covered[key] = slices.ContainsFunc(f.reach(calleesOf), func(callee *family) bool { return l.direct[callee][home] })
	}
	return l.covered[key]
}

// checkLoadedBy reports a call into a library that only other functions of the file load.
func (j *judge) checkLoadedBy(c call, list []*definition) {
	if slices.ContainsFunc(list, func(d *definition) bool { return d.library == nil || j.loaded[d.library] || d.kind == isUnsure }) ||
		c.in.family.expands || callers[c.caller].later || j.protectionOf(c.use) != exposed {
		return
	}
	if j.loaders == nil {
		j.loaders = j.findLoaders()
	}
	var loader *family
	home := list[0].library
	for f, loaded := range j.loaders.direct {
		if slices.ContainsFunc(list, func(d *definition) bool { return loaded[d.library] }) {
			if f.root.loadTime {
				return
			} else if loader == nil || f.root.offset < loader.root.offset {
				loader = f
			}
		}
	}
	bare := func(f *family) bool {
		return !slices.ContainsFunc(list, func(d *definition) bool { return j.loaders.loads(f, d.library) })
	}
	if loader == nil || !bare(c.in.family) {
		return
	}
	// Go up through the callers that do not load it either, to where a user or another file comes in.
	var entry *family
	for _, f := range c.in.family.reach(func(f *family) []*family {
		return slices.DeleteFunc(slices.Clone(f.callers), func(caller *family) bool { return !bare(caller) })
	}) {
		if d := j.written[f.owner]; entry == nil && (d != nil && d.Cookie || f.callers == nil && !f.mentioned && !f.expands && d != nil && d.Plain) {
			entry = f
		}
	}
	if entry == nil {
		return
	}
	_, declared := j.source.Functions[c.name]
	doubt := declared || j.blind || j.loadedFirst(home) || j.comesWithDeclared(home) || j.mayBeLoadedByName(home) || j.isPartOfLoaded(home) || j.isHost(home) ||
		!j.written[entry.owner].Cookie && j.isUsedElsewhere(entry.owner)
	j.report(c.place(), missingRequire, Warning.unless(doubt),
		"%s is from %s, which only other functions load, such as %s; they need not have run when %s is called (void-function). Add (require '%[2]s) there, or at top level.",
		c.name, featureOf(home), loader.owner, entry.owner).because(featureOf(home))
}

// isUsedElsewhere reports whether another of the files that are checked calls a function.
func (j *judge) isUsedElsewhere(name string) bool {
	for _, u := range j.units {
		if u != j.unit && u.source != nil && u.source.Heads[name] != nil {
			return true
		}
	}
	return false
}

// isPartOfLoaded reports whether l is, as dired-aux is, a part of a library of Emacs that is
// loaded. The commands of that library load its parts, and make the state that they work on.
func (j *judge) isPartOfLoaded(l *library) bool {
	for other := range j.loaded {
		if j.isBundled(l) && strings.HasPrefix(l.name, other.name+"-") {
			return true
		}
	}
	return false
}

// isHost reports whether the unit is likely to have code for l to call.
func (j *judge) isHost(l *library) bool {
	for _, f := range j.families {
		if f.probed[l.name] {
			return true
		}
	}
	return j.isBundled(l) && l.name == "wid-edit" && j.callsFrom("")["define-widget"]
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(name, func(c rune) bool { return c == '-' || c == '/' || c == ':' })
}

// prefixOf returns the first word of a name that has several, which tells its package.
func prefixOf(name string) string {
	if words := wordsOf(name); len(words) > 1 && name[0] != '-' {
		return words[0]
	}
	return ""
}

// isForModeOf reports whether the unit is named for the major mode that a name belongs to, and so runs in its buffers.
func (j *judge) isForModeOf(name string) bool {
	prefix := prefixOf(name)
	return j.emacs.function(prefix+"-mode") != nil && slices.Contains(wordsOf(j.name), prefix)
}

// isGlue reports whether some code is named for another package, of which it uses a name. It is for those who have that loaded.
func (j *judge) isGlue(in *routine, name string) bool {
	prefix, words := prefixOf(name), wordsOf(in.family.owner)
	return len(words) > 0 && slices.Contains(words[1:], prefix) && prefix != words[0] && !slices.Contains(wordsOf(j.name), prefix) &&
		!j.hasPrefix(prefix)
}

// hasPrefix reports whether a prefix is that of a library which the unit loads, or of something that Emacs starts with.
func (j *judge) hasPrefix(prefix string) bool {
	return j.features[prefix] || j.reached[j.resolve(prefix, j.library)] || j.emacs.hasPrefix(prefix)
}

// claimOf ranks the libraries that define a name by how likely each is the one that is meant.
func (j *judge) claimOf(l *library, name string) (rank int) {
	if filepath.Dir(l.key) == filepath.Dir(j.key) || j.isBundled(l) {
		rank += 2
	}
	if strings.HasPrefix(name, l.name) {
		rank++
	}
	return rank
}
