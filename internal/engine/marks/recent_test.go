package marks

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func TestTracesAreStoredAndLapse(t *testing.T) {
	now, node := time.Unix(600, 0), driver.Node{ID: "n1"}
	var pool driver.Pool
	pool.Status.Nodes.Desired = 3
	trace := Trace{Seen: 601}.Without(pool, []driver.Node{node}).Without(pool, []driver.Node{node})
	record := Record{Recent: Recent("").Holding(Traces{}.With("p", trace, now), now)}

	text, err := json.Marshal(record)
	if want := `{"recent":{"p":{"at":601,"seen":601,"count":2,"removed":["` + nodeDigest(node) + `"]}}}`; err != nil || string(text) != want {
		t.Fatalf("got %s, %v, want %s", text, err, want)
	}
	var read Record
	if err := json.Unmarshal(text, &read); err != nil || read != record {
		t.Fatalf("read back %+v, %v, want %+v", read, err, record)
	}
	if !read.Recent.Traces(now.Add(SettleWindow))["p"].ListsRemoved(node) {
		t.Error("the trace has lapsed while a read may still be older")
	}
	later := now.Add(SettleWindow + 2*time.Second)
	if traces := read.Recent.Traces(later); len(traces) > 0 || read.Recent.Holding(traces, later) != read.Recent {
		t.Errorf("got %+v, want no trace and no change to store", traces)
	}
	if traces := Recent(`["edited by hand"]`).Traces(now); traces != nil {
		t.Errorf("got %+v from text that cannot be read", traces)
	}
}
