package marks

import (
	"cmp"
	"crypto/sha256"
	"strconv"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

// PlaneID is a control plane as it appears in marks, given something that no other control plane has.
func PlaneID(unique string) string { return digest(sha256.New(), 4, "plane", unique) }

// Tenure is the end of the owner mark: which control plane manages the pool, and which other has asked for it.
type Tenure struct {
	// Holder is empty on a pool that the CLI, the library or an earlier release marked.
	Holder string
	Bid    Bid
	// Refused means that the holder has answered the bid, and so is alive.
	Refused bool
}

// A Bid asks whether a pool's holder is still there.
type Bid struct {
	Plane string
	// At is by the bidder's clock, in Unix seconds. It tells one bid from the next.
	At int64
}

// After orders bids the same way for every reader, whatever their clocks say.
func (b Bid) After(other Bid) bool {
	return cmp.Or(cmp.Compare(b.At, other.At), cmp.Compare(b.Plane, other.Plane)) > 0
}

// Open reports whether there is a bid that has not been answered.
func (t Tenure) Open() bool { return t.Bid != Bid{} && !t.Refused }

const refusedFlag = "no"

// TenureOf reads what follows the generation: "[-HOLDER][_BIDDER.TIME[.no]]".
func TenureOf(pool driver.Pool) Tenure {
	_, rest := splitOwner(pool.Spec.Labels[model.OwnerLabel])
	holder, bid, _ := strings.Cut(rest, "_")
	t := Tenure{Holder: strings.TrimPrefix(holder, "-")}
	bidder, bid, _ := strings.Cut(bid, ".")
	time, flag, _ := strings.Cut(bid, ".")
	if at, err := strconv.ParseInt(time, 36, 64); err == nil {
		t.Bid, t.Refused = Bid{bidder, at}, flag == refusedFlag
	}
	return t
}

// With returns the whole value of the owner label.
func (m OwnerMark) With(t Tenure) string {
	value := m.String()
	if t.Holder != "" {
		value += "-" + t.Holder
	}
	if t.Bid != (Bid{}) {
		value += "_" + t.Bid.Plane + "." + strconv.FormatInt(t.Bid.At, 36)
	}
	if t.Refused {
		value += "." + refusedFlag
	}
	return value
}

// Shown is a pool's owner mark without its tenure, as a status shows it and a transfer names it.
func Shown(pool driver.Pool) string {
	shown, _ := splitOwner(pool.Spec.Labels[model.OwnerLabel])
	return shown
}

// splitOwner cuts an owner label after its generation. It leaves an unreadable one whole.
func splitOwner(value string) (mark, tenure string) {
	hash, rest, _ := strings.Cut(value, "-")
	end := strings.IndexAny(rest, "-_")
	if hash == "" || end <= 0 || strings.Trim(rest[:end], "0123456789") != "" {
		return value, ""
	}
	return value[:len(hash)+1+end], rest[end:]
}

// A bid and its refusal take the nonce's place in a server's tag. No nonce has these digits.
const (
	tagBid     = "0"
	tagRefusal = "1"
)

// WithBid returns the tag with a bid, of which there is room for a digest only.
func (t ServerTag) WithBid(b Bid) ServerTag {
	t.Nonce = tagBid + digest(sha256.New(), 4, b.Plane, strconv.FormatInt(b.At, 10))[:7]
	return t
}

// HasBid reports whether the tag holds a bid that has not been answered.
func (t ServerTag) HasBid() bool { return strings.HasPrefix(t.Nonce, tagBid) }

// Refusing returns the tag with its bid answered.
func (t ServerTag) Refusing() ServerTag {
	t.Nonce = tagRefusal + strings.TrimPrefix(t.Nonce, tagBid)
	return t
}

// Standing is how one control plane stands with a pool or a server. Times are Unix seconds.
type Standing struct {
	// Plane is whose standing this is. A backup carries it to another plane, which ignores it.
	Plane string `json:"id"`
	// Held means that the plane manages the thing, even if no mark says so.
	Held bool `json:"held,omitempty"`
	// Bid is the time of the plane's latest bid, and Refused that of the latest one that was answered.
	Bid     int64 `json:"bid,omitempty"`
	Refused int64 `json:"refused,omitempty"`
	// From Since to Last, every read showed that nobody had answered.
	Since int64 `json:"since,omitempty"`
	Last  int64 `json:"last,omitempty"`
}

// BidInterval is how long a plane keeps to one bid, or to having given way over an autoscaler.
const BidInterval = 6 * time.Hour

// Bidding returns the standing with a bid: the last one, or a new one if that is due.
// None is due after a refusal. The holder was alive then, so its silence later may be a mere outage.
func (s Standing) Bidding(now time.Time) Standing {
	if s.Bid == 0 || s.Refused != s.Bid && now.Sub(time.Unix(s.Bid, 0)) > BidInterval {
		s.Bid = now.Unix()
	}
	s.Held = false
	return s
}

// Interrupted starts the wait for an answer anew.
func (s Standing) Interrupted() Standing {
	s.Since, s.Last = 0, 0
	return s
}

// Unanswered notes a read that showed no answer, and reports whether there has been none for the whole window.
// A gap in the reads starts the wait anew, since what kept us from the cloud may have kept the holder from it too.
func (s Standing) Unanswered(readAt time.Time, window time.Duration) (Standing, bool) {
	switch gap := readAt.Sub(time.Unix(s.Last, 0)); {
	case s.Since == 0 || gap > window/2:
		s.Since, s.Last = readAt.Unix(), readAt.Unix()
	case gap > window/8: // Each change of the record is a write to the API server.
		s.Last = readAt.Unix()
	}
	return s, readAt.Sub(time.Unix(s.Since, 0)) > window
}

// Contest counts how often a cluster's autoscaler had to be brought to one spec. Its options have no room for a mark.
type Contest struct {
	// Spec is a digest of the wanted options.
	Spec   string `json:"spec"`
	Rounds int    `json:"rounds,omitempty"`
	// Stood means that the options have once stayed at the spec for a while.
	Stood bool `json:"stood,omitempty"`
	// Differs is what the latest read showed, and At is when that last changed, in Unix seconds.
	Differs bool  `json:"differs,omitempty"`
	At      int64 `json:"at"`
}

// ContestFor returns the contest over the options that the text describes.
func ContestFor(options string) Contest { return Contest{Spec: digest(sha256.New(), 4, options)} }
