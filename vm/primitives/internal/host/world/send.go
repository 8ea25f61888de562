package world

import (
	"io"
	"time"
)

// An outbox is what waits to be written to a channel. A nil part ends the input.
type outbox struct {
	parts   [][]byte
	unsent  int
	to      io.Writer
	end     func() error
	failure error
}

// deliver starts to write a channel's outbox, or has it go elsewhere from now on.
func (w *World) deliver(c *channel, to io.Writer, end func() error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if c.outbox.to == nil {
		go w.write(c)
	}
	c.outbox.to, c.outbox.end = to, end
}

func (w *World) write(c *channel) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for o := &c.outbox; !c.gone; {
		if len(o.parts) == 0 {
			w.room.Wait()
			continue
		}
		part, to, end := o.parts[0], o.to, o.end
		w.mutex.Unlock()
		var err error
		if part == nil {
			_ = end() // The other end has gone already.
		} else {
			_, err = to.Write(part)
		}
		w.mutex.Lock()
		o.parts, o.unsent, o.failure = o.parts[1:], o.unsent-len(part), err
		w.wake()
	}
}

// Send queues data for a channel, and gives it a moment to go. It reports whether
// some of what was sent, now or earlier, has yet to be taken.
func (w *World) Send(id int, data []byte) (pending bool, err error) {
	c, err := w.find(id)
	if err != nil {
		return false, nil // The next wait tells why.
	}
	if len(data) > 0 {
		w.enqueue(c, append([]byte(nil), data...))
	}
	for moment := time.After(20 * time.Millisecond); ; {
		w.mutex.Lock()
		pending, err = c.outbox.unsent > 0, c.outbox.failure
		w.mutex.Unlock()
		if !pending {
			return false, err
		}
		select {
		case <-w.changed:
		case <-moment:
			return true, nil
		}
	}
}

// EndInput tells the other end of a channel that nothing more will be sent.
func (w *World) EndInput(id int) {
	if c, err := w.find(id); err == nil {
		w.enqueue(c, nil)
	}
}

func (w *World) enqueue(c *channel, part []byte) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	c.outbox.parts, c.outbox.unsent = append(c.outbox.parts, part), c.outbox.unsent+len(part)
	w.room.Broadcast()
}
