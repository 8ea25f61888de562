package calendar

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

var leadingName = regexp.MustCompile(`^[A-Za-z]{3,}`)

// Wall is the rule for the system's own zone. No value of TZ can be the same.
const Wall = "\x00"

// ZoneData returns the zone file (RFC 8536) for a value of the TZ variable: a name in
// the time zone database, or a POSIX rule such as "EST5EDT,M3.2.0,M11.1.0". As in the
// C library, anything else is universal time under another name.
func ZoneData(rule string) []byte {
	if rule == Wall {
		var set bool
		if rule, set = os.LookupEnv("TZ"); !set {
			return zoneFile(time.Local, "/etc/localtime")
		}
	}
	rule = cmp.Or(strings.TrimPrefix(rule, ":"), "UTC")
	if zone, err := time.LoadLocation(rule); err == nil && rule != "Local" {
		return zoneFile(zone, "/usr/share/zoneinfo/"+rule)
	}
	return encodeZone([]time.Time{time.Time{}.In(time.FixedZone(leadingName.FindString(rule), 0))}, rule)
}

// Zone returns the zone that ZoneData described.
func Zone(rule string, data []byte) *time.Location {
	zone, err := time.LoadLocationFromTZData(rule, data)
	if err != nil {
		return time.FixedZone(leadingName.FindString(rule), 0)
	}
	return zone
}

// zoneFile returns the file that a zone came from. Where the system keeps no such
// files, as Windows does not, it is made from the zone's changes.
func zoneFile(zone *time.Location, name string) []byte {
	if data, err := os.ReadFile(name); err == nil {
		return data
	}
	var periods []time.Time
	for t := time.Date(1800, 1, 1, 0, 0, 0, 0, zone); !t.IsZero() && t.Year() < 2400; _, t = t.ZoneBounds() {
		periods = append(periods, t)
	}
	return encodeZone(periods, "")
}

// encodeZone returns a zone file for the starts of some periods, and a POSIX rule for
// what follows. Such a file is the only place where package time reads one.
func encodeZone(periods []time.Time, rule string) []byte {
	const recordSize = 6
	var starts, indices, records, names []byte
	known := map[string]int{}
	for i, t := range periods {
		name, offset := t.Zone()
		key := fmt.Sprint(name, offset, t.IsDST())
		if _, ok := known[key]; !ok {
			known[key] = len(records) / recordSize
			records, _ = binary.Append(records, binary.BigEndian, struct {
				Offset int32
				DST    bool
				Name   uint8
			}{int32(offset), t.IsDST(), uint8(len(names))})
			names = append(names, name+"\x00"...)
		}
		if i > 0 {
			starts, indices = binary.BigEndian.AppendUint64(starts, uint64(t.Unix())), append(indices, byte(known[key]))
		}
	}
	header := func(counts ...int) []byte {
		block := append([]byte("TZif2"), make([]byte, 15+3*4)...)
		for _, n := range counts {
			block = binary.BigEndian.AppendUint32(block, uint32(n))
		}
		return block
	}
	return slices.Concat(header(0, 0, 0), header(len(indices), len(known), len(names)),
		starts, indices, records, names, []byte("\n"+rule+"\n"))
}

// OffsetName is the name of a zone that has only an offset, such as "+0530".
func OffsetName(offset int) string {
	sign, n := '+', abs(offset)
	if offset < 0 {
		sign = '-'
	}
	name := fmt.Sprintf("%c%02d", sign, n/3600)
	if n%3600 != 0 {
		name += fmt.Sprintf("%02d", n/60%60)
	}
	if n%60 != 0 {
		name += fmt.Sprintf("%02d", n%60)
	}
	return name
}

// Instant returns when the clocks of a zone show the fields of wall, which is in
// UTC. If dst is not nil it says whether they show daylight saving time.
func Instant(wall time.Time, zone *time.Location, dst *bool) time.Time {
	using := func(sample time.Time) time.Time {
		_, offset := sample.Zone()
		return wall.Add(-time.Duration(offset) * time.Second).In(zone)
	}
	first := using(wall.In(zone))
	t := using(first)
	if !using(t).Equal(t) && first.After(t) { // the clocks skipped this time
		t = first
	}
	if dst == nil || t.IsDST() == *dst && using(t).Equal(t) {
		return t
	}
	// Take the offset of the nearest time that is of the wanted kind.
	for days := 0; days < 17*365; days += 7 {
		for _, sample := range []time.Time{t.AddDate(0, 0, -days), t.AddDate(0, 0, days)} {
			if sample.IsDST() == *dst {
				return using(sample)
			}
		}
	}
	if *dst {
		return t.Add(-time.Hour)
	}
	return t.Add(time.Hour)
}
