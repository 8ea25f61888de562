package check

import (
	"maps"
	"slices"
	"strings"

	"elcdbg/internal/analysis/check/flow"
)

// view is the world as one library finds it.
type view struct {
	*world
	own *library
	// loaded is what loading the library loads. Reached adds what its functions
	// load when they run, and compiling what the compiler had.
	loaded, reached, compiling map[*library]bool
	// blind says that something which is loaded could not be read, so that any name
	// may have a definition after all.
	blind   bool
	stems   []string
	present map[string][]*definition
	// companions are loaded by something that loads the library.
	companions map[*library]bool
}

func (w *world) viewOf(l *library) *view {
	v := &view{world: w, own: l, loaded: map[*library]bool{}, present: map[string][]*definition{}, blind: w.emacs.release == "" || l.partial}
	for _, first := range w.always {
		v.follow(v.loaded, first)
	}
	v.follow(v.loaded, l)
	for _, feature := range l.requires {
		if other := w.resolve(feature, l); !w.features[feature] && (other == nil || other.partial) {
			v.blind = true
		}
	}
	return v
}

// follow adds a library, and all that it requires, to a set.
func (v *view) follow(set map[*library]bool, l *library) {
	if l != nil && !set[l] {
		set[l] = true
		v.followAll(set, l, l.requires)
	}
}

func (v *view) followAll(set map[*library]bool, from *library, features []string) {
	for _, feature := range features {
		if !v.features[feature] {
			v.follow(set, v.resolve(feature, from))
		}
	}
}

// widen works out the parts of the view that only a unit needs.
func (v *view) widen(u *unit) {
	v.reached, v.compiling = map[*library]bool{}, map[*library]bool{}
	maps.Copy(v.reached, v.loaded)
	v.followAll(v.reached, u.library, u.loads)
	for before := 0; len(v.reached) > before; {
		before = len(v.reached)
		v.followAll(v.reached, u.library, v.autoloadedBy(u, v.reached))
	}
	for l := range v.reached {
		v.stems = append(v.stems, l.stems...)
	}
	for _, feature := range u.loads {
		v.blind = v.blind || !v.features[feature] && v.resolve(feature, u.library) == nil
	}
	if u.source != nil {
		v.followAll(v.compiling, u.library, u.source.CompileRequires)
	}
}

// madeUp reports whether a library at hand may make up such a name as it runs.
func (v *view) madeUp(name string) bool {
	return slices.ContainsFunc(v.stems, func(stem string) bool { return strings.Contains(name, stem) })
}

// mayBeLoadedByName reports whether a library at hand makes up names such as l's to load.
func (v *view) mayBeLoadedByName(l *library) bool {
	for other := range v.reached {
		if slices.ContainsFunc(other.featureStems, func(stem string) bool { return strings.HasPrefix(l.name, stem) }) {
			return true
		}
	}
	return false
}

// definitions returns those of a name that the library can count on, and else,
// with present false, those that are anywhere.
func (v *view) definitions(name string) (list []*definition, present bool) {
	list, known := v.present[name]
	if !known {
		for _, d := range v.functions[name] {
			if v.reached[d.library] {
				list = append(list, d)
			}
		}
		if d := v.emacs.function(name); d != nil {
			list = append(list, d)
		}
		// A name in a table says nothing beside a real definition.
		if sure := slices.DeleteFunc(slices.Clone(list), isDoubtful); len(sure) > 0 {
			list = sure
		}
		v.present[name] = list
	}
	if len(list) > 0 {
		return list, true
	}
	return slices.DeleteFunc(slices.Clone(v.functions[name]), isDoubtful), false
}

func isDoubtful(d *definition) bool { return d.kind == isUnsure }

// meanings follows the aliases and autoloads among definitions to their ends.
func (v *view) meanings(list []*definition) (ends []*definition) {
	const most = 32 // aliases can go round
	queue := slices.Clone(list)
	for i := 0; i < len(queue); i++ {
		d := queue[i]
		var next []*definition
		switch d.kind {
		case isAlias:
			next, _ = v.definitions(d.target)
		case isAutoload:
			l := v.resolve(d.target, d.library)
			next = slices.DeleteFunc(slices.Clone(v.functions[d.name]), func(e *definition) bool { return e.library != l || e.kind == isAutoload })
		}
		if len(next) == 0 || len(queue) > most {
			ends = append(ends, d)
		} else {
			queue = append(queue, next...)
		}
	}
	return ends
}

