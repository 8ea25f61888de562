package breakpoints

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

func newTestStore(t *testing.T, dir, file string) *Store {
	t.Helper()
	store, err := NewStore(dir, file)
	if err != nil {
		t.Fatal(err)
	}
	return store
}

func TestStoreKeepsEachFileApart(t *testing.T) {
	dir := t.TempDir()
	saved := []Breakpoint{
		{Spec: Spec{Kind: Address, Name: "é b+", PC: 3, Hit: 2, If: `(equal x "a")`}, Disabled: true},
		{Spec: Spec{Kind: Watch, Name: "v"}, Log: true},
	}
	if err := newTestStore(t, dir, "a/x.elc").Save(saved); err != nil {
		t.Fatal(err)
	}
	if got, err := newTestStore(t, dir, "./a/x.elc").Load(); err != nil || !slices.Equal(got, saved) {
		t.Errorf("loaded %v, %v; want %v", got, err, saved)
	}
	if got, err := newTestStore(t, dir, "b/x.elc").Load(); err != nil || got != nil {
		t.Errorf("another file has %v, %v", got, err)
	}
}

func TestStoreLeavesWhatItCannotRead(t *testing.T) {
	for content, want := range map[string]string{`{"version": 2}`: "format version 2", `{"ver`: "damaged"} {
		store := newTestStore(t, t.TempDir(), "x.elc")
		if err := os.WriteFile(store.path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := store.Save(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("saving over %q: %v", content, err)
		}
		if after, _ := os.ReadFile(store.path); string(after) != content {
			t.Errorf("%q became %q", content, after)
		}
	}
}

func TestTwoStoresKeepEachOthersChanges(t *testing.T) {
	dir, named := t.TempDir(), func(names ...string) (list []Breakpoint) {
		for _, name := range names {
			list = append(list, Breakpoint{Spec: Spec{Kind: Entry, Name: name}})
		}
		return list
	}
	open := func() (*Store, []Breakpoint) {
		s, err := NewStore(dir, "a.elc")
		if err != nil {
			t.Fatal(err)
		}
		list, err := s.Load()
		if err != nil {
			t.Fatal(err)
		}
		return s, list
	}
	first, _ := open()
	err := first.Save(named("a", "b"))
	second, _ := open()
	if err := errors.Join(err, first.Save(named("b", "c")), second.Save(named("a", "b", "d")), first.Save(named("c"))); err != nil {
		t.Fatal(err)
	}
	if _, got := open(); !slices.Equal(got, named("c", "d")) {
		t.Errorf("got %v", got)
	}
}
