package tencent

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodepools/provider-nodepool/internal/clients/wire"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func TestClassify(t *testing.T) {
	for kind, failures := range map[error][]string{
		nodepool.ErrThrottled: {"RequestLimitExceeded", "RequestLimitExceeded.UinLimitExceeded", "InternalError.AsCommon Code=RequestLimitExceeded"},
		nodepool.ErrBusy:      {"ResourceUnavailable.NodePoolStateNotNormal", "InternalError.ClusterState", "OperationDenied"},
		nodepool.ErrRejected: {"InvalidParameterValue.Size", "InternalError.Param", "UnknownParameter", "InternalError.ClusterNotFound",
			"ResourceInsufficient.AutoScalingGroupBelowMinSize", "FailedOperation.NodeExistsSecondaryNetworkInterface",
			"ResourceUnavailable.LaunchConfigurationStatusAbnormal", "ResourceUnavailable.ProjectInconsistent",
			"InternalError.AsCommon InternalError.AsCommon: [TencentCloudSDKError] Code=InvalidParameterValue.InvalidSubnetId"},
		nodepool.ErrDenied: {"AuthFailure.SignatureFailure", "InternalError.CamNoAuth", "UnauthorizedOperation",
			"InvalidPermission", "InvalidParameterValue.NoResourcePermission"},
		nodepool.ErrQuota: {"LimitExceeded.LaunchConfigurationQuotaNotEnough", "InvalidAccount.InsufficientBalance",
			"FailedOperation.NetworkScaleError", "InternalError.QuotaMaxClsLimit", "FailedOperation.CvmCommon ResourcesSoldOut.SpecifiedInstanceType"},
		nodepool.ErrOutcomeUnknown: {"InternalError", "FailedOperation", "FailedOperation.NodePoolQueryFailed InvalidParameter", "NeverSeen", "",
			"FailedOperation.AsCommon timed out", "FailedOperation.AsCommon Code=InternalError, after InvalidParameter"},
	} {
		for _, failure := range failures {
			code, message, _ := strings.Cut(failure, " ")
			if got := classify(code, message); !errors.Is(got, kind) {
				t.Errorf("classify(%q, %q) = %v, want %v", code, message, got, kind)
			}
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestFailedCalls(t *testing.T) {
	answer := func(status int, body string, header ...string) transportFunc {
		return func(*http.Request) (*http.Response, error) {
			response := respond(status, body)
			if len(header) > 0 {
				response.Header.Set(header[0], header[1])
			}
			return response, nil
		}
	}
	fail := func(err error) transportFunc { return func(*http.Request) (*http.Response, error) { return nil, err } }
	refuse := func(code, message string) string {
		return `{"Response":{"RequestId":"r-1",` + refusal(code, message) + `}}`
	}
	unknown := func(message string) nodepool.CloudError {
		return nodepool.CloudError{Kind: nodepool.ErrOutcomeUnknown, Message: message}
	}
	unreadable := unknown("the reply is incomplete or unreadable")
	type testCase struct {
		transport transportFunc
		want      nodepool.CloudError
	}
	each(t, map[string]testCase{
		"HTMLPage":     {answer(502, "<html>bad gateway</html>"), unknown("HTTP 502")},
		"HTMLWith200":  {answer(200, "<html>log in</html>"), unreadable},
		"Truncated":    {answer(200, `{"Response":{"AccountId":"1","Requ`), unreadable},
		"EmptyObject":  {answer(200, `{}`), unreadable},
		"NullResponse": {answer(200, `{"Response":null}`), unreadable},
		"NoRequestID":  {answer(200, `{"Response":{"AccountId":"1"}}`), unreadable},
		"Redirect":     {answer(307, "", "Location", "https://example.com/"), unknown("refused a redirect (HTTP 307)")},
		"Endless": {func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(endless{})}, nil
		}, unknown("http: request body too large")},
		"Hangs": {func(r *http.Request) (*http.Response, error) {
			<-r.Context().Done()
			return nil, r.Context().Err()
		}, unknown("no reply in time")},
		"ResetNamesNoPort": {
			fail(&net.OpError{Op: "read", Source: &net.TCPAddr{Port: 54321}, Err: os.NewSyscallError("read", syscall.ECONNRESET)}),
			unknown(syscall.ECONNRESET.Error()),
		},
		"NoSuchHost": {fail(&net.DNSError{Name: "sts.example", Err: "read udp :54321"}), unknown("cannot resolve sts.example")},
		"HTTP429": {answer(429, "slow down", "Retry-After", "7"),
			nodepool.CloudError{Kind: nodepool.ErrThrottled, Message: "HTTP 429", RetryAfter: 7 * time.Second}},
		"RefusalUnder500ProvesNothing": {answer(500, refuse("InvalidParameter", "no")),
			nodepool.CloudError{Kind: nodepool.ErrOutcomeUnknown, Code: "InvalidParameter", Message: "no", RequestID: "r-1"}},
		"InnerRequestIDIsDropped": {answer(200, refuse("InvalidParameter", "bad subnet, RequestId=0a1b2c3d-0000-4000-8000-000000000001")),
			nodepool.CloudError{Kind: nodepool.ErrRejected, Code: "InvalidParameter", Message: "bad subnet", RequestID: "r-1"}},
		"ClockSkewNamesNoTime": {answer(200, refuse("AuthFailure.SignatureExpire", "1700000000 is too old")),
			nodepool.CloudError{Kind: nodepool.ErrDenied, Code: "AuthFailure.SignatureExpire", Message: "this machine's clock is more than five minutes off", RequestID: "r-1"}},
	}, func(t *testing.T, tc testCase) {
		calls := 0
		_, err := driverFor(t, accountOn(transportFunc(func(r *http.Request) (*http.Response, error) {
			calls++
			return tc.transport(r)
		}))).Identity(t.Context())
		tc.want.Operation = "GetCallerIdentity"
		if got, ok := errors.AsType[*nodepool.CloudError](err); !ok || *got != tc.want || calls != 1 {
			t.Errorf("after %d calls got %#v, want %#v after one", calls, err, tc.want)
		}
	})
}

