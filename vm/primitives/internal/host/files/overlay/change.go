package overlay

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// Special offsets for WriteFile.
const (
	Truncate  = -1 // replace the contents
	Append    = -2 // add to them
	Exclusive = -3 // fail if the file exists
)

// firstInode starts the numbers of files in memory, well above any on a disk.
const firstInode = 1 << 56

// attach makes n, or no file if n is nil, what the place holds.
func (f *FS) attach(p *place, n *node) {
	lisp.Store(f.m.Heap, &f.folders, nil)
	dir := &f.roots
	if p.parent != nil {
		f.attach(p.parent, p.parent.node)
		dir = p.parent.node
	}
	p.node = n
	if old, known := dir.children[p.name]; known && old == n {
		return
	}
	if dir.children == nil {
		dir.children = map[string]*node{}
	}
	name, present := p.name, true
	swap := func() {
		old, known := dir.children[name]
		if dir.children[name] = n; !present {
			delete(dir.children, name)
		}
		n, present = old, known
	}
	swap()
	f.m.Note(swap)
}

// attachAgain is attach for a place that was found before another was changed,
// and so may hold stale copies of the folders above it.
func (f *FS) attachAgain(p *place, n *node) error {
	p, err := f.find(p.path, false)
	if err == nil {
		f.attach(p, n)
	}
	return err
}

// onDisk reports whether a change at the place is to be real. Once memory hides
// or moves the disk's file, it cannot be.
func (f *FS) onDisk(p *place) bool {
	if p.parent == nil || p.parent.node.disk != p.parent.path {
		return false
	}
	if n, known := p.parent.node.children[p.name]; known && (n == nil || n.disk != p.path || n.info != nil) {
		return false
	}
	return f.host.Allows(p.path)
}

func (f *FS) commit(p *place, change func() error) error {
	_, err := vm.Take(f.m, "change", p.path, func() (bool, error) { return false, errno(change()) })
	return err
}

func (f *FS) now() time.Time {
	now, _ := vm.Take(f.m, "time", "", func() (time.Time, error) { return time.Now(), nil })
	return now
}

// update changes the description of a file in memory.
func (f *FS) update(p *place, change func(*Info)) {
	info := p.info
	info.Changed = f.now()
	change(&info)
	f.attach(p, p.node)
	lisp.Store(f.m.Heap, &p.node.info, &info)
	p.info = info
}

// create puts a new, empty file in memory.
func (f *FS) create(p *place, mode fs.FileMode, target string) error {
	if err := f.permit(p.parent, Write); err != nil {
		return err
	}
	lisp.Store(f.m.Heap, &f.inodes, f.inodes+1)
	now, owner := f.now(), f.user()
	p.info = Info{
		Mode: mode, Size: int64(len(target)), Target: target,
		Links: 1, Inode: firstInode + f.inodes, Device: p.parent.info.Device,
		UID: owner.UID, GID: owner.GID, Accessed: now, Modified: now, Changed: now,
	}
	if mode.IsDir() {
		p.info.Links, p.info.Size = 2, 4096
	}
	info := p.info
	f.attach(p, &node{info: &info})
	f.changed(Created, p, "")
	return nil
}

// vacant finds a name that no file has.
func (f *FS) vacant(name string) (*place, error) {
	p, err := f.find(name, false)
	if err == nil && p.node != nil {
		return nil, syscall.EEXIST
	}
	return p, err
}

// WriteFile writes data at an offset, or as Truncate, Append or Exclusive say.
// A new file gets the permissions perm. The overlay keeps data.
func (f *FS) WriteFile(name string, data []byte, offset int64, perm fs.FileMode) error {
	p, err := f.find(name, offset != Exclusive)
	switch {
	case err != nil:
		return err
	case p.node != nil && offset == Exclusive:
		return syscall.EEXIST
	case p.parent == nil, p.info.Mode.IsDir(), strings.HasSuffix(name, "/"):
		return syscall.EISDIR
	case p.path == NullDevice:
		return nil
	case !p.info.Mode.IsRegular():
		return ErrSpecial
	case f.onDisk(p):
		return f.commit(p, func() error { return writeAt(p.path, data, offset, perm) })
	case p.node == nil:
		err = f.create(p, perm, "")
	default:
		err = f.permit(p, Write)
	}
	if err != nil {
		return err
	}
	return f.writeMemory(p, data, offset)
}

func (f *FS) writeMemory(p *place, data []byte, offset int64) error {
	if offset == Append {
		offset = p.info.Size
	}
	if offset > MaxSize-int64(len(data)) {
		return syscall.EFBIG
	}
	contents, size := &chunk{bytes: data}, int64(len(data))
	switch {
	case offset == p.info.Size && p.node.disk == "":
		contents.before, size = p.node.data, offset+size
	case offset >= 0:
		old, err := f.read(p, 0, -1)
		if err != nil {
			return err
		}
		size = max(int64(len(old)), offset+size)
		contents.bytes = slices.Concat(old, make([]byte, size-int64(len(old))))
		copy(contents.bytes[offset:], data)
	}
	f.update(p, func(i *Info) { i.Size, i.Modified = size, i.Changed })
	lisp.Store(f.m.Heap, &p.node.data, contents)
	lisp.Store(f.m.Heap, &p.node.disk, "")
	f.host.HeldBack("writing", p.path)
	f.changed(Written, p, "")
	return nil
}

// Mkdir makes a folder.
func (f *FS) Mkdir(name string, perm fs.FileMode) error {
	return f.make(name, fs.ModeDir|perm, "", func(path string) error { return os.Mkdir(path, perm) })
}

// Symlink makes name a symbolic link to target.
func (f *FS) Symlink(target, name string) error {
	if target == "" {
		return syscall.ENOENT
	}
	return f.make(name, fs.ModeSymlink|fs.ModePerm, target, func(path string) error { return os.Symlink(target, path) })
}

func (f *FS) make(name string, mode fs.FileMode, target string, onDisk func(path string) error) error {
	p, err := f.vacant(name)
	if err != nil {
		return err
	}
	if f.onDisk(p) {
		return f.commit(p, func() error { return onDisk(p.path) })
	}
	if err := f.create(p, mode, target); err != nil {
		return err
	}
	f.host.HeldBack("creating", p.path)
	return nil
}

// Link gives a file a second name. The disk and memory count as two devices,
// or a link would carry real writes out of an allowed folder.
func (f *FS) Link(old, name string) error {
	from, err := f.existing(old, false)
	if err != nil {
		return err
	}
	to, err := f.vacant(name)
	switch {
	case err != nil:
		return err
	case from.info.Mode.IsDir():
		return syscall.EPERM
	case f.onDisk(from) != f.onDisk(to):
		return syscall.EXDEV
	case f.onDisk(to):
		return f.commit(to, func() error { return os.Link(from.path, to.path) })
	}
	if err := f.permit(to.parent, Write); err != nil {
		return err
	}
	f.update(from, func(i *Info) { i.Links++ })
	if err := f.attachAgain(to, from.node); err != nil {
		return err
	}
	f.host.HeldBack("creating", to.path)
	return nil
}

// Remove deletes an empty folder if dir is set, and any other file if not.
func (f *FS) Remove(name string, dir bool) error {
	p, err := f.existing(name, false)
	if err != nil {
		return err
	}
	if err := f.removable(p, dir); err != nil {
		return err
	}
	if f.onDisk(p) {
		return f.commit(p, func() error { return os.Remove(p.path) })
	}
	if !dir && p.info.Links > 1 {
		f.update(p, func(i *Info) { i.Links-- })
	}
	f.attach(p, nil)
	f.host.HeldBack("deleting", p.path)
	f.changed(Deleted, p, "")
	return nil
}

func (f *FS) removable(p *place, dir bool) error {
	switch {
	case p.parent == nil:
		return syscall.EBUSY
	case dir:
		names, err := f.list(p)
		if err != nil {
			return err
		}
		if len(names) > 0 {
			return syscall.ENOTEMPTY
		}
	case p.info.Mode.IsDir():
		return syscall.EISDIR
	}
	return f.permit(p.parent, Write)
}

// Rename moves a file, in place of any that has the new name. From memory to the
// disk it fails with EXDEV, and the caller must copy. The other way the disk keeps
// the file, which would else be lost when the run ends.
func (f *FS) Rename(old, name string) error {
	from, err := f.existing(old, false)
	if err != nil {
		return err
	}
	to, err := f.find(name, false)
	switch {
	case err != nil, from.path == to.path:
		return err
	case from.parent == nil, strings.HasPrefix(to.path, from.path+"/"):
		return syscall.EINVAL
	case to.node != nil:
		err = f.removable(to, from.info.Mode.IsDir())
	default:
		err = f.permit(to.parent, Write)
	}
	if err == nil {
		err = f.permit(from.parent, Write)
	}
	switch {
	case err != nil:
		return err
	case f.onDisk(to) && !f.onDisk(from):
		return syscall.EXDEV
	case f.onDisk(to):
		return f.commit(to, func() error { return os.Rename(from.path, to.path) })
	}
	moved := from.node
	f.attach(from, nil)
	if err := f.attachAgain(to, moved); err != nil {
		return err
	}
	f.host.HeldBack("renaming", from.path, to.path)
	f.changed(Moved, from, to.path)
	return nil
}

// Chmod sets a file's permissions.
func (f *FS) Chmod(name string, follow bool, perm fs.FileMode) error {
	return f.amend(name, follow,
		func(path string) error { return os.Chmod(path, perm) },
		func(i *Info) { i.Mode = i.Mode.Type() | perm })
}

// Chtimes sets when a file was last read and written.
func (f *FS) Chtimes(name string, follow bool, t time.Time) error {
	return f.amend(name, follow,
		func(path string) error { return os.Chtimes(path, t, t) },
		func(i *Info) { i.Accessed, i.Modified = t, t })
}

func (f *FS) amend(name string, follow bool, onDisk func(path string) error, inMemory func(*Info)) error {
	p, err := f.existing(name, follow)
	switch {
	case err != nil:
		return err
	case p.info.IsLink(): // the system calls would follow it
		return syscall.EOPNOTSUPP
	case f.onDisk(p):
		return f.commit(p, func() error { return onDisk(p.path) })
	}
	if p.node.disk != "" { // a file in memory has been reported already
		f.host.HeldBack("changing the attributes of", p.path)
	}
	f.update(p, inMemory)
	f.changed(Amended, p, "")
	return nil
}
