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
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

const requestIDHeader = "X-Request-Id"

// CCE has two families of codes, and a reply may carry either or both.
const (
	codeNotFound      = "CCE.01404001"
	codeNotFoundAlias = "CCE_CM.0003"
)

// kindByCode holds the codes that mean something else than their HTTP status.
var kindByCode = map[string]error{
	"CCE.01400008": driver.ErrQuota, // servers
	"CCE.01400009": driver.ErrQuota, // CPU
	"CCE.01400010": driver.ErrQuota, // memory
	"CCE.01400011": driver.ErrQuota, // security groups
	"CCE.01400012": driver.ErrQuota, // public addresses
	"CCE.01400013": driver.ErrQuota, // disks
	"CCE.01400014": driver.ErrQuota, // the cluster's node limit
	"CCE.01400019": driver.ErrQuota, // the account's other resources
	"CCE.01400020": driver.ErrQuota, // the VPC's resources
	"CCE.01400021": driver.ErrQuota, // flavor sold out
	"CCE.01400022": driver.ErrQuota, // disk type sold out
	"CCE_CM.0021":  driver.ErrQuota, // flavor short in the zone
	"CCE.01400023": driver.ErrBusy,  // the cluster is scaling
	"CCE.01403003": driver.ErrBusy,  // the pool's state
	"CCE.01403004": driver.ErrBusy,  // a conflict of states
	"CCE.01403005": driver.ErrBusy,  // another one
	"CCE.01403006": driver.ErrBusy,  // a node's state
	"CCE.01403009": driver.ErrBusy,  // the cluster's state
	"CCE.01429002": driver.ErrBusy,  // one resource is locked, which need not slow the account
	"APIGW.0308":   driver.ErrThrottled,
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

func refusal(reply *http.Response, body []byte, c call) *driver.CloudError {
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
		kind = driver.ErrOutcomeUnknown
	}
	if reply.StatusCode != http.StatusNotFound && isNotFoundCode(code) {
		code = fmt.Sprintf("%s (HTTP %d)", code, reply.StatusCode) // Only a 404 proves absence.
	}
	return &driver.CloudError{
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
		return driver.ErrThrottled
	case code == "":
		// A proxy answered, and cannot say what the cloud did.
		return driver.ErrOutcomeUnknown
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return driver.ErrDenied
	case status == http.StatusBadRequest && c.service == iam:
		return driver.ErrDenied
	case status == http.StatusBadRequest:
		return driver.ErrRejected
	case status == http.StatusConflict:
		return driver.ErrBusy
	case status != http.StatusNotFound:
		return driver.ErrOutcomeUnknown
	case c.service == iam:
		return driver.ErrDenied
	case isNotFoundCode(code) && c.operation == opCreate:
		return driver.ErrRejected
	case isNotFoundCode(code):
		// The pool went away after it was listed. The next list settles it.
		return driver.ErrBusy
	}
	return driver.ErrOutcomeUnknown
}

// isNotFoundCode knows the code of each part of CCE. Add-ons use the family 03.
func isNotFoundCode(code string) bool {
	return code == codeNotFound || code == codeNotFoundAlias || code == "CCE.02404001" || code == "CCE.03404001"
}

// notFound reports whether CCE itself, not its gateway, said that something is missing.
func notFound(err error) bool {
	e, ok := errors.AsType[*driver.CloudError](err)
	return ok && isNotFoundCode(e.Code)
}

// refuse is the error for a write that the driver will not make.
func refuse(kind error, operation, format string, args ...any) error {
	return &driver.CloudError{Kind: kind, Operation: operation, Message: fmt.Sprintf(format, args...)}
}