func TestAFinanceRegionHasItsOwnHosts(t *testing.T) {
	cloud := &canned{replies: replies{"GetCallerIdentity": {`"AccountId":"1"`}}}
	account := accountOn(cloud)
	account.Region = "ap-shanghai-fsi"
	_, err := driverFor(t, account).Identity(t.Context())
	must(t, err)
	same(t, "url", "https://sts.ap-shanghai-fsi.tencentcloudapi.com/", cloud.calls[0].url)
}

func TestEndedContextMakesNoCall(t *testing.T) {
	cloud, d := cloudWith(t, nil)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := d.List(ctx, "cls-1"); !errors.Is(err, context.Canceled) {
		t.Errorf("List = %v, want the context's error", err)
	}
	cloud.expect(t)
}

func TestEchoedRequestsHoldNoSecret(t *testing.T) {
	const password, script, token = "Marker&Pass-1", "echo \"marker-script\" > /tmp/x\n", "marker-session-token"
	spec := specOf(t, minimalSpec)
	spec.Login, spec.Scripts.PostInstall = nodepool.Login{Password: password}, script
	update := func(field nodepool.Field) func(*testing.T, nodepool.Driver) error {
		return func(t *testing.T, d nodepool.Driver) error {
			_, err := d.Update(t.Context(), driver.Update{Target: spec, Changed: []nodepool.Field{field}})
			return err
		}
	}
	each(t, map[string]func(*testing.T, nodepool.Driver) error{
		"Password": update(nodepool.FieldPassword),
		"Script":   update(fieldPostInstall),
		"Create": func(t *testing.T, d nodepool.Driver) error {
			_, err := d.Create(t.Context(), spec)
			return err
		},
	}, func(t *testing.T, write func(*testing.T, nodepool.Driver) error) {
		account := accountOn(transportFunc(func(r *http.Request) (*http.Response, error) {
			body, err := io.ReadAll(r.Body)
			members := refusal("InvalidParameter", fmt.Sprint(r.Header.Get("X-TC-Token"), r.Header.Get("Authorization"), secretKey, string(body)))
			if r.Header.Get("X-TC-Action") == "DescribeClusters" {
				members = oneCluster
			}
			return respond(http.StatusOK, `{"Response":{"RequestId":"r-1",`+members+`}}`), err
		}))
		account.Credentials.SecurityToken = token
		err := write(t, driverFor(t, account))
		if !errors.Is(err, nodepool.ErrRejected) {
			t.Fatalf("got %v, want a rejection", err)
		}
		for _, secret := range []string{"marker", "Marker", "Pass-1", base64.StdEncoding.EncodeToString([]byte(script))[:16]} {
			if strings.Contains(err.Error(), secret) {
				t.Errorf("%q is in %v", secret, err)
			}
		}
	})
}

