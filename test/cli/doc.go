// Package cli tests and measures the built nodepoolctl against the simulator on loopback.
package cli
