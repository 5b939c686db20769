package huawei

import (
	"errors"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func TestErrorKinds(t *testing.T) {
	coded := func(status int, code string) reply {
		return reply{status: status, body: `{"errorCode":"` + code + `","error_code":"CCE_CM.0004","message":"why"}`}
	}
	for name, tc := range map[string]struct {
		reply reply
		want  error
	}{
		"Invalid":       {coded(400, "CCE.01400001"), nodepool.ErrRejected},
		"Quota":         {coded(400, "CCE.01400009"), nodepool.ErrQuota},
		"SoldOut":       {reply{status: 400, body: `{"errorCode":"CCE.01400001","error_code":"CCE_CM.0021"}`}, nodepool.ErrQuota},
		"ClusterScales": {coded(400, "CCE.01400023"), nodepool.ErrBusy},
		"BadSignature":  {reply{status: 401, body: `{"error_code":"APIGW.0301"}`}, nodepool.ErrDenied},
		"Forbidden":     {coded(403, "CCE.01403001"), nodepool.ErrDenied},
		"NodeState":     {coded(403, "CCE.01403006"), nodepool.ErrBusy},
		"PoolState":     {coded(403, "CCE.01403004"), nodepool.ErrBusy},
		"OtherQuota":    {coded(400, "CCE.01400019"), nodepool.ErrQuota},
		"Missing":       {coded(404, "CCE.01404001"), nodepool.ErrRejected},
		"NoRoute":       {reply{status: 404, body: noRouteBody}, nodepool.ErrOutcomeUnknown},
		"NameTaken":     {coded(409, "CCE.01409001"), nodepool.ErrBusy},
		"Locked":        {coded(429, "CCE.01429002"), nodepool.ErrBusy},
		"Throttled":     {coded(429, "APIGW.0308"), nodepool.ErrThrottled},
		"Internal":      {coded(500, "CCE.01400009"), nodepool.ErrOutcomeUnknown},
		"ProxyPage":     {reply{status: 502, body: "<html>"}, nodepool.ErrOutcomeUnknown},
		"ProxyRefusal":  {reply{status: 403, body: "<html>"}, nodepool.ErrOutcomeUnknown},
		"Redirect":      {reply{status: 307}, nodepool.ErrOutcomeUnknown},
		"Reset":         {reply{err: syscall.ECONNRESET}, nodepool.ErrOutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			d, cloud := answering(t, tc.reply)
			if _, err := d.Create(t.Context(), normalize(specOf(t, ``), nil)); !errors.Is(err, tc.want) || len(cloud.sent) != 1 {
				t.Errorf("got %v after %d calls, want %v after 1", err, len(cloud.sent), tc.want)
			}
		})
	}
}

