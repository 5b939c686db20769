package wire

import "testing"

func TestDecodeNamesTheFlaw(t *testing.T) {
	for row, want := range map[string]string{
		`{"N":0,"L":null}`:           "",
		`{"N":0,"L":[]}`:             "",
		`{"N":0,"L":[{"K":""}]}`:     "",
		`{"N":0}`:                    "L.K",
		`{"N":0,"L":[{"K":"a"},{}]}`: "L.K",
		`{"N":null,"L":[]}`:          "N",
		`{"N":"1","L":[]}`:           "N",
	} {
		var into struct {
			N int
			L []struct{ K string }
		}
		if got, err := Decode([]byte(row), &into, "N", "L?.K"); got != want || err != nil {
			t.Errorf("Decode(%s) = %q, %v; want %q", row, got, err, want)
		}
	}
}
