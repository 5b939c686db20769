package sim_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/auth/signer"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/core/request"
	"github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common"
	tcerrors "github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common/errors"
	tchttp "github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common/http"
	"github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common/profile"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
)

const (
	endpoint = "127.0.0.1:1" // Never dialled: every request goes to the in-process transport.
	settled  = time.Second
)

// A user calls the simulator with requests that the vendors' SDKs sign.
type user struct {
	*sim.Sim
	t      *testing.T
	ctx    context.Context
	via    http.RoundTripper
	key    sim.Key
	region string
	header map[string]string
}

func newUser(t *testing.T, s *sim.Sim) user {
	return user{Sim: s, t: t, ctx: t.Context(), via: s, key: sim.Key{ID: sim.AccessKey, Secret: sim.SecretKey}, region: sim.TencentRegion}
}

// scenario runs a subtest on a virtual clock. Its traffic is kept for the contract check.
func scenario(t *testing.T, name string, opts sim.Options, run func(*testing.T, user)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { run(t, newUser(t, simtest.New(t, opts))) })
	})
}

// misuse is scenario for requests that break the contract on purpose.
func misuse(t *testing.T, name string, run func(*testing.T, user)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { run(t, newUser(t, sim.New(sim.Options{}))) })
	})
}

// A result is a reply. Its code is empty on success.
type result struct {
	t      *testing.T
	code   string
	status int
	header http.Header
	body   []byte
}

func (r result) is(code string) result {
	r.t.Helper()
	if r.code != code {
		r.t.Fatalf("code = %q, want %q; reply: %s", r.code, code, r.body)
	}
	return r
}

func (r result) ok() result {
	r.t.Helper()
	return r.is("")
}

// at returns the member at a dotted path, in which a digit is an index. Strings lose their quotes.
func (r result) at(path string) string {
	raw := json.RawMessage(r.body)
	for step := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if i := int(step[0] - '0'); json.Unmarshal(raw, &list) == nil && i < len(list) {
			raw = list[i]
		} else if json.Unmarshal(raw, &object) == nil {
			raw = object[step]
		} else {
			return ""
		}
	}
	return strings.Trim(string(raw), `"`)
}

// has takes pairs of a path and its value.
func (r result) has(pairs ...string) result {
	r.t.Helper()
	r.ok()
	for i := 0; i < len(pairs); i += 2 {
		if got := r.at(pairs[i]); got != pairs[i+1] {
			r.t.Errorf("%s = %s, want %s", pairs[i], got, pairs[i+1])
		}
	}
	return r
}

type tencentRequest struct {
	*tchttp.BaseRequest
	body string
}

func (r tencentRequest) MarshalJSON() ([]byte, error) { return []byte(r.body), nil }

type tencentResponse struct {
	tchttp.BaseResponse
	body []byte
}

func (r *tencentResponse) UnmarshalJSON(data []byte) error {
	r.body = bytes.Clone(data)
	return nil
}

var tencentVersions = map[string]string{"tke": "2018-05-25", "as": "2018-04-19", "sts": "2018-08-13", "tat": "2020-10-28", "cwp": "2018-02-28"}

func (u user) tencent(service, action, body string) result {
	u.t.Helper()
	p := profile.NewClientProfile()
	p.HttpProfile.Endpoint, p.HttpProfile.Scheme, p.DisableRegionBreaker = endpoint, "HTTP", true
	client := common.NewCommonClient(common.NewTokenCredential(u.key.ID, u.key.Secret, u.key.Token), u.region, p).WithHttpTransport(u.via)
	service, version, _ := strings.Cut(service, "@")
	req := tencentRequest{(&tchttp.BaseRequest{}).Init().WithApiInfo(service, cmp.Or(version, tencentVersions[service], "2017-03-12"), action), body}
	req.SetContext(u.ctx)
	req.SetSkipSign(u.key.ID == "")
	var resp tencentResponse
	if err := client.Send(req, &resp); err != nil {
		e, ok := errors.AsType[*tcerrors.TencentCloudSDKError](err)
		if !ok {
			u.t.Fatal(err)
		}
		return result{t: u.t, code: e.Code, body: []byte(e.Message)}
	}
	return result{t: u.t, body: []byte(result{body: resp.body}.at("Response"))}
}

const lost = "no reply"

func (u user) huawei(method, target, body string) result {
	u.t.Helper()
	parsed, err := url.Parse(target)
	must(u.t, err)
	b := request.NewHttpRequestBuilder().WithEndpoint("http://"+endpoint).WithMethod(method).WithPath(parsed.Path).
		AddHeaderParam("Content-Type", "application/json").AddHeaderParam("X-Project-Id", sim.HuaweiProject)
	for name, values := range parsed.Query() {
		b.AddQueryParam(name, reflect.ValueOf(values[0]))
	}
	for name, value := range u.header {
		b.AddHeaderParam(name, value)
	}
	if u.key.Token != "" {
		b.AddHeaderParam("X-Security-Token", u.key.Token)
	}
	if body != "" {
		b.WithBody("", body)
	}
	req := b.Build()
	if u.key.ID != "" {
		signed, err := signer.Sign(req, u.key.ID, u.key.Secret)
		must(u.t, err)
		for name, value := range signed {
			req.AddHeaderParam(name, value)
		}
	}
	httpReq, err := req.ConvertRequest()
	must(u.t, err)
	resp, err := u.via.RoundTrip(httpReq.WithContext(u.ctx))
	if err != nil {
		return result{t: u.t, code: lost}
	}
	data, err := io.ReadAll(resp.Body)
	must(u.t, errors.Join(err, resp.Body.Close()))
	r := result{t: u.t, status: resp.StatusCode, header: resp.Header, body: data}
	if r.status >= http.StatusBadRequest {
		r.code = cmp.Or(r.at("errorCode"), r.at("error_code"), resp.Status)
	}
	return r
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (u user) pool(id string) sim.Pool {
	u.t.Helper()
	p, ok := u.Pool(id)
	if !ok {
		u.t.Fatalf("pool %s does not exist", id)
	}
	return p
}

// edited returns text with pairs of old and new parts replaced, and fails if an old part is not there.
func edited(t *testing.T, text string, pairs ...string) string {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if !strings.Contains(text, pairs[i]) {
			t.Fatalf("%s is not in %s", pairs[i], text)
		}
		text = strings.Replace(text, pairs[i], pairs[i+1], 1)
	}
	return text
}

type transportFunc func(*http.Request) (*http.Response, error)

func (f transportFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }
