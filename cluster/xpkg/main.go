// Command xpkg builds the provider, function and configuration packages, and
// pushes them to a registry. It needs no container runtime.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
	"golang.org/x/mod/semver"
)

// A release is the three packages at one version, for one registry.
type release struct {
	Registry  registry   `required:"" help:"Host and optional path that the packages are for, such as registry.example.com/platform."`
	Version   version    `required:"" help:"Semantic version, such as v1.2.3."`
	Platforms []platform `required:"" help:"Platforms of the provider and the function, such as linux/amd64."`
	Output    string     `required:"" type:"path" help:"Folder for the package files."`
	Push      bool       `help:"Push the packages, with the credentials in Docker's config file."`
}

func main() {
	var r release
	cli := kong.Parse(&r, kong.Name("xpkg"), kong.Description("Build and push the Crossplane packages."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := r.run(ctx)
	stop()
	cli.FatalIfErrorf(err)
}

// Validate is called by kong.
func (r *release) Validate() error {
	if len(r.Platforms) == 0 {
		return errors.New("--platforms: name at least one")
	}
	return nil
}

// A version is both an image tag and a version that Crossplane can depend on.
type version string

// Validate is called by kong.
func (v version) Validate() error {
	if v == "" || semver.Canonical(string(v)) != string(v) {
		return fmt.Errorf("%q is not a full semantic version such as v1.2.3 or v1.2.3-rc.1", v)
	}
	return nil
}

// A platform is linux/ and one of Go's architectures.
type platform struct{ arch string }

// UnmarshalText is called by kong.
func (p *platform) UnmarshalText(text []byte) error {
	arch, ok := strings.CutPrefix(string(text), "linux/")
	if !ok || arch == "" || strings.ContainsAny(arch, "/ ") {
		return fmt.Errorf("%q is not one platform such as linux/amd64", text)
	}
	p.arch = arch
	return nil
}
