// Package version names the build.
package version

import (
	"runtime/debug"
	"strings"
)

// Version is set by the linker, or else is the module's, as `go install` records it.
var Version = "dev"

func init() {
	if info, ok := debug.ReadBuildInfo(); ok && Version == "dev" && strings.HasPrefix(info.Main.Version, "v") {
		Version = info.Main.Version
	}
}
