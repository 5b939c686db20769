package world

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// A Request is an HTTP request with its body read.
type Request struct {
	*http.Request
	Payload []byte
}

// SignedValue returns a header as a signer sees it; net/http keeps Host apart.
func (r Request) SignedValue(name string) string {
	if name == "host" {
		return r.Host
	}
	return r.Header.Get(name)
}

// An Operation is what a request asks for.
type Operation struct {
	Name, Service, Version string
	Write                  bool
	ClusterID, PoolID      string
}

// A Reply is a complete HTTP response.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
	// Code is the vendor's error code, or empty on success.
	Code string
}

// An Error is a refusal in a vendor's terms.
type Error struct {
	// Status is the HTTP status; zero stands for the cloud's usual one.
	Status        int
	Code, Message string
	RetryAfter    time.Duration
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// AsError returns the refusal in err, or makes one with the given code.
func AsError(err error, code string) Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return *e
	}
	return Error{Code: code, Message: err.Error()}
}

// First returns the first error that is not nil, as a cloud reports one fault at a time.
func First(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// A Service is one cloud's wire protocol.
type Service interface {
	// Identify names a request's operation. It reads no state.
	Identify(Request) Operation
	// Serve authenticates and answers a request.
	Serve(Request) Reply
	// Refuse puts an error on the wire.
	Refuse(Error) Reply
	// Throttled and Internal are the cloud's errors for too many calls and for its own failure.
	Throttled() Error
	Internal() Error
	// AddCluster gives c an id and the cloud's defaults, and adds it to the world.
	AddCluster(c *Cluster)
	// InstanceTypes lists every type that the cloud has ever sold.
	InstanceTypes() []InstanceType
	// AddServer makes a server that is in no cluster, and returns its id.
	AddServer(spec ServerSpec) string
	// AddPool makes a pool as the cloud's console would.
	AddPool(c *Cluster, spec ConsolePool) (*Pool, error)
}

// An InstanceType is a kind of server in a cloud's catalog.
type InstanceType struct {
	Name                 string
	CPU, MemoryGiB, GPUs int
	Arm                  bool
}

// A ConsolePool describes a pool that somebody made in the cloud's console.
type ConsolePool struct {
	Name string
	// Type is Native or Virtual for such a TKE pool. A virtual one takes the second subnet.
	Type string
	Size int
	// Max above zero turns autoscaling on.
	Min, Max int
	Labels   map[string]string
	Taints   []Taint
	Tags     map[string]string
	// Parked above zero puts a regular TKE pool in shutdown mode, with that many stopped servers.
	Parked int
	// Password logs in with a password in place of the seeded key pair.
	Password bool
	// KeptDisk adds a data disk that outlives its node. Only TKE has such disks; CCE gets a plain one.
	KeptDisk bool
	// Unmodelled sets an option that node pool tools have no field for:
	// placement groups and an IPv6 address count on TKE, or a second key on a native pool; a node name template on CCE.
	Unmodelled bool
}

// JSON encodes one of the simulator's own types, which cannot fail.
func JSON(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("sim: encoding %T: %v", v, err))
	}
	return data
}

// Overlay copies onto dst the members that src encodes, matching them by their wire names.
func Overlay(dst, src any) {
	if err := json.Unmarshal(JSON(src), dst); err != nil {
		panic(fmt.Sprintf("sim: copying %T to %T: %v", src, dst, err))
	}
}

// Clone returns a deep copy of a wire value, so that a refused edit leaves no trace.
func Clone[T any](v T) T {
	var out T
	Overlay(&out, v)
	return out
}

// Set stores *src in dst if the request gave it.
func Set[T any](dst, src *T) {
	if src != nil {
		*dst = *src
	}
}

// Value returns *p, or the zero value for nil.
func Value[T any](p *T) T {
	var v T
	Set(&v, p)
	return v
}

// Map converts each item. A nil list stays nil.
func Map[A, B any](items []A, convert func(A) B) []B {
	if items == nil {
		return nil
	}
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
