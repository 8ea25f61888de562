// Package world holds the live programs, sockets and file watches of a run, by number.
// It knows nothing of Lisp. Its goroutines only queue events, which Wait hands out.
//
// A World belongs to a run's log, and is used only from inside vm.Take, so that a
// replay never reaches it.
package world

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"elcdbg/internal/base/cleanup"
	"elcdbg/vm"
)

// Kind says what an Event reports. The numbers are part of saved runs.
type Kind int

// The kinds of event.
const (
	Nothing   Kind = iota
	Output         // Data came; on a datagram socket, from Remote
	Exited         // with the status Code
	Killed         // by the signal Code, which Text describes; Other is 1 for a core dump
	Stopped        // likewise
	Continued      // after being stopped
	Closed         // the other end has gone
	Connected      // Local to Remote, and Peer if that is by TLS
	Failed         // to connect, for the reason Err, whose errno is Code
	Accepted       // the connection Other, from Remote
	Resolved       // a name has the Addresses
	Notified       // the file Text of Watch had the changes Code; Other pairs the halves of a move
	Lost           // it ended when history was cut
)

// Event is something that happened to the channel ID.
type Event struct {
	Now           time.Time // when it was handed out
	ID            int
	Kind          Kind
	Data          []byte
	Code, Other   int
	Text          string
	Err           error
	Local, Remote *Address
	Addresses     []Address
	Peer          *Peer
	Watch         int
}

// Ends reports whether no event follows e.
func (e *Event) Ends() bool {
	switch e.Kind {
	case Exited, Killed, Closed, Failed, Resolved, Lost:
		return true
	}
	return false
}

// mostQueued is how much output is held for a channel that nothing reads. Beyond it
// the other end must wait, as it would for Emacs.
const mostQueued = 1 << 20

// World is all that a run has live.
type World struct {
	mutex    sync.Mutex
	room     *sync.Cond    // a queue has shrunk, an outbox has grown, or a channel has gone
	changed  chan struct{} // a queue has grown
	channels map[int]*channel
	groups   map[*child]bool // that may still have members
	lastID   int
	serial   int64
	folder   string
	forget   func()
}

// A channel is one source of events, and often a place to send to.
type channel struct {
	id     int
	queue  []queued
	bytes  int // in queue
	gone   bool
	closer []io.Closer
	outbox outbox

	child  *child
	pipe   *pipe
	socket *socket
}

type queued struct {
	Event
	serial int64
}

// Of returns the world of m's run.
func Of(m *vm.Machine) *World {
	return vm.Live(m, func() *World {
		w := &World{changed: make(chan struct{}, 1), channels: map[int]*channel{}, groups: map[*child]bool{}}
		w.room, w.forget = sync.NewCond(&w.mutex), cleanup.Add(w.destroy)
		return w
	})
}

// Folder returns a private folder that is removed with the world.
func (w *World) Folder() (name string, err error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.folder == "" {
		if w.folder, err = os.MkdirTemp("", "elcdbg-"); err != nil {
			return "", err
		}
	}
	return filepath.EvalSymlinks(w.folder)
}

// Cut ends all that is live.
func (w *World) Cut() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for c := range w.groups {
		c.killAll()
	}
	clear(w.groups)
	for _, c := range w.channels {
		w.remove(c)
	}
}

// Close is Cut, and removes the Folder.
func (w *World) Close() {
	w.forget()
	w.destroy()
}

func (w *World) destroy() {
	w.Cut()
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.folder != "" {
		_ = os.RemoveAll(w.folder) // There is nobody left to tell.
	}
}

func (w *World) open(c *channel) *channel {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.lastID++
	c.id, w.channels[w.lastID] = w.lastID, c
	return c
}

// own has the channel close x when it goes. It reports whether it is still there.
func (w *World) own(c *channel, x io.Closer) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if c.closer = append(c.closer, x); c.gone {
		_ = x.Close()
	}
	return !c.gone
}

type closeFunc func()

func (f closeFunc) Close() error { f(); return nil }

func (w *World) remove(c *channel) {
	for _, q := range c.queue {
		if unclaimed := w.channels[q.Other]; q.Kind == Accepted && unclaimed != nil {
			w.remove(unclaimed)
		}
	}
	delete(w.channels, c.id)
	c.gone, c.queue = true, nil
	for _, x := range c.closer {
		_ = x.Close() // Some are closed already.
	}
	w.room.Broadcast()
}

