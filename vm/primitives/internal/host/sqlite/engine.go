package sqlite

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"time"
	"unsafe"

	"modernc.org/libc"
	c "modernc.org/sqlite/lib"

	"elcdbg/internal/base/heap"
)

// A cell is a value in a database.
type cell struct {
	Type    int32 // as SQLite numbers them
	Integer int64
	Float   float64
	Data    []byte
}

// A request is SQL to run. With Batch set it may be several statements, with no rows.
type request struct {
	SQL    string
	Values []cell
	Batch  bool
}

// A stage is how far a request got before it failed.
type stage int

const (
	succeeded stage = iota
	preparing
	binding
	stepping
	interrupted
	tooLarge
)

// A result is what a request came to.
type result struct {
	Failed         stage
	Code, Extended int32
	Kind, Message  string
	Columns        []string
	Rows           [][]cell
	Changes        int
	ReadOnly       bool
}

// A connection is an open database. It is live, so it belongs to the log.
type connection struct {
	tls *libc.TLS
	db  uintptr
}

const (
	pointerSize = int(unsafe.Sizeof(uintptr(0)))
	transient   = ^uintptr(0) // tells SQLite to copy what it is given
)

// out gives f a place for SQLite to store a pointer or a 64-bit size, and returns that.
func (k *connection) out(size int, f func(place uintptr)) uint64 {
	const room = 8
	place := k.tls.Alloc(room)
	defer k.tls.Free(room)
	stored := libc.GoBytes(place, room)
	clear(stored)
	if f(place); size < room {
		return uint64(binary.NativeEndian.Uint32(stored))
	}
	return binary.NativeEndian.Uint64(stored)
}

// lend gives f a copy of data, with a null after it, in memory that SQLite may read.
func (k *connection) lend(data []byte, f func(uintptr)) {
	place := c.Xsqlite3_malloc64(k.tls, uint64(len(data)+1))
	if place == 0 {
		return
	}
	defer c.Xsqlite3_free(k.tls, place)
	held := libc.GoBytes(place, len(data)+1)
	held[copy(held, data)] = 0
	f(place)
}

// connect opens a file or, for "", a database in memory that starts with image.
func connect(file string, image []byte) *connection {
	k, code := &connection{tls: libc.NewTLS()}, int32(c.SQLITE_NOMEM)
	flags := int32(c.SQLITE_OPEN_READWRITE | c.SQLITE_OPEN_CREATE | c.SQLITE_OPEN_FULLMUTEX)
	if file == "" {
		file, flags = ":memory:", flags|c.SQLITE_OPEN_MEMORY
	}
	k.lend([]byte(file), func(name uintptr) {
		k.db = uintptr(k.out(pointerSize, func(place uintptr) { code = c.Xsqlite3_open_v2(k.tls, name, place, flags, 0) }))
	})
	if code == c.SQLITE_OK && len(image) > 0 {
		code = k.load(image)
	}
	if code != c.SQLITE_OK {
		k.close()
		return nil
	}
	// SQLite's memory is not Go's, so the machine's own limit does not see it.
	c.Xsqlite3_hard_heap_limit64(k.tls, int64(heap.Budget()/4))
	return k
}

func (k *connection) load(image []byte) (code int32) {
	const versions, rollbackJournal = 18, 1
	size := int64(len(image))
	place := c.Xsqlite3_malloc64(k.tls, uint64(size))
	if place == 0 {
		return c.SQLITE_NOMEM
	}
	// A database in memory cannot have a write-ahead log.
	if held := libc.GoBytes(place, len(image)); copy(held, image) > versions+1 {
		held[versions], held[versions+1] = rollbackJournal, rollbackJournal
	}
	return c.Xsqlite3_deserialize(k.tls, k.db, 0, place, size, size, c.SQLITE_DESERIALIZE_FREEONCLOSE|c.SQLITE_DESERIALIZE_RESIZEABLE)
}

// image returns the file that the database would be, without what is not committed.
func (k *connection) image() []byte {
	var place uintptr
	size := k.out(8, func(out uintptr) { place = c.Xsqlite3_serialize(k.tls, k.db, 0, out, 0) })
	if place == 0 {
		return nil
	}
	defer c.Xsqlite3_free(k.tls, place)
	return bytes.Clone(libc.GoBytes(place, int(size)))
}

func (k *connection) inTransaction() bool { return c.Xsqlite3_get_autocommit(k.tls, k.db) == 0 }

func (k *connection) close() {
	c.Xsqlite3_close_v2(k.tls, k.db)
	k.tls.Close()
}

var plainVacuum = regexp.MustCompile(`(?i)^\s*vacuum\s*;?\s*$`)

