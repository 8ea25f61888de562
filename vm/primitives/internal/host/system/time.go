package system

import (
	"cmp"
	"math"
	"math/big"
	"time"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
)

var timePrimitives = []vm.Primitive{
	vm.Def("current-time", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return TimeValue(m, Now(m)), nil
	}),
	vm.Def("float-time", 0, 1, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[0].IsFloat() {
			return a[0], nil
		}
		s, err := readStamp(m, a[0])
		if err != nil {
			return lisp.Nil, err
		}
		return m.Float(s.float()), nil
	}),
	vm.Def("time-add", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) { return timeSum(m, a, 1) }),
	vm.Def("time-subtract", 2, 2, func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if m.Version >= since.NewTimes && a[0] == a[1] || a[0].IsNil() && a[1].IsNil() {
			return TimeValue(m, time.Unix(0, 0)), nil
		}
		return timeSum(m, a, -1)
	}),
	vm.Def("time-less-p", 2, 2, timeOrder(-1)),
	vm.Def("time-equal-p", 2, 2, timeOrder(0)),
	vm.Def("time-convert", 1, 2, timeConvert),
	vm.Def("format-time-string", 1, 3, formatTimeString),
	vm.Def("current-time-string", 0, 2, currentTimeString),
	vm.Def("current-time-zone", 0, 2, currentTimeZone),
	vm.Def("set-time-zone-rule", 1, 1, setTimeZoneRule),
	vm.Def("decode-time", 0, 3, decodeTime),
	vm.Def("encode-time", 1, lisp.Many, encodeTime),
	vm.Def("get-internal-run-time", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return TimeValue(m, time.UnixMicro(ask(m, "processor time", cpuTime).Microseconds())), nil
	}),
	vm.Def("current-cpu-time", 0, 0, func(m *vm.Machine, _ []lisp.Value) (lisp.Value, error) {
		return lisp.Cons(lisp.Int(ask(m, "processor time", cpuTime).Microseconds()), lisp.BigInteger(million)), nil
	}),
}

var (
	symCurrentTimeList = lisp.Known("current-time-list")
	symList            = lisp.Known("list")
	symInteger         = lisp.Known("integer")
)

// Now returns the time of day.
func Now(m *vm.Machine) time.Time { return ask(m, "time", time.Now) }

// prefersLists reports whether times are given as (HIGH LOW MICRO PICO).
func prefersLists(m *vm.Machine) bool {
	return m.Version < since.NewTimes || m.ValueIn(m.Symbol(symCurrentTimeList), m.Buffer()).IsTrue()
}

// TimeValue returns t in the form of current-time.
func TimeValue(m *vm.Machine, t time.Time) lisp.Value {
	if prefersLists(m) {
		return stampOf(t).list()
	}
	return stampOf(t).pair()
}

// Time returns the instant that a time value stands for; nil is now.
func Time(m *vm.Machine, v lisp.Value) (time.Time, error) {
	s, err := readStamp(m, v)
	if err != nil {
		return time.Time{}, err
	}
	return s.time()
}

func readStamp(m *vm.Machine, v lisp.Value) (stamp, error) {
	if v.IsNil() {
		return stampOf(Now(m)), nil
	}
	return parseStamp(v)
}

// readPair reads two times. Before Emacs 29 one may be infinite or not a number,
// and then both are given as floats instead.
func readPair(m *vm.Machine, a []lisp.Value) (stamps [2]stamp, floats []float64, err error) {
	unbounded, values := false, make([]float64, 2)
	for i, v := range a {
		if m.Version < since.NewTimes && v.IsFloat() && (math.IsInf(v.Float(), 0) || math.IsNaN(v.Float())) {
			unbounded, values[i] = true, v.Float()
		} else if stamps[i], err = readStamp(m, v); err != nil {
			break
		}
	}
	if unbounded { // the other time, if finite, makes no difference
		floats = values
	}
	return stamps, floats, err
}

func timeSum(m *vm.Machine, a []lisp.Value, sign int64) (lisp.Value, error) {
	s, floats, err := readPair(m, a)
	if err != nil {
		return lisp.Nil, err
	}
	if floats != nil {
		return m.Float(floats[0] + float64(sign)*floats[1]), nil
	}
	s[1].ticks = mul(s[1].ticks, big.NewInt(sign))
	switch sum := s[0].plus(s[1]); {
	case sum.hz.Cmp(one) == 0:
		return lisp.BigInteger(sum.ticks), nil
	case sum.isPair || !prefersLists(m) || mod(trillion, sum.hz).Sign() != 0:
		return sum.pair(), nil
	default:
		return sum.list(), nil
	}
}

func timeOrder(want int) vm.Func {
	return func(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
		if a[0].IsNil() && a[1].IsNil() {
			return lisp.Bool(want == 0), nil
		}
		s, floats, err := readPair(m, a)
		switch {
		case err != nil:
			return lisp.Nil, err
		case floats != nil:
			return lisp.Bool(!math.IsNaN(floats[0]) && !math.IsNaN(floats[1]) && cmp.Compare(floats[0], floats[1]) == want), nil
		}
		return lisp.Bool(s[0].compare(s[1]) == want), nil
	}
}

func timeConvert(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := readStamp(m, a[0])
	switch form := m.Bare(a[1]); {
	case err != nil:
		return lisp.Nil, err
	case form == symList, form.IsNil() && prefersLists(m):
		return s.list(), nil
	case form == lisp.T, form.IsNil():
		return s.pair(), nil
	case form == symInteger:
		return lisp.BigInteger(s.at(one)), nil
	case form.IsInteger() && form.Big().Sign() > 0:
		return lisp.Cons(lisp.BigInteger(s.at(form.Big())), form), nil
	}
	return lisp.Nil, lisp.ErrorWith("Invalid time frequency", a[1])
}
