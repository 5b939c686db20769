package nodepool

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"
)

// history is the template mark. Neither cloud says which template a node was
// made from, and a label would be copied to running nodes, so the pool records
// when each template ended instead: by the creation time of its last node,
// which needs no agreement between our clock and the cloud's.
//
// A change takes two writes of the mark. The first, sent with or before the
// change, sets changing. The second, once the change has landed, closes the
// era over the nodes that exist by then. A crash between them loses nothing.
type history struct {
	// current is the digest of the spec that the template was last made to match.
	current  string
	changing bool
	// left is a short digest of the live template when the change began.
	left string
	eras []era // oldest first
}

// An era holds the nodes created after the era before it, up to and including until.
type era struct {
	digest string
	until  int64
}

const (
	// unknownDigest stands for a template that the library did not write.
	unknownDigest = "0"
	changingFlag  = "x"
	// maxEras keeps the mark within a label value's 63 characters.
	maxEras = 3
)

// parseHistory reads "digest[_digest.until]...[_xleft]". It skips what it cannot
// read, since a doubt must not make nodes outdated.
func parseHistory(value string) history {
	if value == "" {
		return history{current: unknownDigest}
	}
	parts := strings.Split(value, "_")
	h := history{current: parts[0]}
	for _, part := range parts[1:] {
		digest, time, _ := strings.Cut(part, ".")
		if until, err := strconv.ParseInt(time, 36, 64); err == nil {
			h.eras = append(h.eras, era{digest, until})
		}
		if left, ok := strings.CutPrefix(part, changingFlag); ok {
			h.changing, h.left = true, left
		}
	}
	return h
}

func (h history) String() string {
	parts := []string{h.current}
	for _, e := range h.eras {
		parts = append(parts, e.digest+"."+strconv.FormatInt(e.until, 36))
	}
	if h.changing {
		parts = append(parts, changingFlag+h.left)
	}
	return strings.Join(parts, "_")
}

// eraOf returns the index of the node's era, or -1 if it has the current template.
func (h history) eraOf(node Node) int {
	if node.Created.IsZero() {
		return -1
	}
	return slices.IndexFunc(h.eras, func(e era) bool { return node.Created.Unix() <= e.until })
}

// outdated is false again for the nodes of a template that has been restored.
func (h history) outdated(node Node) bool {
	i := h.eraOf(node)
	return i >= 0 && h.eras[i].digest != h.current
}

func (h history) mayHaveOutdated() bool {
	return slices.ContainsFunc(h.eras, func(e era) bool { return e.digest != h.current })
}

// closed ends the current era at the newest of the nodes, starts one for the
// digest, and forgets the eras that have no nodes left.
func (h history) closed(digest string, nodes []Node) history {
	last := era{digest: h.current}
	for _, node := range nodes {
		last.until = max(last.until, node.Created.Unix())
	}
	all := history{eras: append(slices.Clone(h.eras), last)}
	next := history{current: digest}
	for i, e := range all.eras {
		if slices.ContainsFunc(nodes, func(n Node) bool { return all.eraOf(n) == i }) {
			next.eras = append(next.eras, e)
		}
	}
	for len(next.eras) > maxEras {
		next.eras = next.eras[1:]
		next.eras[0].digest = unknownDigest
	}
	if !next.mayHaveOutdated() {
		next.eras = nil
	}
	return next
}

// templateDigest covers what a canonical spec says about how nodes are made.
// Fields that are left out add nothing, so it survives new fields in the model.
func (r *Rules) templateDigest(spec, live *Spec) string {
	var parts []string
	for _, u := range units {
		if value := u.in(spec); !u.control && !u.noRoll && !off(value) && r.usualReach(u.field, spec, live) == ReachNewNodes {
			parts = append(parts, string(u.field)+"="+compact(value.Interface()))
		}
	}
	slices.Sort(parts)
	return digest(sha256.New(), 4, parts...)
}