var errGone = errors.New("it has ended")

func (w *World) find(id int) (*channel, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if c := w.channels[id]; c != nil {
		return c, nil
	}
	return nil, errGone
}

// Delete closes a channel, and kills its program.
func (w *World) Delete(id int) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if c := w.channels[id]; c != nil {
		if c.child != nil {
			c.child.kill()
		}
		w.remove(c)
	}
}

// post queues an event, and then waits until there is room for more.
func (w *World) post(c *channel, e Event) (more bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if c.gone {
		return false
	}
	const overhead = 256
	w.serial++
	e.ID, e.Now = c.id, time.Now()
	c.queue, c.bytes = append(c.queue, queued{e, w.serial}), c.bytes+len(e.Data)
	w.wake()
	for c.bytes+overhead*len(c.queue) > mostQueued && !c.gone {
		w.room.Wait()
	}
	return !c.gone
}

func (w *World) wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// pump queues what r gives, and returns the error that ends it.
func (w *World) pump(c *channel, r io.Reader) error {
	buffer := make([]byte, 1<<16)
	for {
		n, err := r.Read(buffer)
		if n > 0 && !w.post(c, Event{Kind: Output, Data: append([]byte(nil), buffer[:n]...)}) {
			return errGone
		}
		if err != nil {
			return err
		}
	}
}

// Interest is what a Wait is for.
type Interest struct {
	// Wanted are the channels whose events are handed out. Of the Muted ones, output
	// is left waiting. An event of one of the Others only ends the wait.
	Wanted, Muted, Others []int
	Patience              time.Duration
	MostBytes             int // of output in one event
	Interrupted           func() bool
}

// Wait returns the oldest event of interest, or one of the kind Nothing.
func (w *World) Wait(in Interest) Event {
	const glance = 10 * time.Millisecond
	for until := time.Now().Add(in.Patience); ; {
		e, over := w.next(in)
		left := time.Until(until)
		if over || left <= 0 || in.Interrupted() {
			e.Now = time.Now()
			return e
		}
		select {
		case <-w.changed:
		case <-time.After(min(left, glance)):
		}
	}
}

func (w *World) next(in Interest) (e Event, over bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	var oldest *channel
	for i, id := range append(in.Wanted[:len(in.Wanted):len(in.Wanted)], in.Muted...) {
		switch c := w.channels[id]; {
		case c == nil:
			return Event{ID: id, Kind: Lost}, true
		case len(c.queue) == 0:
		case i >= len(in.Wanted) && c.queue[0].Kind == Output && !c.ended():
		case oldest == nil || c.queue[0].serial < oldest.queue[0].serial:
			oldest = c
		}
	}
	if oldest != nil {
		return w.take(oldest, in.MostBytes), true
	}
	for _, id := range in.Others {
		if c := w.channels[id]; c == nil || len(c.queue) > 0 {
			return e, true
		}
	}
	return e, false
}

func (c *channel) ended() bool { return len(c.queue) > 0 && c.queue[len(c.queue)-1].Ends() }

// take removes a channel's next event. Output of a stream is joined or cut to fit most.
func (w *World) take(c *channel, most int) Event {
	defer w.room.Broadcast()
	e := c.queue[0].Event
	if e.Kind != Output || e.Remote != nil {
		if c.queue, c.bytes = c.queue[1:], c.bytes-len(e.Data); e.Ends() {
			w.remove(c)
		}
		return e
	}
	for e.Data = nil; len(e.Data) < most && len(c.queue) > 0 && c.queue[0].Kind == Output; {
		first := &c.queue[0]
		n := min(len(first.Data), most-len(e.Data))
		if e.Data, first.Data = append(e.Data, first.Data[:n]...), first.Data[n:]; len(first.Data) == 0 {
			c.queue = c.queue[1:]
		}
	}
	c.bytes -= len(e.Data)
	return e
}

// Fate returns the event with which a program ended, if that was a while ago, and
// leaves it queued. So a loop that waits as well sees the output before the end.
func (w *World) Fate(id int) Event {
	const aWhile = 50 * time.Millisecond
	w.mutex.Lock()
	defer w.mutex.Unlock()
	switch c := w.channels[id]; {
	case c == nil:
		return Event{ID: id, Kind: Lost}
	case c.ended() && time.Since(c.queue[len(c.queue)-1].Now) > aWhile:
		return c.queue[len(c.queue)-1].Event
	}
	return Event{}
}