func TestEndpoints(t *testing.T) {
	type testCase struct {
		site           nodepool.Site
		endpoint, want string
	}
	each(t, map[string]testCase{
		"Default":       {want: "https://sts.tencentcloudapi.com/"},
		"China":         {site: nodepool.SiteChina, want: "https://sts.tencentcloudapi.com/"},
		"International": {site: nodepool.SiteInternational, want: "https://sts.intl.tencentcloudapi.com/"},
		"Private":       {site: nodepool.SitePrivate, want: "https://sts.internal.tencentcloudapi.com/"},
		"Endpoint":      {site: nodepool.SitePrivate, endpoint: "http://127.0.0.1:8443/", want: "http://127.0.0.1:8443/"},
	}, func(t *testing.T, tc testCase) {
		cloud := &canned{replies: replies{"GetCallerIdentity": {`"AccountId":"100","UserId":"200"`}}}
		account := accountOn(cloud)
		account.Site, account.Endpoint = tc.site, tc.endpoint
		identity, err := driverFor(t, account).Identity(t.Context())
		must(t, err)
		same(t, "identity", driver.Identity{Region: "ap-guangzhou", Account: "100", Key: wire.MarkKey(account.Credentials)}, identity)
		same(t, "url", tc.want, cloud.calls[0].url)
		same(t, "region", "ap-guangzhou", cloud.calls[0].header.Get("X-TC-Region"))
	})
}

func TestRefusedAccounts(t *testing.T) {
	web := &nodepool.WebIdentity{ProviderID: "oidc", Token: func() (nodepool.Secret, error) { return "jwt", nil }}
	for want, edit := range map[string]func(*nodepool.Account){
		"accessKeyID":  func(a *nodepool.Account) { a.Credentials = nodepool.Credentials{} },
		"region":       func(a *nodepool.Account) { a.Region = "example.com/" },
		"projectID":    func(a *nodepool.Account) { a.ProjectID = "p" },
		"needs a role": func(a *nodepool.Account) { a.Credentials = nodepool.Credentials{WebIdentity: web} },
		"domain name":  func(a *nodepool.Account) { a.Credentials.Role = &nodepool.Role{Name: "r", DomainName: "d"} },
		"external id": func(a *nodepool.Account) {
			a.Credentials = nodepool.Credentials{WebIdentity: web, Role: &nodepool.Role{Name: "r", ExternalID: "x"}}
		},
	} {
		account := accountOn(&canned{})
		edit(&account)
		if d, err := NewDriver(account); d != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("NewDriver = %v, %v; want an error about %q", d, err, want)
		}
	}
}

