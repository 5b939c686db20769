package sim

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

// A Call is one request to a cloud.
type Call struct {
	Time  time.Time
	Cloud Cloud
	// Operation is the vendor's name for it, such as ModifyClusterNodePool or UpdateNodePool.
	Operation string
	// Service is tke, as, cvm, vpc, sts, cce, ecs or iam. Only Tencent's have a Version.
	Service, Version string
	// Write is set if the operation changes pools or nodes.
	Write bool
	// ClusterID and PoolID are those that the request names, if any.
	ClusterID, PoolID string
	// Path includes the query.
	Method, Host, Path string
	// Body is the request's body as it was sent, secrets included.
	Body []byte

	// The rest is the outcome, which an interceptor does not see.

	// Status is the HTTP status, or zero if no reply was sent.
	Status int
	// Code is the vendor's error code, or empty.
	Code string
	// Applied is set if the cloud carried out a write, whatever the client was told.
	Applied bool
	Fault   FaultKind
}

// Calls returns the calls since the last ResetCalls, oldest first.
func (s *Sim) Calls() []Call {
	s.lock()
	defer s.unlock()
	return slices.Clone(s.calls)
}

// Writes returns those of Calls that tried to change something, applied or not.
func (s *Sim) Writes() []Call {
	return slices.DeleteFunc(s.Calls(), func(c Call) bool { return !c.Write })
}

// ResetCalls empties the record of calls.
func (s *Sim) ResetCalls() {
	s.lock()
	defer s.unlock()
	s.calls = nil
}

// LogError returns the first error met in writing to Options.Log.
func (s *Sim) LogError() error {
	s.lock()
	defer s.unlock()
	return s.logErr
}

type logLine struct {
	Time     time.Time       `json:"time"`
	Cloud    Cloud           `json:"cloud"`
	Service  string          `json:"service"`
	Version  string          `json:"version,omitempty"`
	Action   string          `json:"action"`
	Method   string          `json:"method"`
	Path     string          `json:"path"`
	Request  json.RawMessage `json:"request"`
	Status   int             `json:"status"`
	Response json.RawMessage `json:"response"`
	Applied  bool            `json:"applied,omitempty"`
	Fault    FaultKind       `json:"fault,omitempty"`
}

func (s *Sim) note(c Call, reply world.Reply) {
	if s.record {
		s.calls = append(s.calls, c)
	}
	if s.log == nil {
		return
	}
	line := logLine{
		Time: c.Time, Cloud: c.Cloud, Service: c.Service, Version: c.Version, Action: c.Operation,
		Method: c.Method, Path: c.Path, Request: masked(c.Body), Status: c.Status, Applied: c.Applied, Fault: c.Fault,
	}
	if c.Fault != EchoRequest { // An echo holds the secrets as free text.
		line.Response = masked(reply.Body)
	}
	if _, err := s.log.Write(append(world.JSON(line), '\n')); err != nil && s.logErr == nil {
		s.logErr = err
	}
}

// secretMembers are in lower case. A member whose name is too common is given with its parent.
var secretMembers = []string{
	"password", "init-node-password", "userdata", "tmpsecretid", "tmpsecretkey", "token", "tokencode",
	"webidentitytoken", "access", "secret", "securitytoken", "id_token.id", "token.id", "kubeconfig", "client-key-data",
}

// masked returns a body with its secrets hidden. What is not JSON cannot be masked, and gives nil.
func masked(body []byte) json.RawMessage {
	dec := json.NewDecoder(bytes.NewReader(body))
	dec.UseNumber()
	var v any
	if dec.Decode(&v) != nil {
		return nil
	}
	return world.JSON(mask(v, "", ""))
}

func mask(v any, parent, name string) any {
	switch v := v.(type) {
	case map[string]any:
		for key, member := range v {
			v[key] = mask(member, name, strings.ToLower(key))
		}
	case []any:
		for i, item := range v {
			v[i] = mask(item, parent, name)
		}
	case string:
		if name == "launchconfigurepara" { // JSON inside a string, with the password in it.
			return string(masked([]byte(v)))
		}
		if v != "" && (slices.Contains(secretMembers, name) || slices.Contains(secretMembers, parent+"."+name)) {
			return "***"
		}
	}
	return v
}
