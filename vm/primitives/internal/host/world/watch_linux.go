package world

import (
	"encoding/binary"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// Watch has inotify report the changes to a file. All watches share one channel, whose
// id is 0 at first. It returns that channel, and the Watch of the file's events.
func (w *World) Watch(id int, name string, mask uint32) (channelID, number int, err error) {
	c, err := w.find(id)
	if err != nil {
		fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
		if err != nil {
			return 0, 0, err
		}
		file := os.NewFile(uintptr(fd), "inotify")
		c = w.open(&channel{closer: []io.Closer{file}})
		go w.report(c, file)
	}
	err = control(c.closer[0].(*os.File), func(fd int) (err error) {
		number, err = unix.InotifyAddWatch(fd, name, mask|unix.IN_MASK_ADD|unix.IN_EXCL_UNLINK)
		return err
	})
	return c.id, number, err
}

// Unwatch ends the events of one file.
func (w *World) Unwatch(id, number int) {
	if c, err := w.find(id); err == nil {
		_ = control(c.closer[0].(*os.File), func(fd int) error { // The file may be gone.
			_, err := unix.InotifyRmWatch(fd, uint32(number))
			return err
		})
	}
}

func (w *World) report(c *channel, file *os.File) {
	buffer := make([]byte, 1<<16)
	for {
		n, err := file.Read(buffer)
		if err != nil {
			return
		}
		for rest := buffer[:n]; len(rest) >= unix.SizeofInotifyEvent; {
			var e unix.InotifyEvent
			_, _ = binary.Decode(rest, binary.NativeEndian, &e) // The kernel writes whole events.
			name := rest[unix.SizeofInotifyEvent:][:e.Len]
			w.post(c, Event{Kind: Notified, Watch: int(e.Wd), Code: int(e.Mask), Other: int(e.Cookie), Text: strings.TrimRight(string(name), "\x00")})
			rest = rest[unix.SizeofInotifyEvent+len(name):]
		}
	}
}
