// Package safety takes a claim through seeded edits, moves and faults, with the
// real claim expansion, reconciler, adapters and Drainer between simulated
// clouds and in-memory clusters that run pods. docs/safety.md lists what it checks.
package safety
