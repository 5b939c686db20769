package pool

import (
	"crypto/sha256"
	"time"

	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/engine/plan"
	"github.com/nodepools/provider-nodepool/internal/engine/reads"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// Memory is what is kept of an owner's pool between passes. Losing it costs a call.
type Memory struct {
	// password is the mark of the password that was last written, to the pool passwordPoolID.
	password, passwordPoolID string
	outdated                 outdatedCount
	guests                   guestNodes
}

// guestNodes are those, among the nodes with the given digest, whose servers their pools did not make.
type guestNodes struct {
	among [sha256.Size]byte
	ids   []string
}

func (m Memory) wrotePassword(pool driver.Pool, mark string) bool {
	return m.passwordPoolID == pool.Status.ID && m.password == mark
}

// outdatedCount saves listing the nodes of a pool that has not moved.
type outdatedCount struct {
	poolID, template string
	nodes            model.NodeCounts
	count            int
	at               time.Time
}

// outdatedIn returns the last count of the pool's outdated nodes, if it still holds.
func (m Memory) outdatedIn(pool driver.Pool, now time.Time) plan.Fact[int] {
	last := m.outdated
	sameTemplate := last.poolID == pool.Status.ID && last.template == pool.Spec.Labels[marks.TemplateLabel]
	sameNodes := last.nodes == pool.Status.Nodes && now.Sub(last.at) < reads.SlowFacts
	// A later node is never outdated, so zero stays zero.
	return plan.Fact[int]{Value: last.count, Known: sameTemplate && (last.count == 0 || sameNodes)}
}

// A nameClaim keeps other owners from a name while no list may show its new pool yet.
type nameClaim struct {
	ownerHash string
	at        time.Time
	// listedAt is when the first list that showed the pool began, or 0.
	listedAt reads.Tick
}

// bars reports whether the claim holds against an owner who found the name free in the given list.
func (c nameClaim) bars(ownerHash string, list reads.Stamp) bool {
	tooOld := c.listedAt == 0 || list.Began < c.listedAt
	return c.ownerHash != ownerHash && tooOld && list.At.Sub(c.at) <= marks.SettleWindow
}
