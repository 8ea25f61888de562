// Package overlay is the file system that a debugged program sees: the real
// disk, with the program's own changes laid over it in memory. A change reaches
// the disk only where the Host allows it.
//
// Names are absolute and separated by slashes. Failures are syscall.Errno
// values, as the operating system would give them.
package overlay

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"elcdbg/internal/base/pathname"
	"elcdbg/vm"
)

// Info describes a file.
type Info struct {
	Mode                        fs.FileMode
	Size                        int64
	Links, Inode, Device        uint64
	UID, GID                    int
	Accessed, Modified, Changed time.Time
	Target                      string // of a symbolic link
}

// IsLink reports whether the file is a symbolic link.
func (i Info) IsLink() bool { return i.Mode&fs.ModeSymlink != 0 }

// Permission is a set of the things that may be done with a file.
type Permission uint32

// The permissions, with the values that they have in a file's mode.
const (
	Execute Permission = 1 << iota
	Write
	Read
)

// Change is something that was done in memory alone.
type Change struct {
	Kind          ChangeKind
	Name, NewName string // resolved; only a move has the second
	Folder        bool
}

// ChangeKind says what a Change did.
type ChangeKind int

// The kinds of change.
const (
	Created ChangeKind = iota
	Written
	Amended
	Deleted
	Moved
)

// A Host stands between the overlay and the user.
type Host interface {
	// Allows reports whether the file with this resolved name may really change.
	Allows(name string) bool
	// HeldBack says that an action on a file was carried out in memory alone.
	HeldBack(action string, names ...string)
}

// FS is a file system. What it learns of the disk goes through the machine's log,
// and its changes in memory through the journal.
type FS struct {
	m        *vm.Machine
	host     Host
	roots    node              // holds a child for each volume
	folders  map[string]*place // as they were resolved since the last attach
	inodes   uint64
	observer func(*vm.Machine, Change)
}

// New returns a file system that shows the disk unchanged.
func New(m *vm.Machine, host Host) *FS { return &FS{m: m, host: host} }

// Observe has observer told of each Change from now on.
func (f *FS) Observe(observer func(*vm.Machine, Change)) { f.observer = observer }

func (f *FS) changed(kind ChangeKind, p *place, newName string) {
	if f.observer != nil {
		f.observer(f.m, Change{kind, p.path, newName, p.info.Mode.IsDir()})
	}
}

// A node is a file that was changed in memory, or a folder that leads to one.
type node struct {
	disk     string // where the contents lie, unless they are in memory
	info     *Info  // nil while it is as on the disk
	data     *chunk
	children map[string]*node // a nil child has been deleted
}

// A chunk is the tail of a file. Appending shares all that came before.
type chunk struct {
	before *chunk
	bytes  []byte
}

// A place is a name in a folder, whether or not a file has that name.
type place struct {
	parent *place
	name   string
	path   string // with links and dots resolved
	node   *node  // nil if there is no such file
	info   Info
	// astray says that the system would not find the way that find took to it.
	astray bool
}

// maxLinks is how many symbolic links one name may pass through.
const maxLinks = 40

// find resolves a name. Its last part need not exist, and is followed if it is
// a link only when follow is set or a slash comes after it.
func (f *FS) find(name string, follow bool) (*place, error) {
	at, rest := f.root(name)
	astray := false
	for links := 0; rest != ""; {
		part, after, slash := strings.Cut(rest, "/")
		rest = strings.TrimLeft(after, "/")
		next, err := f.step(at, part)
		astray = astray || err == nil && next.node != nil && next.node.disk != next.path
		switch {
		case err != nil:
			return nil, err
		case next.info.IsLink() && (follow || slash):
			if links++; links > maxLinks {
				return nil, syscall.ELOOP
			}
			target := next.info.Target
			if slash {
				target += "/" + rest
			}
			if rest = target; path.IsAbs(target) || filepath.IsAbs(target) {
				at, rest = f.root(target)
			}
		case slash && next.node != nil && !next.info.Mode.IsDir():
			return nil, syscall.ENOTDIR
		default:
			at = next
		}
	}
	at.astray = astray
	return at, nil
}

