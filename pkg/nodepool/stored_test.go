package nodepool

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
)

// Users' pools and objects hold these values. A change here needs a migration.
func TestStoredFormatsStayTheSame(t *testing.T) {
	hash := Owner{ID: "blue", Namespace: "team-a", Name: "web"}.Hash()
	rules := &Rules{Fields: map[Field]Support{"os": {Reach: ReachNewNodes}, "labels": {Reach: ReachRunningNodes}}}
	record, err := json.Marshal(Record{
		Object: "team-a/web", OwnerID: "blue", Cloud: Tencent, Region: "r", Account: "1", ClusterID: "c", PoolID: "p", Proof: "f",
		Transferred: "t", Taken: true,
		Creating: PendingCreate{SentAt: 5, Generation: 2},
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{mark{hash, 2}.String(), "c20ee3fb146f65e16321f613-2"},
		{passwordDigest([]byte("key"), hash, Login{Password: "secret"}), "944bcf0c066a0cb9981ff807"},
		{rules.templateDigest(&Spec{OS: "linux", Labels: Labels{"a": "b"}}, &Spec{}), "41be5fb1"},
		{history{"0a0b0c0d", true, "1a2b3", []era{{"0", 1798761600}}}.String(), "0a0b0c0d_0.tqxpc0_x1a2b3"},
		{Machine{CPU: new(4), MemoryGiB: new(8)}.size(), "4c-8g-0gpu-amd64"},
		{string(record), `{"object":"team-a/web","ownerID":"blue","cloud":"Tencent","region":"r","account":"1","clusterID":"c","poolID":"p","proof":"f","transferred":"t","taken":true,"creating":{"sentAt":5,"generation":2}}`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestOwnersDoNotRunTogether(t *testing.T) {
	if (Owner{Namespace: "a", Name: "bc"}).Hash() == (Owner{Namespace: "ab", Name: "c"}).Hash() {
		t.Error("two owners have one hash")
	}
}

func TestHistoryFitsALabelThroughManyEdits(t *testing.T) {
	h, start := history{current: unknownDigest}, time.Unix(1798761600, 0)
	var nodes []Node
	for i := range 9 {
		nodes = append(nodes, Node{Created: start.Add(time.Duration(i) * time.Hour)})
		h = h.closed(strings.Repeat(string(rune('1'+i)), 8), nodes)
		h.changing, h.left = true, "1a2b3"
		if problems := content.IsLabelValue(h.String()); len(problems) > 0 {
			t.Fatalf("%s: %v", h, problems)
		}
		h = parseHistory(h.String())
		if got := len(filter(nodes, h.outdated)); got != len(nodes) || h.outdated(Node{Created: start.Add(time.Duration(i)*time.Hour + time.Second)}) {
			t.Errorf("%s: %d of %d earlier nodes are outdated, or a later one is", h, got, len(nodes))
		}
	}
}
