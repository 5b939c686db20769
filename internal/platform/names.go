package platform

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"k8s.io/apimachinery/pkg/types"
)

// These names are a stored format. A pool in the cloud is marked with its
// NodePool's namespace and name, so a changed rule would duplicate every pool.

// PoolKey returns the namespace and name of the claim's NodePool in the
// cluster that has this description name, whether or not the claim is placed there.
func (c Claim) PoolKey(cluster string) types.NamespacedName {
	name := stem(c.Name, 30) + "-" + stem(cluster, 19) + "-" + c.hash(cluster)
	return types.NamespacedName{Namespace: c.Namespace, Name: name}
}

// cloudName fits both clouds' rules: a letter first, and 25 characters at most.
func (c Claim) cloudName(cluster string) string {
	name := c.Name
	if name == "" || name[0] < 'a' {
		name = "p" + name
	}
	return stem(name, 12) + "-" + c.hash(cluster)
}

// hash tells apart what the readable part of a name cannot. No part can hold a slash.
func (c Claim) hash(cluster string) string {
	sum := sha256.Sum256([]byte(c.Kind + "/" + c.Namespace + "/" + c.Name + "/" + cluster))
	return hex.EncodeToString(sum[:6])
}

// stem shortens an object's name to a DNS label.
func stem(name string, limit int) string {
	return strings.TrimRight(strings.ReplaceAll(name[:min(len(name), limit)], ".", "-"), "-")
}