func TestRolesAreAssumedAndRenewed(t *testing.T) {
	type testCase struct {
		credentials    nodepool.Credentials
		action, signer string
		first, second  string
	}
	exchanges := 0
	each(t, map[string]testCase{
		"Keys": {
			credentials: nodepool.Credentials{AccessKeyID: keyID + "\n", SecretAccessKey: secretKey, Role: &nodepool.Role{Name: "arn", ExternalID: "x"}},
			action:      "AssumeRole", signer: "Credential=" + keyID + "/", first: `"ExternalId":"x"`, second: `"ExternalId":"x"`,
		},
		"WebIdentity": {
			credentials: nodepool.Credentials{Role: &nodepool.Role{Name: "arn"}, WebIdentity: &nodepool.WebIdentity{
				ProviderID: "oidc",
				Token: func() (nodepool.Secret, error) {
					exchanges++
					return nodepool.Secret(fmt.Sprintln("jwt", exchanges)), nil
				},
			}},
			action: "AssumeRoleWithWebIdentity", signer: "SKIP",
			first: `"ProviderId":"oidc","WebIdentityToken":"jwt 1"`, second: `"ProviderId":"oidc","WebIdentityToken":"jwt 2"`,
		},
	}, func(t *testing.T, tc testCase) {
		keys := func(n int) string {
			return fmt.Sprintf(`"Credentials":{"TmpSecretId":"id-%d","TmpSecretKey":"key","Token":"token-%[1]d"},"ExpiredTime":%d`,
				n, time.Now().Add(time.Duration(2*n)*time.Hour).Unix())
		}
		cloud := &canned{replies: replies{tc.action: {keys(1), keys(2)}, "GetCallerIdentity": {`"AccountId":"100"`}}}
		account := accountOn(cloud)
		account.Credentials = tc.credentials
		d := driverFor(t, account)
		for range 3 {
			_, err := d.Identity(t.Context())
			must(t, err)
			time.Sleep(40 * time.Minute)
		}
		calls, identify := cloud.calls, call{"GetCallerIdentity", `{}`}
		const role = `"RoleArn":"arn","RoleSessionName":"provider-nodepool"`
		cloud.expect(t, call{tc.action, object(role, tc.first)}, identify, identify, call{tc.action, object(role, tc.second)}, identify)
		for i, signer := range []string{tc.signer, "=id-1/", "=id-1/", tc.signer, "=id-2/"} {
			if got := calls[i].header.Get("Authorization"); !strings.Contains(got, signer) {
				t.Errorf("call %d is signed %q, want %q", i, got, signer)
			}
		}
		same(t, "token", "token-2", calls[4].header.Get("X-TC-Token"))
	})
}

func TestARefusedRoleIsDenied(t *testing.T) {
	cloud := &canned{replies: replies{"AssumeRoleWithWebIdentity": {refusal("InvalidParameter.WebIdentityTokenError", "bad marker-jwt")}}}
	account := accountOn(cloud)
	account.Credentials = nodepool.Credentials{
		Role:        &nodepool.Role{Name: "arn"},
		WebIdentity: &nodepool.WebIdentity{ProviderID: "oidc", Token: func() (nodepool.Secret, error) { return "marker-jwt", nil }},
	}
	if _, err := driverFor(t, account).List(t.Context(), "cls-1"); !errors.Is(err, nodepool.ErrDenied) || strings.Contains(err.Error(), "marker") {
		t.Errorf("List = %v, want a denial without the token", err)
	}
	same(t, "calls", []string{"AssumeRoleWithWebIdentity"}, cloud.actions())
}

func TestCallsKeepToTheRateLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud, d := cloudWith(t, replies{"GetCallerIdentity": {`"AccountId":"100"`}})
		for start := time.Now(); time.Since(start) < time.Second-100*time.Millisecond; {
			_, err := d.Identity(t.Context())
			must(t, err)
		}
		if len(cloud.calls) > 20 {
			t.Errorf("%d calls within a second, want at most 20", len(cloud.calls))
		}
	})
}
