package tencent

import (
	"errors"
	"regexp"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/redact"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

// kindByDetail classes a code by the part after its dot. TKE files the same
// cause under several families, InternalError among them.
var kindByDetail = map[string]error{
	"ClusterState":          driver.ErrBusy,
	"ResourceTagProcessing": driver.ErrBusy,

	"Param":                 driver.ErrRejected,
	"ClusterNotFound":       driver.ErrRejected,
	"RecordNotFound":        driver.ErrRejected,
	"DbRecordNotFound":      driver.ErrRejected,
	"SubnetAlreadyExist":    driver.ErrRejected,
	"ExistRunningPod":       driver.ErrRejected,
	"OsNotSupport":          driver.ErrRejected,
	"CvmDeletionProtection": driver.ErrRejected,
	"TagKeyReserved":        driver.ErrRejected,
	"ProjectInconsistent":   driver.ErrRejected,

	"AutoScalingGroupBelowMinSize":               driver.ErrRejected,
	"InServiceInstanceBelowMinSize":              driver.ErrRejected,
	"NodeExistsSecondaryNetworkInterface":        driver.ErrRejected,
	"LaunchConfigurationStatusAbnormal":          driver.ErrRejected,
	"PolicyServerRuntimeNotMatchK8sVersionError": driver.ErrRejected,

	"CamNoAuth":                   driver.ErrDenied,
	"NoResourcePermission":        driver.ErrDenied,
	"AccountUserNotAuthenticated": driver.ErrDenied,

	"QuotaMaxNodLimit":    driver.ErrQuota,
	"QuotaMaxClsLimit":    driver.ErrQuota,
	"NetworkScaleError":   driver.ErrQuota,
	"InsufficientBalance": driver.ErrQuota,
}

// kindByFamily classes the other codes by the part before the dot.
var kindByFamily = map[string]error{
	"RequestLimitExceeded":  driver.ErrThrottled,
	"ResourceUnavailable":   driver.ErrBusy,
	"ResourceInUse":         driver.ErrBusy,
	"OperationDenied":       driver.ErrBusy,
	"MissingParameter":      driver.ErrRejected,
	"UnknownParameter":      driver.ErrRejected,
	"UnsupportedOperation":  driver.ErrRejected,
	"UnsupportedRegion":     driver.ErrRejected,
	"ResourceNotFound":      driver.ErrRejected,
	"AuthFailure":           driver.ErrDenied,
	"InvalidPermission":     driver.ErrDenied,
	"UnauthorizedOperation": driver.ErrDenied,
	"LimitExceeded":         driver.ErrQuota,
	"ResourcesSoldOut":      driver.ErrQuota,
	"ResourceInsufficient":  driver.ErrQuota,
	"InternalError":         driver.ErrOutcomeUnknown,
}

var (
	codePattern      = regexp.MustCompile(`\b[A-Z][a-z]+[A-Z]\w+(\.\w+)*`)
	requestIDPattern = regexp.MustCompile(`(?i)[,;]? ?(request ?id\W{0,4})?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

func cloudError(code, message string, secrets []string) *driver.CloudError {
	if code == "AuthFailure.SignatureExpire" {
		// Tencent's own words quote the time, which differs with every call.
		message = "this machine's clock is more than five minutes off"
	}
	message = cloudText(message, secrets)
	return &driver.CloudError{Kind: classify(code, message), Code: redact.Text(code, secrets...), Message: message}
}

// cloudText makes the cloud's words safe to show, and the same for each repeat of a failure.
func cloudText(text string, secrets []string) string {
	return strings.TrimSpace(requestIDPattern.ReplaceAllString(redact.Text(text, secrets...), ""))
}

func classify(code, message string) error {
	codes := []string{code}
	if wrapsAnother(code) {
		codes = codePattern.FindAllString(message, -1)
	}
	for _, code := range codes {
		family, detail, _ := strings.Cut(code, ".")
		switch {
		case wrapsAnother(code):
		case kindByDetail[detail] != nil:
			return kindByDetail[detail]
		case kindByFamily[family] != nil:
			return kindByFamily[family]
		case strings.HasPrefix(family, "Invalid"):
			return driver.ErrRejected
		}
	}
	return driver.ErrOutcomeUnknown
}

// wrapsAnother reports whether the real code, from Auto Scaling or CVM, is inside the message.
func wrapsAnother(code string) bool {
	return strings.HasSuffix(code, ".AsCommon") || strings.HasSuffix(code, ".CvmCommon")
}

// mayMeanAbsent reports whether the cloud answered in a way that it also uses
// for a missing cluster or pool. Its codes for those vary, and prove nothing.
func mayMeanAbsent(err error) bool {
	failure, ok := errors.AsType[*driver.CloudError](err)
	return ok && failure.Code != "" && (errors.Is(err, driver.ErrRejected) || errors.Is(err, driver.ErrOutcomeUnknown))
}

// unlessUnchanged forgives the refusal of a write that changes nothing, as a repeat after a lagging read does.
func unlessUnchanged(err error) error {
	if failure, ok := errors.AsType[*driver.CloudError](err); ok && errors.Is(err, driver.ErrRejected) && strings.Contains(failure.Message, "nothing is updated") {
		return nil
	}
	return err
}
