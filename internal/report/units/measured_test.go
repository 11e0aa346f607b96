package units

import "testing"

func TestMeasured(t *testing.T) {
	for _, c := range []struct {
		value      float64
		unit, want string
	}{
		{0.31024, "sec", "310.2 ms"}, {2, "sec", "2.000 s"}, {1.5e-6, "sec/op", "1.500 µs"}, {0, "sec", "0 s"},
		{12.5e6, "B", "12.50 MB"}, {48, "B/op", "48 B"}, {3, "allocs/op", "3"}, {26620, "switches", "26,620"},
		{26620.5, "switches", "26,621"}, {6.5, "switches", "6.5"}, {2.5e6, "value", "2.500M"}, {0.25, "ratio", "0.25"},
	} {
		if got := Measured(c.value, c.unit); got != c.want {
			t.Errorf("Measured(%g, %s) = %q, want %q", c.value, c.unit, got, c.want)
		}
	}
}