func TestErrorTextHoldsNothingThatVaries(t *testing.T) {
	for want, r := range map[string]reply{
		"outcome unknown: connection reset by peer":       {err: &net.OpError{Op: "read", Source: &net.TCPAddr{Port: 50123}, Err: syscall.ECONNRESET}},
		"outcome unknown: cannot resolve cce":             {err: &net.DNSError{Name: "cce", Err: "read udp :50123"}},
		"outcome unknown: HTTP 502 without an error code": {status: 502, body: "<html>12:00</html>"},
		"credentials refused: APIGW.0301: request (hidden) signed at fails": {
			status: 401, body: `{"error_code":"APIGW.0301","request_id":"abc123","error_msg":"request abc123 signed at 20270102T120000Z fails, canonicalRequest:GET|x"}`,
		},
	} {
		d, _ := answering(t, r)
		if _, err := d.List(t.Context(), "c1"); err == nil || err.Error() != "ListNodePools: "+want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestThrottledWritesLeaveReadsAlone(t *testing.T) {
	d, cloud, pool := livePool{}.open(t, reply{status: 429, header: http.Header{"Retry-After": {"56.5"}}}, livePool{}.reply())
	equal(t, "wait", nodepool.RetryAfter(d.Delete(t.Context(), pool)), 56500*time.Millisecond)
	if err := d.Delete(t.Context(), pool); !errors.Is(err, nodepool.ErrThrottled) || len(cloud.sent) != 1 {
		t.Errorf("got %v after %d calls, want ErrThrottled and no second call", err, len(cloud.sent))
	}
	_, err := d.List(t.Context(), "c1")
	check(t, err)
}

func TestAbsenceMustBeProved(t *testing.T) {
	missing, noRoute := reply{status: 404, body: notFoundBody}, reply{status: 404, body: noRouteBody}
	projects := func(id, name string) reply {
		return reply{body: `{"projects":[{"id":"` + id + `","name":"` + name + `"}]}`}
	}
	for name, tc := range map[string]struct {
		replies []reply
		want    error
	}{
		"Proved":             {[]reply{missing, missing, projects("project-1", "cn-north-4")}, nodepool.ErrClusterNotFound},
		"ProvedInSubproject": {[]reply{missing, missing, projects("project-1", "cn-north-4_dev")}, nodepool.ErrClusterNotFound},
		"AnotherAccount":     {[]reply{missing, missing, projects("project-2", "cn-north-4")}, nodepool.ErrDenied},
		"AnotherRegion":      {[]reply{missing, missing, projects("project-1", "cn-east-3")}, nodepool.ErrDenied},
		"ProjectUnconfirmed": {[]reply{missing, missing, {status: 403, body: `{"error":{"code":403,"message":"no"}}`}}, nodepool.ErrDenied},
		"ClusterExists":      {[]reply{missing, {}}, nodepool.ErrBusy},
		"GatewayOnList":      {[]reply{noRoute}, nodepool.ErrOutcomeUnknown},
		"GatewayOnCluster":   {[]reply{missing, noRoute}, nodepool.ErrOutcomeUnknown},
		"CodeUnderA500":      {[]reply{missing, {status: 500, body: notFoundBody}}, nodepool.ErrOutcomeUnknown},
		"EmptyList":          {[]reply{{body: `{"kind":"List","items":[]}`}}, nil},
		"NullList":           {[]reply{{body: `{"kind":"List","items":null}`}}, nil},
		"DefaultPoolAlone":   {[]reply{{body: `{"items":[{"metadata":{"uid":"DefaultPool"}}]}`}}, nil},
		"NullOfNoKind":       {[]reply{{body: `{"items":null}`}}, nodepool.ErrOutcomeUnknown},
		"NoItems":            {[]reply{{body: `{"kind":"List"}`}}, nodepool.ErrOutcomeUnknown},
		"NoBody":             {[]reply{{}}, nodepool.ErrOutcomeUnknown},
		"CutOff":             {[]reply{{body: livePool{}.reply().body[:90]}}, nodepool.ErrOutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			d, cloud := answering(t, tc.replies...)
			if pools, err := d.List(t.Context(), "c1"); !errors.Is(err, tc.want) || len(pools) > 0 {
				t.Errorf("got %d pools and %v, want none and %v", len(pools), err, tc.want)
			}
			equal(t, "calls", len(cloud.sent), len(tc.replies))
		})
	}
}

func TestNoIDSteersARequest(t *testing.T) {
	d, cloud, pool := livePool{}.open(t)
	for _, id := range []string{"", "../c2", "c1?x=", "c1/nodes"} {
		_, listErr := d.List(t.Context(), id)
		stranger := pool
		stranger.Status.ID = id
		for _, err := range []error{listErr, d.Delete(t.Context(), stranger), d.RemoveNodes(t.Context(), pool, []driver.Node{{ID: id}})} {
			if !errors.Is(err, nodepool.ErrRejected) {
				t.Errorf("id %q: got %v, want ErrRejected", id, err)
			}
		}
	}
	equal(t, "calls", cloud.lines(), nil)
}

func TestEndpointsAndProjectLookup(t *testing.T) {
	for name, tc := range map[string]struct {
		region, endpoint string
		site             nodepool.Site
		iam, cce         string
	}{
		"China":         {region: "cn-north-4", iam: "https://iam.myhuaweicloud.com", cce: "https://cce.cn-north-4.myhuaweicloud.com"},
		"International": {region: "ae-ad-1", site: nodepool.SiteInternational, iam: "https://iam.ae-ad-1.myhuaweicloud.com", cce: "https://cce.ae-ad-1.myhuaweicloud.com"},
		"Private":       {region: "cn-east-3", site: nodepool.SitePrivate, iam: "https://iam.cn-east-3.myhuaweicloud.com", cce: "https://cce.cn-east-3.myhuaweicloud.com"},
		"Europe":        {region: "eu-west-101", iam: "https://iam.eu-west-101.myhuaweicloud.eu", cce: "https://cce.eu-west-101.myhuaweicloud.eu"},
		"Given":         {region: "cn-north-4", endpoint: "http://127.0.0.1:1/", iam: "http://127.0.0.1:1", cce: "http://127.0.0.1:1"},
	} {
		t.Run(name, func(t *testing.T) {
			cloud := &canned{replies: []reply{{body: `{"projects":[{"id":"other","name":"MOS"},{"id":"project-1","name":"` + tc.region + `"}]}`}, livePool{}.reply()}}
			account := cloud.account()
			account.Region, account.Site, account.Endpoint, account.ProjectID = tc.region, tc.site, tc.endpoint, ""
			d := newDriver(t, account)
			identity, err := d.Identity(t.Context())
			check(t, err)
			_, err = d.List(t.Context(), "c1")
			check(t, err)
			equal(t, "account", identity.Account, "project-1")
			equal(t, "lookup", cloud.sent[0].URL.String(), tc.iam+"/v3/projects?name="+tc.region)
			equal(t, "list", cloud.sent[1].URL.String(), tc.cce+clusterPath+"/nodepools?advanceStatus=true&errorStatus=true")
		})
	}
}

func TestWebIdentityAndAgencyAreRenewed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		exchange := func(id string) []reply {
			keys := func(id string) reply {
				expires := time.Now().Add(time.Hour).UTC().Format("2006-01-02T15:04:05.000000Z")
				return reply{status: 201, body: `{"credential":{"access":"` + id + `","secret":"s","securitytoken":"token-` + id + `","expires_at":"` + expires + `"}}`}
			}
			return []reply{{status: 201, header: http.Header{"X-Subject-Token": {"iam-token"}}}, keys("web"), keys(id), livePool{}.reply()}
		}
		cloud := &canned{}
		account := cloud.account()
		account.Credentials = nodepool.Credentials{
			WebIdentity: &nodepool.WebIdentity{ProviderID: "idp", Token: func() (nodepool.Secret, error) { return "jwt\n", nil }},
			Role:        &nodepool.Role{Name: "ops", DomainName: "corp"},
		}
		d := newDriver(t, account)
		listAs := func(id string, replies ...reply) {
			cloud.replies, cloud.sent = replies, nil
			_, err := d.List(t.Context(), "c1")
			check(t, err)
			equal(t, "calls", len(cloud.sent), len(replies))
			equal(t, "token", cloud.sent[len(replies)-1].Header.Get("X-Security-Token"), "token-"+id)
		}
		listAs("first", exchange("first")...)
		equal(t, "provider", cloud.sent[0].Header.Get("X-Idp-Id"), "idp")
		equalJSON(t, cloud.sent[0].body, `{"auth":{"id_token":{"id":"jwt"}}}`)
		equalJSON(t, cloud.sent[1].body, `{"auth":{"identity":{"methods":["token"],"token":{"id":"iam-token","duration_seconds":3600}}}}`)
		equalJSON(t, cloud.sent[2].body, `{"auth":{"identity":{"methods":["assume_role"],"assume_role":{"agency_name":"ops","domain_name":"corp","duration_seconds":3600}}}}`)
		equal(t, "agency's caller", cloud.sent[2].Header.Get("X-Security-Token"), "token-web")

		time.Sleep(29 * time.Minute)
		listAs("first", livePool{}.reply())
		time.Sleep(2 * time.Minute)
		listAs("second", exchange("second")...)
	})
}

func TestRefusedWebTokenIsNotQuoted(t *testing.T) {
	cloud := &canned{replies: []reply{{echo: true}}}
	account := cloud.account()
	account.Credentials = nodepool.Credentials{WebIdentity: &nodepool.WebIdentity{ProviderID: "idp", Token: func() (nodepool.Secret, error) { return "jwt-marker", nil }}}
	if _, err := newDriver(t, account).List(t.Context(), "c1"); !errors.Is(err, nodepool.ErrDenied) || strings.Contains(err.Error(), "jwt-marker") {
		t.Errorf("got %v, want ErrDenied without the token", err)
	}
}

func TestNewDriverRefusesBadCredentials(t *testing.T) {
	for want, edit := range map[string]func(*nodepool.Credentials){
		"are required": func(c *nodepool.Credentials) { *c = nodepool.Credentials{} },
		"domain name":  func(c *nodepool.Credentials) { c.Role = &nodepool.Role{Name: "ops"} },
		"no external id": func(c *nodepool.Credentials) {
			c.Role = &nodepool.Role{Name: "ops", DomainName: "corp", ExternalID: "x"}
		},
	} {
		account := new(canned).account()
		edit(&account.Credentials)
		if _, err := NewDriver(account); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
