// Command path prints the paths of pinned tools, which it builds if need be.
// It imports only the standard library, so that make can run it at once.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/nodepools/provider-nodepool/cluster/tools"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}

func run(names []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	cache, err := tools.Open(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		i := slices.IndexFunc(tools.All, func(t tools.Tool) bool { return t.Name == name })
		if i < 0 {
			return fmt.Errorf("no tool is called %q; cluster/tools/tools.go lists them", name)
		}
		path, err := cache.Path(ctx, tools.All[i])
		if err != nil {
			return err
		}
		fmt.Println(path)
	}
	return nil
}
