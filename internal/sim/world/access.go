package world

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Identities that both clouds start with.
const (
	SeedAccount  = "100000000001"
	Role         = "nodepool"
	OIDCProvider = "demo-oidc"
	OIDCToken    = "demo-oidc-token"
)

// A Key is a set of credentials. It works on both clouds.
type Key struct {
	ID, Secret string
	// Token must accompany a temporary key.
	Token   string
	Account string
	// Expires is zero for a permanent key.
	Expires time.Time
	// Session is set on the keys of an assumed role.
	Session string
}

// IssueKey adds a key to an account. A lifetime above zero makes it temporary.
func (w *World) IssueKey(account, session string, lifetime time.Duration) Key {
	n := w.Next("key")
	k := Key{ID: fmt.Sprintf("key-%08d", n), Secret: fmt.Sprintf("secret-%08d", n), Account: account, Session: session}
	if lifetime > 0 {
		k.Token, k.Expires = fmt.Sprintf("token-%08d", n), w.Now.Add(lifetime)
	}
	w.Keys[k.ID] = k
	return k
}

// TokenValid reports whether token is the one that k needs and k has not expired.
func (w *World) TokenValid(k Key, token string) bool {
	return token == k.Token && (k.Expires.IsZero() || w.Now.Before(k.Expires))
}

// TrustsIDToken reports whether the OIDC provider issued token. Any suffix passes, so that tokens can rotate.
func TrustsIDToken(provider, token string) bool {
	return provider == OIDCProvider && strings.HasPrefix(token, OIDCToken) && token == strings.TrimSpace(token)
}

// A Limit allows so many calls in any window of the given length.
type Limit struct {
	Calls  int
	Window time.Duration
	// Bucket names the budget that the call draws on.
	Bucket string
	// CountRefused makes refused calls use up the budget too.
	CountRefused bool
}

type bucket struct{ account, name string }

// Admit counts a call. It returns zero, or how long the caller should have waited.
func (w *World) Admit(account, operation string, documented Limit) time.Duration {
	limit := documented
	if w.CallsPerSecond > 0 {
		limit = Limit{Calls: w.CallsPerSecond, Window: time.Second, Bucket: operation}
	} else if !w.RateLimits {
		return 0
	}
	b := bucket{account, limit.Bucket}
	recent := slices.DeleteFunc(w.windows[b], func(t time.Time) bool { return w.Now.Sub(t) >= limit.Window })
	refused := len(recent) >= limit.Calls
	if !refused || limit.CountRefused {
		recent = append(recent, w.Now)
	}
	recent = recent[max(0, len(recent)-limit.Calls):]
	w.windows[b] = recent
	if !refused {
		return 0
	}
	return recent[0].Add(limit.Window).Sub(w.Now)
}

// Digest returns the SHA-256 of data in hex.
func Digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// MAC returns the HMAC-SHA256 of text.
func MAC(key []byte, text string) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(text))
	return h.Sum(nil)
}
