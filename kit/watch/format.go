package watch

import (
	"fmt"
	"math"
	"time"
)

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// format writes a value of the signal for people, to about three digits.
func (s Signal) format(value float64) string {
	switch {
	case s == CPU || s == GCShare:
		return fmt.Sprintf("%.0f%%", 100*value)
	case (s == RunQueueP99 || s == GCPause) && value < 1:
		return fmt.Sprintf("%.3gms", 1000*value)
	case s == RunQueueP99 || s == GCPause:
		return fmt.Sprintf("%.3gs", value)
	case math.Abs(value) >= 100:
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}

// roughly writes "about 45 minutes (40 to 52)".
func roughly(d, soonest, latest time.Duration) string {
	unit, name := time.Second, "seconds"
	if d >= 3*time.Hour {
		unit, name = time.Hour, "hours"
	} else if d >= 2*time.Minute {
		unit, name = time.Minute, "minutes"
	}
	return fmt.Sprintf("about %d %s (%d to %d)", d.Round(unit)/unit, name, soonest/unit, (latest+unit-1)/unit)
}
