// Package simtest gives tests a simulator whose traffic can be kept for checking.
package simtest

import (
	"io"
	"os"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/kube"
)

// TrafficDirEnv names the environment variable that holds the folder for traffic logs.
const TrafficDirEnv = "NODEPOOL_TRAFFIC_DIR"

// New returns a simulator. If $NODEPOOL_TRAFFIC_DIR is set, its log also goes to a new
// .jsonl file there. A test that sends malformed requests on purpose should call sim.New.
func New(t testing.TB, opts sim.Options) *sim.Sim {
	t.Helper()
	dir := os.Getenv(TrafficDirEnv)
	if dir == "" {
		return sim.New(opts)
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		t.Fatalf("%s: %v", TrafficDirEnv, err)
	}
	file, err := os.CreateTemp(dir, "traffic-*.jsonl")
	if err != nil {
		t.Fatalf("%s: %v", TrafficDirEnv, err)
	}
	if opts.Log == nil {
		opts.Log = file
	} else {
		opts.Log = io.MultiWriter(file, opts.Log)
	}
	s := sim.New(opts)
	t.Cleanup(func() {
		if err := s.LogError(); err != nil {
			t.Errorf("writing the traffic log: %v", err)
		}
		if err := file.Close(); err != nil {
			t.Errorf("closing the traffic log: %v", err)
		}
	})
	return s
}

// ServeKubernetes gives the simulator's clusters an API server with no pods, until the test ends.
func ServeKubernetes(t testing.TB, clouds *sim.Sim) {
	t.Helper()
	server, err := kube.Serve(clouds)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Close() }) // Nothing is left to flush.
}
