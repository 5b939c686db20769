package nodepool

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"maps"
	"strconv"
	"strings"
)

// MarkPrefix starts the labels that this library keeps on a pool: its marks.
// They are a stored format, described in docs/architecture.md, and every later
// release must read them. A driver may add marks of its own under the prefix.
const MarkPrefix = "nodepool.crossplane.io/"

const (
	// OwnerLabel holds the owner's hash and the pool's generation.
	OwnerLabel = MarkPrefix + "owner"

	templateLabel = MarkPrefix + "template"
	passwordLabel = MarkPrefix + "password"
	machineLabel  = MarkPrefix + "machine"
	rolloutLabel  = MarkPrefix + "rollout"
)

// MarkCount is the most labels that the Client adds to a pool of this spec,
// for clouds that limit a pool's labels.
func MarkCount(spec Spec) int {
	count := 2 // owner and template
	for _, needed := range []bool{
		spec.Login.Password != "" || spec.Login.PasswordSecretRef != nil,
		spec.Machine.CPU != nil,
		spec.Drain != nil,
	} {
		if needed {
			count++
		}
	}
	return count
}

// Owner is who a pool belongs to. It holds no UID, so that a restored control
// plane and the CLI find the same pool.
type Owner struct {
	// ID tells apart control planes that share a cluster. It may be empty.
	ID              string
	Namespace, Name string
}

// Hash is the owner as it appears in a mark.
func (o Owner) Hash() string {
	return digest(sha256.New(), 12, o.ID, o.Namespace, o.Name)
}

// digest returns size bytes, in hex, of a hash over parts that cannot run into each other.
func digest(h hash.Hash, size int, parts ...string) string {
	for _, part := range parts {
		_, _ = fmt.Fprintf(h, "%d:%s", len(part), part) // A hash takes every write.
	}
	return hex.EncodeToString(h.Sum(nil)[:size])
}

// seal is a digest that only a holder of the key can make or test.
func seal(key []byte, parts ...string) string {
	return digest(hmac.New(sha256.New, key), 12, parts...)
}

// mark is the value of OwnerLabel.
type mark struct {
	hash       string
	generation int
}

func (m mark) String() string { return m.hash + "-" + strconv.Itoa(m.generation) }

// markOf reads a pool's mark. An unreadable one keeps its text as the hash, so
// that the pool counts as a stranger's and not as unmarked.
func markOf(pool Pool) mark {
	value := pool.Spec.Labels[OwnerLabel]
	owner, suffix, _ := strings.Cut(value, "-")
	generation, err := strconv.Atoi(suffix)
	if err != nil || owner == "" {
		return mark{hash: value}
	}
	return mark{owner, generation}
}

// splitMarks parts a pool's labels into the user's and the marks.
func splitMarks(labels map[string]string) (user, marks map[string]string) {
	return splitByPrefix(labels, []string{MarkPrefix})
}

func splitByPrefix(entries map[string]string, prefixes []string) (without, with map[string]string) {
	without, with = map[string]string{}, map[string]string{}
	for key, value := range entries {
		to := without
		for _, prefix := range prefixes {
			if strings.HasPrefix(key, prefix) {
				to = with
			}
		}
		to[key] = value
	}
	return without, with
}

func merged(base, over map[string]string) map[string]string {
	all := make(map[string]string, len(base)+len(over))
	maps.Copy(all, base)
	maps.Copy(all, over)
	return all
}
