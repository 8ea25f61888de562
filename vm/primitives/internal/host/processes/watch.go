package processes

import (
	"errors"
	"path"
	"slices"
	"syscall"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files"
	"elcdbg/vm/primitives/internal/host/files/overlay"
	"elcdbg/vm/primitives/internal/host/threads"
	"elcdbg/vm/primitives/internal/host/world"
)

var watchPrimitives = []vm.Primitive{
	vm.Def("inotify-add-watch", 3, 3, addWatch),
	vm.Def("inotify-rm-watch", 1, 1, removeWatch),
	vm.Def("inotify-valid-p", 1, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		return lisp.Bool(slices.ContainsFunc(states.Of(m).watcher.watches, func(w watch) bool { return w.is(a[0]) })), nil
	}),
}

var (
	symFileNotify  = lisp.Known("file-notify")
	symNotifyError = lisp.Known("file-notify-error")
)

// The bits of inotify's masks that are used by name.
const (
	inModify     = 0x2
	inAttrib     = 0x4
	inCloseWrite = 0x8
	inMovedFrom  = 0x40
	inMovedTo    = 0x80
	inCreate     = 0x100
	inDelete     = 0x200
	inDeleteSelf = 0x400
	inMoveSelf   = 0x800
	inAll        = 0xFFF
	inIgnored    = 0x8000
	inIsDir      = 0x40000000
)

type aspect struct {
	name string
	mask int
}

// aspects are what events are made of, and then what can only be asked for.
var aspects = []aspect{
	{"access", 0x1}, {"attrib", inAttrib}, {"close-write", inCloseWrite}, {"close-nowrite", 0x10}, {"create", inCreate},
	{"delete", inDelete}, {"delete-self", inDeleteSelf}, {"modify", inModify}, {"move-self", inMoveSelf},
	{"moved-from", inMovedFrom}, {"moved-to", inMovedTo}, {"open", 0x20},
	{"ignored", inIgnored}, {"isdir", inIsDir}, {"q-overflow", 0x4000}, {"unmount", 0x2000},
	{"move", inMovedFrom | inMovedTo}, {"close", inCloseWrite | 0x10}, {"all-events", inAll}, {"t", inAll},
	{"dont-follow", 0x2000000}, {"onlydir", 0x1000000},
}

const reportedAspects = 16

type watcher struct {
	channel int
	watches []watch
	last    int // of the numbers of files, and of the cookies of moves in memory
}

type watch struct {
	number, id     int // Lisp knows it by these
	real           int // inotify's number, or 0 for a file in memory
	path           string
	name, callback lisp.Value
	mask           int
}

func (w watch) is(descriptor lisp.Value) bool {
	return descriptor.Car() == lisp.Int(w.number) && descriptor.Cdr() == lisp.Int(w.id)
}

func notifyError(action string, err error, about lisp.Value) error {
	if stops(err) {
		return err
	}
	return lisp.NewSignal(symNotifyError, lisp.Str(action), lisp.Str(capitalized(err.Error())), about)
}

func maskOf(wanted lisp.Value) (mask int, err error) {
	if !wanted.IsList() {
		wanted = lisp.List(wanted)
	}
	for name := range wanted.Items {
		i := slices.IndexFunc(aspects, func(a aspect) bool { return name.IsSymbol() && a.name == name.Name() })
		if i < 0 {
			return 0, notifyError("Unknown aspect", syscall.EINVAL, name)
		}
		mask |= aspects[i].mask
	}
	return mask, nil
}

func addWatch(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	w, all := watch{name: a[0], callback: a[2]}, &states.Of(m).watcher
	file, err := files.Expand(m, a[0], lisp.Nil)
	if err == nil {
		w.mask, err = maskOf(a[1])
	}
	if err != nil {
		return lisp.Nil, err
	}
	if w.path, err = files.FS(m).Resolve(localName(file)); err == nil && !files.FS(m).InMemory(w.path) {
		w.real, err = all.ask(m, w)
	}
	if err != nil {
		return lisp.Nil, notifyError("Could not add watch for file", err, a[0])
	}
	for _, other := range all.watches {
		if other.path == w.path {
			w.number, w.id = other.number, max(w.id, other.id+1)
		}
	}
	if w.number == 0 {
		w.number = all.next(m)
	}
	lisp.Store(m.Heap, &all.watches, append(slices.Clip(all.watches), w))
	files.FS(m).Observe(changedInMemory)
	return lisp.Cons(lisp.Int(w.number), lisp.Int(w.id)), nil
}

