package sqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/files"
	"elcdbg/vm/primitives/internal/host/files/overlay"
)

// A database is plain data that is enough to make its connection again, which a cut of
// history calls for.
type database struct {
	lisp.Handle
	id     int
	file   string // "" for one that was asked to be in memory
	onDisk bool   // SQLite itself has the file; otherwise it has a copy, in memory
	image  []byte // what that copy started as
	past   *change
	saved  *change // the past that the file has
	closed bool
}

// A change is a request that may have changed a database, and those before it.
type change struct {
	request request
	before  *change
}

func (*database) TypeOf() lisp.Value { return symSQLite }

func (d *database) String() string { return fmt.Sprintf("#<sqlite db=%#x name=%s>", d.id, d.name()) }

func (d *database) name() string {
	if d.file == "" {
		return fmt.Sprint(":memory:", d.id)
	}
	return d.file
}

type state struct {
	last   int
	copies []*database // that are open, of files
}

var states = vm.NewState(func(*vm.Machine) *state { return new(state) })

// connections are the live databases of a run, by id.
type connections map[int]*connection

func (all connections) Cut() {
	for id := range all {
		all.drop(id)
	}
}

func (all connections) Close() { all.Cut() }

func (all connections) drop(id int) {
	if k := all[id]; k != nil {
		k.close()
		delete(all, id)
	}
}

func live(m *vm.Machine) connections { return vm.Live(m, func() connections { return connections{} }) }

var errCannotOpen = errors.New("unable to open database file")

// rebuild makes a connection that is as the database is now.
func (d *database) rebuild() *connection {
	if d.onDisk {
		return connect(d.file, nil)
	}
	var past []request
	for c := d.past; c != nil; c = c.before {
		past = append(past, c.request)
	}
	k := connect("", d.image)
	for i := len(past) - 1; i >= 0 && k != nil; i-- {
		k.run(past[i], func() bool { return false })
	}
	return k
}

// ask uses the connection, through the log. What is only looked at gets a connection of
// its own, as the live one may be further on in history.
func ask[T any](m *vm.Machine, d *database, key string, use func(*connection) T) (v T, err error) {
	if m.Looking() && d.onDisk {
		return v, vm.Unsupported("sqlite", "only the run itself may use a database that is on the disk")
	}
	return vm.Take(m, "sql", key, func() (v T, err error) {
		all := connections{}
		defer all.Close()
		if !m.Looking() {
			all = live(m)
		}
		if all[d.id] == nil {
			k := d.rebuild()
			if k == nil {
				return v, errCannotOpen
			}
			all[d.id] = k
		}
		return use(all[d.id]), nil
	})
}

func open(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s := states.Of(m)
	lisp.Store(m.Heap, &s.last, s.last+1)
	d := &database{id: s.last}
	if d.Init(d); a[0].IsTrue() {
		name, err := files.Expand(m, a[0], lisp.Nil)
		if err != nil {
			return lisp.Nil, err
		}
		if ok, err := d.find(m, name.Str().String()); !ok {
			return lisp.Nil, err
		}
	}
	if _, err := ask(m, d, "open "+d.file, func(*connection) bool { return true }); err != nil {
		if err.Error() == errCannotOpen.Error() {
			return lisp.Nil, nil
		}
		return lisp.Nil, err
	}
	if d.file != "" && !d.onDisk {
		lisp.Store(m.Heap, &s.copies, append(slices.Clip(s.copies), d))
	}
	return d.Value(), nil
}

// find reports whether there is a file for the database, or can be.
func (d *database) find(m *vm.Machine, name string) (ok bool, err error) {
	system := files.FS(m)
	if _, err := system.Stat(name, true); errors.Is(err, fs.ErrNotExist) {
		_ = files.Write(m, name, nil, overlay.Truncate) // If it fails, so does what follows.
	}
	if d.file, err = system.Resolve(name); err != nil {
		return false, nil
	}
	if d.onDisk = system.OnDisk(d.file); d.onDisk {
		return true, nil
	}
	for _, other := range states.Of(m).copies {
		if other.file == d.file {
			if err := other.save(m); err != nil {
				return false, err
			}
		}
	}
	d.image, err = system.ReadFile(d.file, 0, -1)
	return err == nil, nil
}

// save writes the copy of a file back, which is in memory too, unless a transaction is open.
func (d *database) save(m *vm.Machine) error {
	if d.file == "" || d.onDisk || d.past == d.saved {
		return nil
	}
	image, err := ask(m, d, "save "+d.file, func(k *connection) []byte {
		if k.inTransaction() {
			return nil
		}
		return k.image()
	})
	if err != nil || image == nil {
		return err
	}
	lisp.Store(m.Heap, &d.saved, d.past)
	return files.Error(m, "Writing database", files.Write(m, d.file, image, overlay.Truncate), lisp.Str(d.file))
}

func closeDatabase(m *vm.Machine, d *database, _ []lisp.Value) (lisp.Value, error) {
	s := states.Of(m)
	if _, err := ask(m, d, "roll back", func(k *connection) result { return k.run(request{SQL: "rollback", Batch: true}, m.Interrupted) }); err != nil {
		return lisp.Nil, err
	}
	if err := d.save(m); err != nil {
		return lisp.Nil, err
	}
	lisp.Store(m.Heap, &d.closed, true)
	lisp.Store(m.Heap, &s.copies, slices.DeleteFunc(slices.Clone(s.copies), func(other *database) bool { return other == d }))
	if m.Looking() {
		return lisp.T, nil
	}
	_, err := vm.Take(m, "sql", "close", func() (bool, error) { live(m).drop(d.id); return true, nil })
	return lisp.T, err
}

// run carries out a request. One that Ctrl-C ends is tried again if the run goes on.
func (d *database) run(m *vm.Machine, q request) (r result, err error) {
	for r.Failed = interrupted; r.Failed == interrupted && err == nil; {
		if err = m.Poll(); err == nil {
			r, err = ask(m, d, q.SQL, func(k *connection) result { return k.run(q, m.Interrupted) })
		}
	}
	if r.Failed == tooLarge {
		return r, vm.Unsupported("sqlite", "a result too large to hold at once")
	}
	if isQuery := r.ReadOnly && len(r.Columns) > 0; !isQuery && r.Failed != preparing && !d.onDisk {
		lisp.Store(m.Heap, &d.past, &change{q, d.past})
	}
	return r, err
}
