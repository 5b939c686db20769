package huawei

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/clients/wire"
	"github.com/nodepools/provider-nodepool/internal/redact"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const requestIDHeader = "X-Request-Id"

// CCE has two families of codes, and a reply may carry either or both.
const (
	codeNotFound      = "CCE.01404001"
	codeNotFoundAlias = "CCE_CM.0003"
)

// kindByCode holds the codes that mean something else than their HTTP status.
var kindByCode = map[string]error{
	"CCE.01400008": nodepool.ErrQuota, // servers
	"CCE.01400009": nodepool.ErrQuota, // CPU
	"CCE.01400010": nodepool.ErrQuota, // memory
	"CCE.01400011": nodepool.ErrQuota, // security groups
	"CCE.01400012": nodepool.ErrQuota, // public addresses
	"CCE.01400013": nodepool.ErrQuota, // disks
	"CCE.01400014": nodepool.ErrQuota, // the cluster's node limit
	"CCE.01400021": nodepool.ErrQuota, // flavor sold out
	"CCE.01400022": nodepool.ErrQuota, // disk type sold out
	"CCE_CM.0021":  nodepool.ErrQuota, // flavor short in the zone
	"CCE.01400023": nodepool.ErrBusy,  // the cluster is scaling
	"CCE.01403003": nodepool.ErrBusy,  // the pool's state
	"CCE.01403006": nodepool.ErrBusy,  // a node's state
	"CCE.01403009": nodepool.ErrBusy,  // the cluster's state
	"CCE.01429002": nodepool.ErrBusy,  // one resource is locked, which need not slow the account
	"APIGW.0308":   nodepool.ErrThrottled,
}

// errorBody is the union of the error shapes of CCE, the gateway, ECS and IAM.
type errorBody struct {
	Code       string `json:"errorCode"`
	Summary    string `json:"errorMessage"`
	AltCode    string `json:"error_code"`
	AltSummary string `json:"error_msg"`
	Detail     string `json:"message"`
	RequestID  string `json:"request_id"`
	Nested     struct {
		Code    json.RawMessage `json:"code"`
		Message string          `json:"message"`
	} `json:"error"`
}

// signingDetail matches what the gateway quotes of a signature, which differs for every call.
var signingDetail = regexp.MustCompile(`(?is)[, ]*canonical_?request.*|\d{8}T\d{6}Z`)

func refusal(reply *http.Response, body []byte, c call) *nodepool.CloudError {
	var e errorBody
	_ = json.Unmarshal(body, &e) // A body that is not the cloud's has no code, which is handled below.
	id := cmp.Or(reply.Header.Get(requestIDHeader), e.RequestID)
	code := cmp.Or(e.Code, e.AltCode, textOf(e.Nested.Code))
	message := cmp.Or(e.Detail, e.Summary, e.AltSummary, e.Nested.Message)
	if code == "" {
		message = fmt.Sprintf("HTTP %d without an error code", reply.StatusCode)
	}
	if id != "" {
		message = strings.ReplaceAll(message, id, "(hidden)")
	}
	kind := cmp.Or(kindByCode[e.Code], kindByCode[e.AltCode], kindByStatus(reply.StatusCode, code, c))
	if reply.StatusCode >= http.StatusInternalServerError {
		kind = nodepool.ErrOutcomeUnknown
	}
	if reply.StatusCode != http.StatusNotFound && isNotFoundCode(code) {
		code = fmt.Sprintf("%s (HTTP %d)", code, reply.StatusCode) // Only a 404 proves absence.
	}
	return &nodepool.CloudError{
		Kind:       kind,
		Code:       redact.Text(code, c.secrets...),
		Message:    redact.Text(signingDetail.ReplaceAllString(message, ""), c.secrets...),
		RequestID:  redact.Text(id),
		RetryAfter: wire.RetryAfter(reply.Header),
	}
}

func kindByStatus(status int, code string, c call) error {
	switch {
	case status == http.StatusTooManyRequests:
		return nodepool.ErrThrottled
	case code == "":
		// A proxy answered, and cannot say what the cloud did.
		return nodepool.ErrOutcomeUnknown
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return nodepool.ErrDenied
	case status == http.StatusBadRequest && c.service == iam:
		return nodepool.ErrDenied
	case status == http.StatusBadRequest:
		return nodepool.ErrRejected
	case status == http.StatusConflict:
		return nodepool.ErrBusy
	case status != http.StatusNotFound:
		return nodepool.ErrOutcomeUnknown
	case c.service == iam:
		return nodepool.ErrDenied
	case isNotFoundCode(code) && c.operation == opCreate:
		return nodepool.ErrRejected
	case isNotFoundCode(code):
		// The pool went away after it was listed. The next list settles it.
		return nodepool.ErrBusy
	}
	return nodepool.ErrOutcomeUnknown
}

func isNotFoundCode(code string) bool { return code == codeNotFound || code == codeNotFoundAlias }

// notFound reports whether CCE itself, not its gateway, said that something is missing.
func notFound(err error) bool {
	e, ok := errors.AsType[*nodepool.CloudError](err)
	return ok && isNotFoundCode(e.Code)
}

// refuse is the error for a write that the driver will not make.
func refuse(kind error, operation, format string, args ...any) error {
	return &nodepool.CloudError{Kind: kind, Operation: operation, Message: fmt.Sprintf(format, args...)}
}
