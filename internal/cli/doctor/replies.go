package doctor

import (
	_ "embed"
	"encoding/json"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

//go:generate go run ./repliesgen zz_generated.replies.json

// testedReplies has the members of every reply that the drivers were tested against, by cloud and operation.
//
//go:embed zz_generated.replies.json
var testedReplies []byte

// A shape has an object's members, in lower case since replies are decoded without regard to it.
// A list has the shape of its items. A value, or a map whose keys are the user's, has none.
type shape map[string]member

type member struct {
	// Always means that every tested reply had the member.
	Always bool  `json:"always"`
	Of     shape `json:"of"`
}

var testedShapes = sync.OnceValue(func() (shapes map[model.Cloud]map[string]shape) {
	_ = json.Unmarshal(testedReplies, &shapes) // It is generated, and a test reads it.
	return shapes
})

// Replies holds the clouds' replies against those that the drivers were tested with. It keeps names and no values.
type Replies struct {
	mu   sync.Mutex
	seen map[operation]*members
	// denied holds each operation's refusal for lack of a right.
	denied map[operation]*driver.CloudError
}

type operation struct {
	cloud model.Cloud
	name  string
}

// members are by path.
type members struct{ present, expected, unknown map[string]bool }

// Note is for [driver.Account.OnReply].
func (r *Replies) Note(reply driver.Reply) {
	tested, known := testedShapes()[reply.Cloud][reply.Operation]
	if !known {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := operation{reply.Cloud, reply.Operation}
	if r.seen == nil {
		r.seen = map[operation]*members{}
	}
	if r.seen[key] == nil {
		r.seen[key] = &members{map[string]bool{}, map[string]bool{}, map[string]bool{}}
	}
	r.seen[key].walk("", reply.Body, tested)
}

// NoteCall is for [driver.Account.OnCall]. A driver does without some reads, and would not tell that they were denied.
func (r *Replies) NoteCall(call driver.Call) {
	if call.Err == nil || !errors.Is(call.Err, driver.ErrDenied) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.denied == nil {
		r.denied = map[operation]*driver.CloudError{}
	}
	r.denied[operation{call.Cloud, call.Operation}] = call.Err
}

// deniedBeside returns a warning for each denied operation that the findings do not name.
func (r *Replies) deniedBeside(findings []Finding) (more []Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, err := range r.denied {
		if !slices.ContainsFunc(findings, func(f Finding) bool { return f.Operation == key.name }) {
			more = append(more, Finding{Cloud: key.cloud, Check: "optional reads", Subject: string(key.cloud)}.after(err, Warning))
		}
	}
	slices.SortFunc(more, func(a, b Finding) int { return strings.Compare(a.Subject+a.Operation, b.Subject+b.Operation) })
	return more
}

// memberName is a name of the vendor's. Anything else might be a key that holds an id or a user's text.
var memberName = regexp.MustCompile(`^[A-Za-z_][A-Za-z_:.-]{0,63}[0-9]?[A-Za-z]{0,32}$`)

func (m *members) walk(path string, value json.RawMessage, tested shape) {
	var items []json.RawMessage
	var object map[string]json.RawMessage
	if len(tested) == 0 || json.Unmarshal(value, &items) != nil && json.Unmarshal(value, &object) != nil {
		return
	}
	for _, item := range items {
		m.walk(path, item, tested)
	}
	for name, value := range object {
		switch known, ok := tested[strings.ToLower(name)]; {
		case ok:
			m.present[path+strings.ToLower(name)] = true
			m.walk(path+strings.ToLower(name)+".", value, known.Of)
		case memberName.MatchString(name):
			m.unknown[path+name] = true
		default:
			m.unknown[path+"?"] = true
		}
	}
	for name, known := range tested {
		if object != nil && known.Always {
			m.expected[path+name] = true
		}
	}
}

// A Difference is how one operation's replies differed from the tested ones.
type Difference struct {
	Cloud     model.Cloud `json:"cloud"`
	Operation string      `json:"operation"`
	// Unknown members were in a reply, and Missing ones in none.
	Unknown []string `json:"unknown,omitempty"`
	Missing []string `json:"missing,omitempty"`
}

// compared returns an entry for each operation that was heard, whether or not it differed.
func (r *Replies) compared() (all []Difference) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for key, m := range r.seen {
		missing := slices.DeleteFunc(slices.Sorted(maps.Keys(m.expected)), func(path string) bool { return m.present[path] })
		all = append(all, Difference{key.cloud, key.name, slices.Sorted(maps.Keys(m.unknown)), missing})
	}
	slices.SortFunc(all, func(a, b Difference) int {
		return strings.Compare(string(a.Cloud)+a.Operation, string(b.Cloud)+b.Operation)
	})
	return all
}
