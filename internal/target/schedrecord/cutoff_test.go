package schedrecord

import "testing"

func TestARecordThatIsCutOffHasNoneOfTheProgramsWords(t *testing.T) {
	for text, want := range map[string]bool{
		"SCHED ":                                true,
		"SCHED 1040":                            true,
		"SCHED 1040ms: gomaxprocs=2 idleprocs=": true,
		"SCHED done":                            false,
		"50% SCHED 1040":                        false,
	} {
		if got := IsCutOff([]byte(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