// run carries out a request, unless stop says to give it up.
func (k *connection) run(q request, stop func() bool) (r result) {
	// ATTACH and VACUUM INTO would reach files behind --allow-write's back. VACUUM itself attaches one.
	var attached int32
	if plainVacuum.MatchString(q.SQL) {
		attached = 1
	}
	c.Xsqlite3_limit(k.tls, k.db, c.SQLITE_LIMIT_ATTACHED, attached)
	defer k.watch(stop)()
	k.lend([]byte(q.SQL), func(sql uintptr) {
		if q.Batch {
			k.check(&r, stepping, c.Xsqlite3_exec(k.tls, k.db, sql, 0, 0, 0))
			return
		}
		statement := uintptr(k.out(pointerSize, func(place uintptr) {
			k.check(&r, preparing, c.Xsqlite3_prepare_v2(k.tls, k.db, sql, -1, place, 0))
		}))
		defer c.Xsqlite3_finalize(k.tls, statement)
		for i := 0; i < len(q.Values) && r.Failed == succeeded; i++ {
			k.check(&r, binding, k.bind(statement, int32(i+1), q.Values[i]))
		}
		if r.Failed == succeeded {
			k.fetch(&r, statement)
		}
	})
	r.Changes = int(c.Xsqlite3_changes(k.tls, k.db))
	return r
}

// watch interrupts the connection when stop says so, until done is called.
func (k *connection) watch(stop func() bool) (done func()) {
	const glance = 50 * time.Millisecond
	over, ended := make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(glance, func() {
		defer close(ended)
		tls := libc.NewTLS()
		defer tls.Close()
		for {
			if stop() {
				c.Xsqlite3_interrupt(tls, k.db)
			}
			select {
			case <-over:
				return
			case <-time.After(glance):
			}
		}
	})
	return func() {
		if close(over); !timer.Stop() {
			<-ended
		}
	}
}

func (k *connection) check(r *result, at stage, code int32) {
	switch code {
	case c.SQLITE_OK, c.SQLITE_DONE:
		return
	case c.SQLITE_INTERRUPT:
		at = interrupted
	}
	r.Failed, r.Code, r.Extended = at, code, c.Xsqlite3_extended_errcode(k.tls, k.db)
	r.Kind, r.Message = libc.GoString(c.Xsqlite3_errstr(k.tls, code)), libc.GoString(c.Xsqlite3_errmsg(k.tls, k.db))
}

func (k *connection) bind(statement uintptr, index int32, v cell) (code int32) {
	switch v.Type {
	case c.SQLITE_INTEGER:
		return c.Xsqlite3_bind_int64(k.tls, statement, index, v.Integer)
	case c.SQLITE_FLOAT:
		return c.Xsqlite3_bind_double(k.tls, statement, index, v.Float)
	case c.SQLITE_NULL:
		return c.Xsqlite3_bind_null(k.tls, statement, index)
	}
	bind := c.Xsqlite3_bind_text
	if code = c.SQLITE_NOMEM; v.Type == c.SQLITE_BLOB {
		bind = c.Xsqlite3_bind_blob
	}
	k.lend(v.Data, func(data uintptr) { code = bind(k.tls, statement, index, data, int32(len(v.Data)), transient) })
	return code
}

func (k *connection) fetch(r *result, statement uintptr) {
	r.ReadOnly = c.Xsqlite3_stmt_readonly(k.tls, statement) != 0
	for i := range c.Xsqlite3_column_count(k.tls, statement) {
		r.Columns = append(r.Columns, libc.GoString(c.Xsqlite3_column_name(k.tls, statement, i)))
	}
	for size := 0; size <= 2*heap.MostText(); {
		if code := c.Xsqlite3_step(k.tls, statement); code != c.SQLITE_ROW {
			k.check(r, stepping, code)
			return
		}
		row := make([]cell, len(r.Columns))
		for i := range row {
			row[i] = k.column(statement, int32(i))
			size += int(unsafe.Sizeof(cell{})) + len(row[i].Data)
		}
		r.Rows = append(r.Rows, row)
	}
	r.Failed, r.Rows = tooLarge, nil
}

func (k *connection) column(statement uintptr, i int32) cell {
	v := cell{Type: c.Xsqlite3_column_type(k.tls, statement, i)}
	switch v.Type {
	case c.SQLITE_INTEGER:
		v.Integer = c.Xsqlite3_column_int64(k.tls, statement, i)
	case c.SQLITE_FLOAT:
		v.Float = c.Xsqlite3_column_double(k.tls, statement, i)
	case c.SQLITE_TEXT, c.SQLITE_BLOB:
		data := c.Xsqlite3_column_blob(k.tls, statement, i)
		v.Data = bytes.Clone(libc.GoBytes(data, int(c.Xsqlite3_column_bytes(k.tls, statement, i))))
	}
	return v
}
