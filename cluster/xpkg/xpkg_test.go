package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
)

func TestInstalledName(t *testing.T) {
	cases := map[registry]string{
		"registry.example.com":                      "function-nodepool",
		"127.0.0.1:5000/":                           "function-nodepool",
		"registry.example.com/acme/platform":        "acme-platform-function-nodepool",
		"registry.example.com/acme.io/my_team":      "acme-io-myteam-function-nodepool",
		registry("r.io/" + strings.Repeat("a", 50)): strings.Repeat("a", 50) + "-function-nod",
		registry("r.io/" + strings.Repeat("a", 53)): strings.Repeat("a", 53) + "-function",
	}
	for r, want := range cases {
		if got := r.installedName(function); got != want {
			t.Errorf("installedName in %s = %q, want %q", r, got, want)
		}
	}
}

func TestFlags(t *testing.T) {
	cases := map[string]struct{ flag, value, wantErr string }{
		"UntaggedVersion": {"version", "v0.0.0-dev-0123456-dirty", ""},
		"BareCommit":      {"version", "fc60db8", "not a full semantic version"},
		"ShortVersion":    {"version", "v1.2", "not a full semantic version"},
		"BuildMetadata":   {"version", "v1.2.3+linux", "not a full semantic version"},
		"NoVersion":       {"version", "", "not a full semantic version"},
		"HostAndPort":     {"registry", "localhost:5000", ""},
		"NoHost":          {"registry", "acme", "not a host"},
		"NoRegistry":      {"registry", "", "not a host"},
		"URL":             {"registry", "https://registry.example.com", "not a host"},
		"UpperCase":       {"registry", "registry.example.com/Acme", "not a host"},
		"NamesCollide":    {"registry", "r.io/" + strings.Repeat("a", 62), "too long"},
		"TwoPlatforms":    {"platforms", "linux/amd64,linux/arm64", ""},
		"NotLinux":        {"platforms", "darwin/arm64", "not one platform"},
		"NoComma":         {"platforms", "linux/amd64 linux/arm64", "not one platform"},
		"NoPlatform":      {"platforms", "", "at least one"},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			flags := map[string]string{"registry": "registry.example.com", "version": "v1.2.3", "platforms": "linux/amd64", "output": "out"}
			flags[tc.flag] = tc.value
			var args []string
			for flag, value := range flags {
				args = append(args, "--"+flag+"="+value)
			}
			_, err := kong.Must(&release{}).Parse(args)
			if tc.wantErr == "" {
				if err != nil {
					t.Errorf("Parse(%q): %v", args, err)
				}
			} else if err == nil || !strings.Contains(err.Error(), tc.wantErr) || !strings.Contains(err.Error(), "--"+tc.flag) {
				t.Errorf("Parse(%q) = %v, want an error with --%s and %q", args, err, tc.flag, tc.wantErr)
			}
		})
	}
}

func TestStagedConfigurationNamesItsRegistry(t *testing.T) {
	staged := t.TempDir()
	r := release{Registry: "registry.example.com/acme", Version: "v1.2.3"}
	if err := r.stageConfiguration(filepath.Join("..", "..", "package", "configuration"), staged); err != nil {
		t.Fatal(err)
	}
	var got []string
	err := filepath.WalkDir(staged, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		for line := range strings.Lines(string(text)) {
			if strings.Contains(line, "function-nodepool") || strings.Contains(line, "provider-nodepool") || strings.Contains(line, "v1.2.3") {
				got = append(got, strings.TrimSpace(line))
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{
		"name: acme-function-nodepool",
		"name: acme-function-nodepool",
		"package: registry.example.com/acme/provider-nodepool", "version: =v1.2.3",
		"package: registry.example.com/acme/function-nodepool", "version: =v1.2.3",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("lines that name a package (-want +got):\n%s", diff)
	}
}
