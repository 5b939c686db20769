package huawei

import (
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func TestGuests(t *testing.T) {
	const old = `{"id":"s1","status":"ACTIVE","created":"2026-02-01T10:00:00Z","tags":[]}`
	node := driver.Node{ID: "n1", ServerID: "s1", State: driver.NodeRunning, Created: time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)}
	list := func(entry string) reply { return reply{body: `{"servers":[` + entry + `]}`} }
	for name, tc := range map[string]struct {
		replies []reply
		want    string
	}{
		"Older":           {[]reply{list(old)}, "s1"},
		"Newer":           {[]reply{list(`{"id":"s1","created":"2026-03-01T10:00:20Z"}`)}, ""},
		"WithinTheSkew":   {[]reply{list(`{"id":"s1","created":"2026-03-01T09:59:30Z"}`)}, ""},
		"Gone":            {[]reply{list(`{"id":"s1","fault":{"code":404},"status":null,"created":null,"tags":null}`)}, ""},
		"UnlistedAndGone": {[]reply{list(""), {status: 404, body: `{"error":{"code":"Ecs.0114","message":"not found"}}`}}, ""},
		"UnlistedAndOld":  {[]reply{list(""), {body: `{"server":` + old + `}`}}, "s1"},
	} {
		t.Run(name, func(t *testing.T) {
			d, _, _ := livePool{}.open(t, tc.replies...)
			guests, err := d.Guests(t.Context(), []driver.Node{node})
			check(t, err)
			equal(t, "guests", optional.First(guests).ServerID, tc.want)
		})
	}
}
