package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/control"
	"github.com/nodepools/provider-nodepool/internal/sim/kube"
)

const maxExtraClusters = 100_000

type serveCommand struct {
	Listen     string        `default:"127.0.0.1:8443" help:"Loopback address to listen on. Port 0 picks a free one."`
	Log        string        `placeholder:"FILE" help:"Append one line of JSON for each call to this file, with secrets masked."`
	BootTime   time.Duration `default:"500ms" help:"How long a node takes to become active."`
	Latency    time.Duration `default:"0s" help:"Delay every call by this long."`
	RateLimits bool          `help:"Enforce each cloud's rate limits."`
	Clusters   int           `placeholder:"N" help:"Add N clusters to each cloud, numbered from 2."`
	Kubeconfig string        `placeholder:"FILE" help:"Hand out this file's API server and client certificate for every cluster, in place of a built-in one that has no pods."`
}

// Validate is called by kong.
func (c *serveCommand) Validate() error {
	host, _, err := net.SplitHostPort(c.Listen)
	switch {
	case err != nil:
		return fmt.Errorf("--listen: %w", err)
	case !isLoopback(host):
		return fmt.Errorf("--listen: %q is not a loopback address, and the simulator's keys are public", host)
	case c.BootTime <= 0:
		return errors.New("--boot-time must be above zero")
	case c.Latency < 0:
		return errors.New("--latency must not be negative")
	case c.Clusters < 0 || c.Clusters > maxExtraClusters:
		return fmt.Errorf("--clusters must be from 0 to %d", maxExtraClusters)
	}
	return nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Run serves until ctx ends.
func (c *serveCommand) Run(ctx context.Context, out io.Writer) (err error) {
	opts := sim.Options{BootTime: c.BootTime, Latency: c.Latency, RateLimits: c.RateLimits, Clusters: c.Clusters, NoRecord: true}
	if c.Log != "" {
		file, openErr := os.OpenFile(c.Log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if openErr != nil {
			return fmt.Errorf("--log: %w", openErr)
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		opts.Log = file
	}
	clouds := sim.New(opts)
	if c.Kubeconfig != "" {
		err = kube.UseKubeconfig(clouds, c.Kubeconfig)
	} else {
		var apiServer io.Closer
		if apiServer, err = kube.Serve(clouds); err == nil {
			defer func() { err = errors.Join(err, apiServer.Close()) }()
		}
	}
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", c.Listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if _, err := fmt.Fprintf(out, "listening on http://%s\n", listener.Addr()); err != nil {
		return errors.Join(err, listener.Close())
	}
	server := &http.Server{Handler: control.NewHandler(clouds), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return errors.Join(server.Close(), clouds.LogError())
	}
}
