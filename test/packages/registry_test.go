//go:build e2e

package packages

import (
	"archive/tar"
	"debug/buildinfo"
	"debug/elf"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// startRegistry returns a value for REGISTRY. Its path has each kind of
// character that Crossplane changes when it names a dependency.
func startRegistry(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String() + "/acme.io/my_team"
}

func publish(t *testing.T, registry, version string) {
	t.Helper()
	checkout := shell{dir: openTools(t).Checkout, env: []string{"DOCKER_CONFIG=" + t.TempDir()}}
	t.Log(checkout.run(t, "make", "publish", "REGISTRY="+registry, "VERSION="+version,
		"PLATFORMS=linux/"+runtime.GOARCH, "PACKAGE_DIR="+t.TempDir()))
}

// pullProgram returns the path of an image's entry point, having checked that
// it could run with nothing else in the image, and not as root.
func pullProgram(t *testing.T, reference string) string {
	t.Helper()
	tag, err := name.NewTag(reference, name.StrictValidation)
	must(t, err)
	image, err := remote.Image(tag, remote.WithContext(t.Context()))
	must(t, err)
	config, err := image.ConfigFile()
	must(t, err)
	if config.Config.User != "2000:2000" || config.OS != "linux" || config.Architecture != runtime.GOARCH || len(config.Config.Entrypoint) != 1 {
		t.Fatalf("%s has the config %+v", reference, config)
	}
	files := mutate.Extract(image)
	defer files.Close()
	program := extract(t, tar.NewReader(files), config.Config.Entrypoint[0])

	binary, err := elf.Open(program)
	must(t, err)
	defer binary.Close()
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		t.Errorf("%s needs a dynamic linker", reference)
	}
	if got := (shell{}).run(t, program, "--version"); got != tag.TagStr() {
		t.Errorf("%s says that it is %q", reference, got)
	}
	return program
}

func extract(t *testing.T, archive *tar.Reader, path string) string {
	t.Helper()
	for {
		header, err := archive.Next()
		if err != nil {
			t.Fatalf("look for %s in the image: %v", path, err)
		}
		if header.Name != strings.TrimPrefix(path, "/") {
			continue
		}
		if header.Mode&0o001 == 0 {
			t.Errorf("%s has mode %o, so the image's user cannot run it", path, header.Mode)
		}
		content, err := io.ReadAll(archive)
		must(t, err)
		file := filepath.Join(t.TempDir(), filepath.Base(path))
		must(t, os.WriteFile(file, content, 0o700))
		return file
	}
}

func checkHasRoots(t *testing.T, program string) {
	t.Helper()
	info, err := buildinfo.ReadFile(program)
	must(t, err)
	if !slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return m.Path == "golang.org/x/crypto/x509roots/fallback" }) {
		t.Error("the provider has no CA roots linked in, and its image has none")
	}
}
