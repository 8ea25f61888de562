package system

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"elcdbg/internal/base/since"
	"elcdbg/vm"
	"elcdbg/vm/lisp"
	"elcdbg/vm/primitives/internal/host/system/calendar"
)

var (
	symWall       = lisp.Known("wall")
	symConsp      = lisp.Known("consp")
	symEncodeTime = lisp.Known("encode-time")
	symArgCount   = lisp.Known("wrong-number-of-arguments")

	universal = time.FixedZone("GMT", 0)
)

type zoneState struct {
	rule   lisp.Value // as given to set-time-zone-rule
	byRule map[string]*time.Location
}

var zones = vm.NewState(func(*vm.Machine) *zoneState {
	return &zoneState{rule: symWall, byRule: map[string]*time.Location{}}
})

func (z *zoneState) find(m *vm.Machine, zone lisp.Value) (*time.Location, error) {
	switch {
	case zone.IsNil():
		return z.find(m, z.rule)
	case zone == symWall:
		return z.named(m, calendar.Wall)
	case zone == lisp.T, zone == lisp.Int(0):
		return universal, nil
	case zone.IsString():
		return z.named(m, zone.Str().String())
	case zone.IsFixnum():
		return time.FixedZone(calendar.OffsetName(zone.Int()), zone.Int()), nil
	case zone.Car().IsFixnum() && zone.Cdr().IsCons():
		name, err := lisp.CheckString(zone.Nth(1))
		if err != nil {
			return nil, err
		}
		if name.Len() < 3 { // the C library rejects the whole rule
			return time.FixedZone("", 0), nil
		}
		return time.FixedZone(name.String(), zone.Car().Int()), nil
	}
	return nil, lisp.ErrorWith("Invalid time zone specification", zone)
}

func (z *zoneState) named(m *vm.Machine, rule string) (*time.Location, error) {
	if z.byRule[rule] == nil {
		data, err := vm.Constant(m, "time zone", rule, func() ([]byte, error) { return calendar.ZoneData(rule), nil })
		if err != nil {
			return nil, err
		}
		z.byRule[rule] = calendar.Zone(rule, data)
	}
	return z.byRule[rule], nil
}

func setTimeZoneRule(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	z, rule := zones.Of(m), a[0]
	if rule.IsNil() {
		rule = symWall
	}
	_, err := z.find(m, rule)
	if err == nil {
		m.Assign(&z.rule, rule)
	}
	return lisp.Nil, err
}

func localTime(m *vm.Machine, v, zone lisp.Value) (time.Time, error) {
	t, err := Time(m, v)
	if err != nil {
		return t, err
	}
	location, err := zones.Of(m).find(m, zone)
	if err != nil {
		return t, err
	}
	return t.In(location), nil
}

func formatTimeString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	format, err := lisp.CheckString(a[0])
	if err != nil {
		return lisp.Nil, err
	}
	t, err := localTime(m, a[1], a[2])
	if err != nil {
		return lisp.Nil, err
	}
	text, err := calendar.Format(format.String(), t)
	if err != nil {
		return lisp.Nil, vm.Unsupported("format-time-string", err.Error())
	}
	return lisp.NewString(lisp.AppendDecoded(nil, []byte(text)), true).Value(), nil
}

func currentTimeString(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	t, err := localTime(m, a[0], a[1])
	return lisp.Str(fmt.Sprint(t.Format("Mon Jan _2 15:04:05 "), t.Year())), err
}

func currentTimeZone(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	t, err := localTime(m, a[0], a[1])
	name, offset := t.Zone()
	if name == "" {
		name = calendar.OffsetName(offset)
	}
	return lisp.List(lisp.Int(offset), lisp.Str(name)), err
}

func decodeTime(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	s, err := readStamp(m, a[0])
	if err != nil {
		return lisp.Nil, err
	}
	t, err := localTime(m, s.pair(), a[1])
	second := lisp.Int(t.Second())
	if a[2] == lisp.T && s.hz.Cmp(one) != 0 {
		second = stamp{ticks: add(mul(second.Big(), s.hz), mod(s.ticks, s.hz)), hz: s.hz}.pair()
	}
	_, offset := t.Zone()
	return lisp.List(second, lisp.Int(t.Minute()), lisp.Int(t.Hour()), lisp.Int(t.Day()), lisp.Int(t.Month()),
		lisp.Int(t.Year()), lisp.Int(t.Weekday()), lisp.Bool(t.IsDST()), lisp.Int(offset)), err
}

// dateFields sorts the arguments of encode-time into six numbers, the flag for
// daylight saving time, and the zone.
func dateFields(m *vm.Machine, a []lisp.Value) (fields []lisp.Value, dst *bool, zone lisp.Value, err error) {
	switch {
	case len(a) == 6:
		return a, nil, lisp.Nil, nil
	case len(a) > 6:
		return a[:6], nil, a[len(a)-1], nil
	case len(a) > 1:
		return nil, nil, lisp.Nil, lisp.NewSignal(symArgCount, symEncodeTime, lisp.Int(len(a)))
	}
	for tail := a[0]; len(fields) < 9; tail = tail.Cdr() {
		if tail.IsNil() && len(fields) == 6 && m.Version >= since.ShortDecodedTimes {
			return fields, nil, lisp.Nil, nil
		}
		if !tail.IsCons() {
			return nil, nil, lisp.Nil, lisp.WrongType(symConsp, tail)
		}
		fields = append(fields, tail.Car())
	}
	if zone = fields[8]; fields[7].IsSymbol() && !zone.IsFixnum() && !zone.IsCons() && zone != lisp.T {
		dst = new(fields[7].IsTrue())
	}
	return fields[:6], dst, zone, nil
}

func encodeTime(m *vm.Machine, a []lisp.Value) (lisp.Value, error) {
	fields, dst, zone, err := dateFields(m, a)
	if err != nil {
		return lisp.Nil, err
	}
	second, err := readStamp(m, fields[0])
	if err != nil {
		return lisp.Nil, err
	}
	var n [6]int
	for i, field := range append([]lisp.Value{lisp.BigInteger(second.at(one))}, fields[1:]...) {
		if !field.Is(lisp.KindBignum) {
			if n[i], err = lisp.CheckFixnum(field); err != nil {
				return lisp.Nil, err
			}
		}
		if !field.IsFixnum() || n[i] < math.MinInt32 || n[i] > math.MaxInt32 {
			return lisp.Nil, timeOverflow()
		}
	}
	location, err := zones.Of(m).find(m, zone)
	if err != nil {
		return lisp.Nil, err
	}
	wall := time.Date(n[5], time.Month(n[4]), n[3], n[2], n[1], n[0], 0, time.UTC)
	seconds := calendar.Instant(wall, location, dst).Unix()
	switch {
	case second.hz.Cmp(one) != 0:
		return stamp{ticks: add(mul(big.NewInt(seconds), second.hz), mod(second.ticks, second.hz)), hz: second.hz}.pair(), nil
	case prefersLists(m):
		return lisp.List(lisp.Int(seconds>>16), lisp.Int(seconds&0xFFFF)), nil
	}
	return lisp.Int(seconds), nil
}
