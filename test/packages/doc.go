// Package packages tests the project in the forms that users get it in: as
// Crossplane packages from a registry, and as a Go module from a git URL.
// The tests need the build tag e2e; `make e2e` runs them.
package packages
