package calendar

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"time"
)

var leadingName = regexp.MustCompile(`^[A-Za-z]{3,}`)

// Zone returns the time zone for a value of the TZ variable: a name in the time
// zone database, or a POSIX rule such as "EST5EDT,M3.2.0,M11.1.0". As in the C
// library, anything else is universal time under another name.
func Zone(rule string) *time.Location {
	rule = cmp.Or(strings.TrimPrefix(rule, ":"), "UTC")
	if zone, err := time.LoadLocation(rule); err == nil && rule != "Local" {
		return zone
	}
	name := leadingName.FindString(rule)
	zone, err := time.LoadLocationFromTZData(rule, zoneFile(name, rule))
	if err != nil {
		return time.FixedZone(name, 0)
	}
	return zone
}

// zoneFile wraps a POSIX rule in an empty zone file (RFC 8536), which is the
// only place where package time reads one.
func zoneFile(name, rule string) []byte {
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...)
	block = binary.BigEndian.AppendUint32(block, 1) // one kind of local time
	block = binary.BigEndian.AppendUint32(block, uint32(len(name)+1))
	block = append(block, make([]byte, 6)...)
	block = append(block, name+"\x00"...)
	return fmt.Appendf(nil, "%s%s\n%s\n", block, block, rule)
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
