package units

import (
	"testing"
	"time"
)

func TestWording(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Count(1234567), "1,234,567"},
		{Plural(1, "thread"), "1 thread"},
		{Plural(2000, "thread"), "2,000 threads"},
		{About(163412), "160,000"},
		{About(4.44), "4.4"},
		{Percent(0), "0%"},
		{Percent(0.001), "<1%"},
		{Percent(0.567), "57%"},
		{Duration(0), "0 ns"},
		{Duration(4420), "4.4 µs"},
		{Duration(999 * time.Microsecond), "1 ms"},
		{Duration(1372 * time.Millisecond), "1.37 s"},
		{Seconds(0.0213), "21 ms"},
		{Bar(0.57, 20), "███████████▍"},
		{Function("gopkg.in/list%2ev2.(*List[...]).Push"), "list.v2.(*List).Push"},
		{Function("example.com/pool/v2.(*Worker).run"), "pool.(*Worker).run"},
		{Bar(7, 2), "██"},
		{Printable("a\x1b[2Jb\tc\u202e\u009b\xff"), "a\ufffd[2Jb c\ufffd\ufffd\ufffd"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}