// librariesThat returns those that use a variable in one of some ways.
func (w *world) librariesThat(how variableUse, name string) (list []*library) {
	for _, l := range w.variables[name] {
		if l.uses[name]&how != 0 {
			list = append(list, l)
		}
	}
	return list
}

// hasVariable reports whether Emacs or one of a set of libraries defines a variable.
func (v *view) hasVariable(name string, among map[*library]bool) bool {
	bound, _ := v.emacs.variable(name)
	return bound || slices.ContainsFunc(v.variables[name], func(l *library) bool { return among[l] && l.uses[name]&(defines|mayDefine) != 0 })
}

// protection says how far tests keep a use from failing.
type protection uint8

const (
	exposed protection = iota
	handled            // an error there is caught, or the name is tested nearby
	guarded
)

// protectionOf judges the tests before a use. One that is sure to pass, such as
// fboundp of a primitive, protects nothing.
func (v *view) protectionOf(x use) protection {
	p := exposed
	if x.in.family.probed[x.name] {
		p = handled
	}
	for g := x.guards; g != nil; g = g.Outer {
		if g.Test == flow.Handled {
			p = handled
		} else if v.mayFail(g) || g.Probes() && g.Name == x.name {
			return guarded
		}
	}
	return p
}

// mayFail reports whether a guard is one that keeps code from running in an Emacs
// that lacks something.
func (v *view) mayFail(g *flow.Guard) bool {
	var surely, possibly bool
	switch g.Test {
	case flow.HasFunction:
		list, present := v.definitions(g.Name)
		surely, possibly = present, len(list) > 0
	case flow.HasVariable:
		surely, possibly = v.hasVariable(g.Name, v.loaded), v.hasVariable(g.Name, v.loaded) || len(v.variables[g.Name]) > 1
	case flow.HasFeature:
		surely = v.features[g.Name]
		possibly = surely || v.locate(g.Name, v.own) != ""
	case flow.Flag:
		return slices.ContainsFunc(v.librariesThat(setsToProbe, g.Name), func(l *library) bool { return v.loaded[l] }) ||
			g.Holds && strings.HasSuffix(g.Name, "-mode") && v.own.uses[g.Name]&defines == 0
	case flow.Predicate:
		return slices.ContainsFunc(v.functions[g.Name], func(d *definition) bool { return d.probes })
	default:
		return true
	}
	return g.Holds && !surely || !g.Holds && (possibly || v.blind)
}

// loadedFirst reports whether l is likely to be there whenever the library runs,
// because l loads it, or what loads it loads l too.
func (v *view) loadedFirst(l *library) bool {
	if v.companions == nil {
		v.companions = map[*library]bool{}
		for _, patron := range v.patronsOf(v.own) {
			v.follow(v.companions, patron)
		}
	}
	return v.companions[l]
}

// patronsOf returns the libraries that load l, at once or later.
func (w *world) patronsOf(l *library) []*library {
	if w.patrons == nil {
		w.patrons = map[*library][]*library{}
		for _, patron := range w.libraries {
			names := slices.Concat(patron.requires, patron.loads)
			for _, d := range patron.offers {
				if d.kind == isAutoload {
					names = append(names, d.target)
				}
			}
			slices.Sort(names)
			for _, name := range slices.Compact(names) {
				loaded := w.resolve(name, patron)
				w.patrons[loaded] = append(w.patrons[loaded], patron)
			}
		}
	}
	return w.patrons[l]
}

// featureOf returns the name by which to require a library.
func featureOf(l *library) string {
	if slices.Contains([]string{"cl-macs", "cl-seq", "cl-extra", "cl-loaddefs"}, l.name) {
		return "cl-lib"
	}
	if len(l.provides) > 0 && l.provides[0] != "" && !slices.Contains(l.provides, l.name) {
		return l.provides[len(l.provides)-1]
	}
	return l.name
}
