package system

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

// These read Linux's /proc, and are unsupported elsewhere.
var procPrimitives = []vm.Primitive{
	vm.Def("list-system-processes", 0, 0, withProc("list-system-processes", listProcesses)),
	vm.Def("process-attributes", 1, 1, withProc("process-attributes", processAttributes)),
	vm.Def("memory-info", 0, 0, withProc("memory-info", func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		table := readTable(m, "/proc/meminfo")
		var sizes lisp.ListBuilder
		for _, name := range []string{"MemTotal:", "MemFree:", "SwapTotal:", "SwapFree:"} {
			sizes.Add(lisp.Int(numberAfter(table, name, 0)))
		}
		return sizes.List(), nil
	})),
}

var symDirectory = lisp.Known("default-directory")

// withProc lets a remote default-directory answer first, where Emacs does.
func withProc(name string, body vm.Func) vm.Func {
	operation := lisp.Known(name)
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if folder := m.Value(symDirectory); m.Version >= since.RemoteProcessLists && folder.IsString() {
			if handler, err := m.CallPrimitive("find-file-name-handler", folder, operation); err != nil {
				return lisp.Nil, err
			} else if handler.IsTrue() {
				return m.Call(handler, append([]lisp.Value{operation}, a...)...)
			}
		}
		if pageSize(m) == 0 {
			return lisp.Nil, vm.Unsupported(name, "this system has no /proc")
		}
		return body(m, a)
	}
}

// pageSize is 0 where there is no /proc.
func pageSize(m *vm.Machine) int64 {
	size, _ := vm.Constant(m, "page size", "", func() (int64, error) {
		if _, err := os.Stat("/proc/meminfo"); err != nil {
			return 0, err
		}
		return int64(os.Getpagesize()), nil
	})
	return size
}

// numberAfter returns the number at an index on the line of a table that starts with name.
func numberAfter(table, name string, index int) int64 {
	for line := range strings.Lines(table) {
		if fields := strings.Fields(line); len(fields) > index+1 && fields[0] == name {
			n, _ := strconv.ParseInt(fields[index+1], 10, 64) // the kernel writes numbers
			return n
		}
	}
	return 0
}

func listProcesses(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
	pids, _ := vm.Take(m, "processes", "", func() (pids []int, err error) {
		entries, err := os.ReadDir("/proc")
		for _, entry := range entries {
			if pid, err := strconv.Atoi(entry.Name()); err == nil {
				pids = append(pids, pid)
			}
		}
		return slices.Sorted(slices.Values(pids)), err
	})
	var list lisp.ListBuilder
	for _, pid := range pids {
		list.Add(lisp.Int(pid))
	}
	return list.List(), nil
}

// processAttributes goes by the fields of /proc/PID/stat, numbered as in proc(5).
func processAttributes(m *vm.Machine, a []lisp.Value) (list lisp.Value, _ error) {
	const tick = 10 * time.Millisecond // of the times in /proc, on every architecture
	if !a[0].IsNumber() {
		return lisp.Nil, lisp.WrongType(symNumberp, a[0])
	}
	pid, err := accountID(a[0])
	if err != nil {
		return lisp.Nil, nil
	}
	folder := "/proc/" + strconv.Itoa(pid)
	stat, status := readTable(m, folder+"/stat"), readTable(m, folder+"/status")
	open, shut := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[shut+1:])
	if open < 0 || shut < open || len(fields) < 22 {
		return lisp.Nil, nil
	}
	field := func(n int) int64 {
		v, _ := strconv.ParseInt(fields[n-3], 10, 64) // the kernel writes numbers
		return v
	}
	add := func(name string, v lisp.Value) { list = lisp.Cons(lisp.Cons(m.Intern(name), v), list) }
	span := func(d time.Duration) lisp.Value { return TimeValue(m, time.Unix(0, 0).Add(d)) }
	ticks := func(n int64) lisp.Value { return span(time.Duration(n) * tick) }

	user, group := int(numberAfter(status, "Uid:", 1)), int(numberAfter(status, "Gid:", 1))
	add("euid", lisp.Int(user))
	add("user", UserName(m, user))
	add("egid", lisp.Int(group))
	add("group", GroupName(m, group))
	name := stat[open+1 : shut]
	add("comm", lisp.Str(name))
	add("state", lisp.Str(fields[0]))
	for i, name := range []string{"ppid", "pgrp", "sess"} {
		add(name, lisp.Int(field(4+i)))
	}
	add("ttname", lisp.Str(terminalName(field(7))))
	add("tpgid", lisp.Int(field(8)))
	for i, name := range []string{"minflt", "cminflt", "majflt", "cmajflt"} {
		add(name, lisp.Int(field(10+i)))
	}
	for i, prefix := range []string{"", "c"} {
		inUser, inSystem := field(14+2*i), field(15+2*i)
		add(prefix+"utime", ticks(inUser))
		add(prefix+"stime", ticks(inSystem))
		add(prefix+"time", ticks(inUser+inSystem))
	}
	uptime, _, _ := strings.Cut(readTable(m, "/proc/uptime"), " ")
	up, _ := time.ParseDuration(uptime + "s") // the kernel writes a number
	age, resident := max(up-time.Duration(field(22))*tick, 0), field(24)*pageSize(m)/1024
	add("start", TimeValue(m, Now(m).Add(-age)))
	add("etime", span(age))
	add("pcpu", m.Float(100*float64(time.Duration(field(14)+field(15))*tick)/float64(max(age, tick))))
	add("pri", lisp.Int(field(18)))
	add("nice", lisp.Int(field(19)))
	add("thcount", lisp.Int(field(20)))
	add("vsize", lisp.Int(field(23)/1024))
	add("rss", lisp.Int(resident))
	add("pmem", m.Float(100*float64(resident)/float64(max(1, numberAfter(readTable(m, "/proc/meminfo"), "MemTotal:", 0)))))
	add("args", lisp.Str(commandLine(readTable(m, folder+"/cmdline"), name)))
	return list, nil
}

func terminalName(device int64) string {
	const consoles, firstSerial, pseudo = 4, 64, 136
	switch major, minor := int(device>>8&0xFFF), int(device&0xFF|device>>12&0xFFF00); {
	case major == pseudo:
		return "/dev/pts/" + strconv.Itoa(minor)
	case major == consoles && minor < firstSerial:
		return "/dev/tty" + strconv.Itoa(minor)
	case major == consoles:
		return "/dev/ttyS" + strconv.Itoa(minor-firstSerial)
	}
	return ""
}

// commandLine joins arguments, with a backslash before any blank or backslash in one.
func commandLine(arguments, name string) string {
	if arguments == "" {
		return "[" + name + "]"
	}
	var line bytes.Buffer
	for _, c := range []byte(strings.TrimRight(arguments, "\x00")) {
		if c == 0 {
			c = ' '
		} else if strings.IndexByte(" \t\n\\", c) >= 0 {
			line.WriteByte('\\')
		}
		line.WriteByte(c)
	}
	return line.String()
}