func (all *watcher) next(m *vm.Machine) int {
	lisp.Store(m.Heap, &all.last, all.last+1)
	return all.last
}

func (all *watcher) ask(m *vm.Machine, w watch) (int, error) {
	type added struct{ Channel, Number int }
	got, err := act(m, "watch", w.path, func(outside *world.World) (got added, err error) {
		got.Channel, got.Number, err = outside.Watch(all.channel, w.path, uint32(w.mask))
		return got, err
	})
	if got.Channel != 0 {
		lisp.Store(m.Heap, &all.channel, got.Channel)
	}
	if err != nil && err.Error() == errors.ErrUnsupported.Error() {
		return 0, vm.Unsupported("inotify-add-watch", "this system has no inotify")
	}
	return got.Number, err
}

func removeWatch(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	all := &states.Of(m).watcher
	if !a[0].Car().IsNatural() || !a[0].Cdr().IsNatural() {
		return lisp.Nil, notifyError("Invalid descriptor ", syscall.EINVAL, a[0])
	}
	i := slices.IndexFunc(all.watches, func(w watch) bool { return w.is(a[0]) })
	if i < 0 {
		return lisp.T, nil
	}
	gone := all.watches[i]
	if all.drop(m, func(w watch) bool { return w.is(a[0]) }); gone.real == 0 || slices.ContainsFunc(all.watches, func(w watch) bool { return w.real == gone.real }) {
		return lisp.T, nil
	}
	return lisp.T, tell(m, "unwatch", gone.path, func(w *world.World) { w.Unwatch(all.channel, gone.real) })
}

func (all *watcher) drop(m *vm.Machine, test func(watch) bool) {
	lisp.Store(m.Heap, &all.watches, slices.DeleteFunc(slices.Clone(all.watches), test))
}

func (all *watcher) handle(m *vm.Machine, e world.Event) {
	if e.Kind == world.Lost {
		m.Notice("the watches on files ended when history was changed")
		lisp.Store(m.Heap, &all.channel, 0)
		all.drop(m, func(w watch) bool { return w.real != 0 })
		return
	}
	all.notify(m, func(w watch) bool { return w.real == e.Watch }, e.Code, e.Text, e.Other)
}

// notify posts an event for the watches that pass a test. Its file is named within the
// watched folder, or is "" for what is watched itself.
func (all *watcher) notify(m *vm.Machine, test func(watch) bool, mask int, file string, cookie int) {
	for _, w := range all.watches {
		if !test(w) || mask&w.mask == 0 {
			continue
		}
		var actions lisp.Value
		for _, a := range aspects[:reportedAspects] {
			if mask&a.mask != 0 {
				actions = lisp.Cons(m.Intern(a.name), actions)
			}
		}
		name := w.name
		if file != "" {
			name = lisp.Str(file)
		}
		event := lisp.List(lisp.Cons(lisp.Int(w.number), lisp.Int(w.id)), actions, name, lisp.Int(cookie))
		threads.Post(m, lisp.List(symFileNotify, event, w.callback))
	}
	if mask&inIgnored != 0 {
		all.drop(m, test)
	}
}

// changedInMemory reports a change that the disk never sees, as inotify would have.
func changedInMemory(m *vm.Machine, change overlay.Change) {
	all, cookie, folder := &states.Of(m).watcher, 0, 0
	if change.Folder {
		folder = inIsDir
	}
	tellBoth := func(name string, toFolder int, toItself ...int) {
		all.notify(m, func(w watch) bool { return w.path == path.Dir(name) }, toFolder|folder, path.Base(name), cookie)
		for _, mask := range toItself {
			all.notify(m, func(w watch) bool { return w.path == name }, mask, "", 0)
		}
	}
	switch change.Kind {
	case overlay.Created:
		tellBoth(change.Name, inCreate)
	case overlay.Written:
		tellBoth(change.Name, inModify, inModify)
		tellBoth(change.Name, inCloseWrite, inCloseWrite)
	case overlay.Amended:
		tellBoth(change.Name, inAttrib, inAttrib)
	case overlay.Deleted:
		tellBoth(change.Name, inDelete, inDeleteSelf, inIgnored)
	case overlay.Moved:
		cookie = all.next(m)
		tellBoth(change.Name, inMovedFrom, inMoveSelf)
		tellBoth(change.NewName, inMovedTo)
	}
}
