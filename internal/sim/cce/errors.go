package cce

import (
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	codeInvalid   = "CCE.01400001"
	codeSubnet    = "CCE.01400002"
	codeFlavor    = "CCE.01400016"
	codeOS        = "CCE.01400018"
	codeNotTurbo  = "CCE.01400025"
	codePoolState = "CCE.01403003"
	codeNodeState = "CCE.01403006"
	codeNotFound  = "CCE.01404001"
	codeExists    = "CCE.01409001"
	// Add-ons have a family of codes of their own.
	codeAddonNotFound = "CCE.03404001"
)

// The gateway's and IAM's codes; CCE's own hold their status.
var statuses = map[string]int{
	"APIGW.0101": http.StatusNotFound, "APIGW.0301": http.StatusUnauthorized, "APIGW.0308": http.StatusTooManyRequests,
	"IAM.0001": http.StatusUnauthorized, "IAM.0003": http.StatusForbidden, "CCE_CM.0003": http.StatusNotFound,
}

// CCE sends a second family of codes beside the documented one. Only these two pairs are known.
var secondCodes = map[string]string{codeInvalid: "CCE_CM.0004", codeNotFound: "CCE_CM.0003"}

func refuse(code, format string, args ...any) error {
	return &world.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// coded gives err a code, if there is one.
func coded(code string, err error) error {
	if err == nil {
		return nil
	}
	return refuse(code, "%v", err)
}

func statusOf(code string) int {
	if strings.HasPrefix(code, "CCE.") && len(code) == len(codeInvalid) {
		if status, err := strconv.Atoi(code[6:9]); err == nil && status >= 400 && status < 600 {
			return status
		}
	}
	return cmp.Or(statuses[code], http.StatusBadRequest)
}

type gatewayError struct {
	Code      string `json:"error_code"`
	Message   string `json:"error_msg"`
	RequestID string `json:"request_id"`
}

type statusError struct {
	Kind          string   `json:"kind"`
	APIVersion    string   `json:"apiVersion"`
	Metadata      struct{} `json:"metadata"`
	Status        string   `json:"status"`
	HTTPStatus    int      `json:"code"`
	Code          string   `json:"errorCode"`
	Summary       string   `json:"errorMessage"`
	SecondCode    string   `json:"error_code"`
	SecondSummary string   `json:"error_msg"`
	Message       string   `json:"message"`
	Reason        string   `json:"reason"`
}

// Refuse implements world.Service.
func (s *Service) Refuse(e world.Error) world.Reply {
	code := cmp.Or(e.Code, codeInvalid)
	r := s.reply(cmp.Or(e.Status, statusOf(code)))
	r.Code = code
	if e.RetryAfter > 0 {
		r.Header.Set("Retry-After", strconv.FormatFloat(e.RetryAfter.Seconds(), 'f', 3, 64))
	}
	if !strings.HasPrefix(code, "CCE") {
		r.Body = world.JSON(gatewayError{code, e.Message, r.Header.Get("X-Request-Id")})
		return r
	}
	summary := http.StatusText(r.Status)
	r.Body = world.JSON(statusError{
		Kind: "Status", APIVersion: "v1", Status: "Failure", HTTPStatus: r.Status,
		Code: code, Summary: summary + ".", SecondCode: cmp.Or(secondCodes[code], code), SecondSummary: summary,
		Message: e.Message, Reason: strings.ReplaceAll(summary, " ", ""),
	})
	return r
}

// Throttled implements world.Service.
func (s *Service) Throttled() world.Error {
	return world.Error{Code: "APIGW.0308", Message: "The throttling threshold has been reached"}
}

// Internal implements world.Service.
func (s *Service) Internal() world.Error {
	return world.Error{Code: "CCE.01500001", Message: "internal error"}
}