// existing is find for a file that must be there.
func (f *FS) existing(name string, follow bool) (*place, error) {
	p, err := f.find(name, follow)
	if err != nil {
		return nil, err
	}
	if p.node == nil {
		return nil, syscall.ENOENT
	}
	if p.info == (Info{}) { // the root, which find does not ask about
		p.info, err = f.describe(p.node)
	}
	return p, err
}

// look is existing for a caller that changes nothing. Where nothing has changed,
// the system can resolve the name in one step.
func (f *FS) look(name string, follow bool) (*place, error) {
	pristine := len(f.roots.children) == 0
	if pristine || f.isUntouched(name) {
		info, err := vm.Take(f.m, "stat", name, func() (Info, error) { return stat(name, follow && pristine) })
		if err != nil {
			return nil, err
		} else if !follow || !info.IsLink() {
			return &place{path: name, node: &node{disk: name}, info: info}, nil
		}
	}
	return f.existing(name, follow)
}

// isUntouched reports whether no change in memory lies on the way to a file, or at it.
// A search of the load path asks about thousands of names in the same few folders.
func (f *FS) isUntouched(name string) bool {
	folder, base := path.Split(name)
	if base == "" || base == "." || base == ".." || pathname.Of(name).Drives {
		return false
	}
	p, known := f.folders[folder]
	if !known && !f.m.Looking() {
		if p, _ = f.find(folder, true); f.folders == nil {
			f.folders = map[string]*place{}
		}
		f.folders[folder] = p
	}
	if p == nil || p.node == nil || p.astray {
		return false
	}
	_, touched := p.node.children[base]
	return !touched
}

func (f *FS) root(name string) (root *place, rest string) {
	volume := cmp.Or(pathname.Of(name).Drive(name), filepath.ToSlash(filepath.VolumeName(name)))
	top := volume + "/"
	n := f.roots.children[top]
	if n == nil {
		n = &node{disk: top}
	}
	return &place{name: top, path: top, node: n}, strings.TrimLeft(name[len(volume):], "/")
}

// step goes from a folder to one of its names.
func (f *FS) step(dir *place, name string) (*place, error) {
	switch {
	case dir.node == nil:
		return nil, syscall.ENOENT
	case name == ".", name == ".." && dir.parent == nil:
		return dir, nil
	case name == "..":
		return dir.parent, nil
	case pathname.Of(dir.path).Drives && strings.EqualFold(name, "nul"): // which is in every folder
		return &place{parent: dir, name: name, path: NullDevice, node: new(node), info: Info{Mode: fs.ModeDevice | 0o666}}, nil
	case filepath.Separator != '/' && strings.ContainsAny(name, `\:`):
		return nil, syscall.EINVAL // the system would see a path that was never resolved
	}
	if pathname.Of(dir.path).Drives {
		name = dir.node.spelling(name)
	}
	p := &place{parent: dir, name: name, path: join(dir.path, name)}
	n, known := dir.node.children[name]
	if !known && dir.node.disk != "" {
		n = &node{disk: join(dir.node.disk, name)}
	}
	if n == nil {
		return p, nil
	}
	info, err := f.describe(n)
	if errors.Is(err, syscall.ENOENT) {
		return p, nil
	}
	p.node, p.info = n, info
	return p, err
}

