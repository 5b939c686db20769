package nodepool

import "slices"

// The template mark holds digests of specs, and several specs describe one
// template: one may leave the OS open and another name it. These functions
// keep the mark in the words of the spec that will be compared with it.

// restated returns the history for a template that is not about to move. If an
// edit changed only the spec's words, the digest follows, or else the next
// repair of drift would pass for an edit and replace every node.
func (p *planner) restated(c *comparison) history {
	// While no node is at stake, a spec that changes nothing writes nothing.
	if p.req.Spec.UpdateStrategy.Type != RollingUpdate || c.templateUnsettled() || len(c.needsNewPool()) > 0 {
		return c.history
	}
	return c.history.renamed(c.digest)
}

// departing returns the history for a template that is about to move. If its
// spec is unknown or left the changed fields open, it takes the digest of the
// spec that names their present values, as a revert will.
func (p *planner) departing(c *comparison) history {
	open, named := p.rules.canonical(p.req.Spec), p.rules.canonical(p.req.Spec)
	for _, u := range units {
		if slices.ContainsFunc(c.changes, func(change Change) bool { return change.Field == u.field && change.outdates }) {
			u.in(&open).SetZero()
			u.in(&named).Set(u.in(&c.live))
		}
	}
	h := c.history
	if h.current == unknownDigest || h.current == p.rules.templateDigest(&open, &c.live) {
		h = h.renamed(p.rules.templateDigest(&named, &c.live))
	}
	h.changing, h.left = true, p.liveDigest(c)
	return h
}

// liveDigest tells whether the pool's template has moved. It is as long as a label has room for.
func (p *planner) liveDigest(c *comparison) string {
	return p.rules.templateDigest(new(p.rules.overlay(c.live, c.want, nil)), &c.live)[:5]
}

// renamed gives the current template another digest. The same nodes stay outdated.
func (h history) renamed(digest string) history {
	next := history{current: digest, changing: h.changing, eras: slices.Clone(h.eras)}
	for i, e := range next.eras {
		switch e.digest {
		case h.current:
			next.eras[i].digest = digest
		case digest:
			next.eras[i].digest = unknownDigest
		}
	}
	return next
}
