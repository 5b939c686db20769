package sim_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
)

// TestTerraformTraffic replays what the vendors' Terraform providers sent for a pool's whole life.
// The recordings hold the ids that a fresh simulator gives its first pool.
func TestTerraformTraffic(t *testing.T) {
	dir := os.Getenv("NODEPOOL_CONTRACTS_DIR")
	if dir == "" {
		t.Skip("NODEPOOL_CONTRACTS_DIR is not set")
	}
	// The last request of each recording is the read that finds the pool gone.
	for cloud, gone := range map[sim.Cloud]string{sim.Tencent: "FailedOperation.NodePoolQueryFailed", sim.Huawei: "CCE.01404001"} {
		misuse(t, string(cloud), func(t *testing.T, u user) {
			data, err := os.ReadFile(filepath.Join(dir, "terraform-"+string(cloud)+".jsonl"))
			must(t, err)
			lines := bytes.Split(bytes.TrimSpace(data), []byte("\n"))
			for i, line := range lines {
				var call struct {
					Service, Action, Method, Path string
					Request                       *json.RawMessage
				}
				must(t, json.Unmarshal(line, &call))
				body, want := "", ""
				if call.Request != nil {
					body = string(*call.Request)
				}
				if i == len(lines)-1 {
					want = gone
				}
				if cloud == sim.Tencent {
					u.tencent(call.Service, call.Action, body).is(want)
				} else {
					u.huawei(call.Method, call.Path, body).is(want)
				}
				time.Sleep(settled)
			}
			equal(t, "nodes removed", len(u.Removals()), 2)
		})
	}
}