// spelling returns the name that a folder has for a file, where case does not count.
func (n *node) spelling(name string) string {
	for known := range n.children {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	return name
}

// join keeps the two slashes that start the name of a server's file.
func join(folder, name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }

func (f *FS) describe(n *node) (Info, error) {
	if n.info != nil {
		return *n.info, nil
	}
	return vm.Take(f.m, "stat", n.disk, func() (Info, error) { return stat(n.disk, false) })
}

// Stat describes a file; with follow, the one that a link leads to.
func (f *FS) Stat(name string, follow bool) (Info, error) {
	p, err := f.look(name, follow)
	if err != nil {
		return Info{}, err
	}
	return p.info, nil
}

// Resolve returns the name of a file that exists, free of links and dots.
func (f *FS) Resolve(name string) (string, error) {
	p, err := f.existing(name, true)
	if err != nil {
		return "", err
	}
	return p.path, nil
}

// InMemory reports whether a file's contents are not those that the disk has under its name.
func (f *FS) InMemory(name string) bool {
	if len(f.roots.children) == 0 {
		return false
	}
	p, err := f.existing(name, true)
	return err == nil && p.node.disk != p.path
}

// OnDisk reports whether a file exists, and a change to it would be real.
func (f *FS) OnDisk(name string) bool {
	p, err := f.existing(name, true)
	return err == nil && f.onDisk(p)
}

// Access fails unless the user has the given permissions for a file.
func (f *FS) Access(name string, want Permission) error {
	p, err := f.look(name, true)
	if err != nil {
		return err
	}
	return f.permit(p, want)
}

func (f *FS) permit(p *place, want Permission) error {
	if p.node.info == nil {
		_, err := vm.Take(f.m, "access", p.node.disk, func() (bool, error) { return false, access(p.node.disk, want) })
		return err
	}
	if want&^f.user().granted(p.info) != 0 {
		return syscall.EACCES
	}
	return nil
}

// ReadFile returns the bytes of a file from offset start up to end, or to the
// end of the file if end is negative. The caller must not change them.
func (f *FS) ReadFile(name string, start, end int64) ([]byte, error) {
	p, err := f.look(name, true)
	if err != nil {
		return nil, err
	}
	return f.read(p, start, end)
}

func (f *FS) read(p *place, start, end int64) ([]byte, error) {
	if err := f.permit(p, Read); err != nil {
		return nil, err
	}
	switch {
	case p.info.Mode.IsDir():
		return nil, syscall.EISDIR
	case p.path == NullDevice:
		return nil, nil
	case end >= 0 && start == 0 && slices.Contains(endless, p.path):
	case !p.info.Mode.IsRegular():
		return nil, ErrSpecial
	}
	if p.node.disk != "" {
		return vm.Take(f.m, "read", p.node.disk, func() ([]byte, error) { return readRange(p.node.disk, start, end) })
	}
	var parts [][]byte
	for c := p.node.data; c != nil; c = c.before {
		parts = append(parts, c.bytes)
	}
	slices.Reverse(parts)
	if end < 0 || end > p.info.Size {
		end = p.info.Size
	}
	return slices.Concat(parts...)[min(start, end):end], nil
}

// endless are the devices of which so many bytes can be read without waiting.
var endless = []string{"/dev/urandom", "/dev/zero"}

// ReadDir returns the sorted names in a folder, without "." and "..".
func (f *FS) ReadDir(name string) ([]string, error) {
	p, err := f.look(name, true)
	if err != nil {
		return nil, err
	}
	return f.list(p)
}

func (f *FS) list(p *place) ([]string, error) {
	if !p.info.Mode.IsDir() {
		return nil, syscall.ENOTDIR
	}
	if err := f.permit(p, Read); err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(p.node.children))
	if p.node.disk != "" {
		onDisk, err := vm.Take(f.m, "list", p.node.disk, func() ([]string, error) { return readNames(p.node.disk) })
		if err != nil {
			return nil, err
		}
		names = append(names, onDisk...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		n, known := p.node.children[name]
		return known && n == nil
	}), nil
}

// HasACL reports whether a file has an access list that says more than its mode, and
// whether it could have one.
func (f *FS) HasACL(name string) (extended, possible bool) {
	p, err := f.look(name, true)
	if err != nil || p.node.disk == "" {
		return false, err == nil
	}
	extended, err = vm.Take(f.m, "acl", p.node.disk, func() (bool, error) { return hasACL(p.node.disk) })
	return extended, err == nil
}

// Space returns the total, free and available bytes of the disk that a file is
// on, or nothing if the system does not tell.
func (f *FS) Space(name string) ([]int64, error) {
	p, err := f.existing(name, true)
	if err != nil {
		return nil, err
	}
	for p.node.disk == "" {
		p = p.parent
	}
	return vm.Take(f.m, "space", p.node.disk, func() ([]int64, error) { return space(p.node.disk) })
}
