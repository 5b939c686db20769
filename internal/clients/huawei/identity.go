package huawei

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/internal/clients/wire"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const (
	opListProjects = "KeystoneListProjects"
	// keySeconds is the life of the temporary keys that the driver asks for.
	keySeconds = 3600
)

type keySource func(context.Context) (wire.Keys, error)

func fixedKeys(keys wire.Keys) keySource {
	return func(context.Context) (wire.Keys, error) { return keys, nil }
}

func (d *adapter) keySource() keySource {
	c := d.account.Credentials
	keys := fixedKeys(wire.Keys{ID: c.AccessKeyID, Secret: c.SecretAccessKey, Token: c.SecurityToken})
	if c.WebIdentity != nil {
		keys = wire.Renew(d.exchangeToken).Get
	}
	if c.Role == nil {
		return keys
	}
	return wire.Renew(func(ctx context.Context) (wire.Keys, error) {
		base, err := keys(ctx)
		if err != nil {
			return wire.Keys{}, err
		}
		return d.assumeAgency(ctx, base)
	}).Get
}

// assumeAgency names the caller's domain only if IAM refuses without it, since the lookup needs a right of its own.
func (d *adapter) assumeAgency(ctx context.Context, base wire.Keys) (wire.Keys, error) {
	const operation = "CreateTemporaryAccessKeyByAgency"
	role := d.account.Credentials.Role
	identity := keyIdentity{Methods: []string{"assume_role"}, Agency: agency{Name: role.Name, Domain: role.DomainName, Seconds: keySeconds}}
	keys, err := d.temporaryKeys(ctx, base, operation, identity, nil)
	if errors.Is(err, driver.ErrDenied) {
		if header := d.domainHeader(ctx, base); header != nil {
			return d.temporaryKeys(ctx, base, operation, identity, header)
		}
	}
	return keys, err
}

// domainHeader names the keys' account, as Huawei's SDK does to global services. It is nil if IAM will not say.
func (d *adapter) domainHeader(ctx context.Context, keys wire.Keys) map[string]string {
	projects, err := d.projectsOf(ctx, keys, url.Values{"name": {d.account.Region}})
	if err != nil || len(projects) == 0 || !model.ValidID(projects[0].Domain) {
		return nil
	}
	return map[string]string{"X-Domain-Id": projects[0].Domain}
}

type keyIdentity struct {
	Methods []string `json:"methods"`
	Agency  agency   `json:"assume_role,omitzero"`
	Token   token    `json:"token,omitzero"`
}

type agency struct {
	Name    string `json:"agency_name"`
	Domain  string `json:"domain_name"`
	Seconds int    `json:"duration_seconds"`
}

type token struct {
	ID      string `json:"id"`
	Seconds int    `json:"duration_seconds,omitempty"`
}

type authRequest struct {
	Auth auth `json:"auth"`
}

type auth struct {
	Identity keyIdentity `json:"identity,omitzero"`
	IDToken  token       `json:"id_token,omitzero"`
}

// exchangeToken trades an OIDC token for an IAM token, and that for keys.
func (d *adapter) exchangeToken(ctx context.Context) (wire.Keys, error) {
	const operation = "CreateTokenWithIdToken"
	web := d.account.Credentials.WebIdentity
	secret, err := web.Token()
	if err != nil {
		return wire.Keys{}, refuse(driver.ErrDenied, operation, "cannot read the web identity token: %v", err)
	}
	idToken := strings.TrimSpace(string(secret))
	var iamToken string
	err = d.doAs(ctx, wire.Keys{}, call{
		operation: operation, service: iam, method: http.MethodPost, path: "/v3.0/OS-AUTH/id-token/tokens",
		header:  map[string]string{"X-Idp-Id": web.ProviderID},
		body:    authRequest{auth{IDToken: token{ID: idToken}}},
		secrets: []string{idToken},
		read: func(_ []byte, header http.Header) bool {
			iamToken = header.Get("X-Subject-Token")
			return iamToken != ""
		},
	})
	if err != nil {
		return wire.Keys{}, err
	}
	return d.temporaryKeys(ctx, wire.Keys{}, "CreateTemporaryAccessKeyByToken", keyIdentity{
		Methods: []string{"token"},
		Token:   token{ID: iamToken, Seconds: keySeconds},
	}, nil)
}

func (d *adapter) temporaryKeys(ctx context.Context, base wire.Keys, operation string, identity keyIdentity, header map[string]string) (wire.Keys, error) {
	var reply struct {
		Credential struct {
			ID      string       `json:"access"`
			Secret  model.Secret `json:"secret"`
			Token   model.Secret `json:"securitytoken"`
			Expires time.Time    `json:"expires_at"`
		} `json:"credential"`
	}
	keys := &reply.Credential
	err := d.doAs(ctx, base, call{
		operation: operation, service: iam, method: http.MethodPost, path: "/v3.0/OS-CREDENTIAL/securitytokens",
		header:  header,
		body:    authRequest{auth{Identity: identity}},
		secrets: []string{identity.Token.ID},
		read:    into(&reply, func() bool { return keys.ID != "" && keys.Secret != "" && keys.Token != "" && !keys.Expires.IsZero() }),
	})
	return wire.Keys(*keys), err
}

func (d *adapter) Identity(ctx context.Context) (driver.Identity, error) {
	id, err := d.projectID(ctx)
	if err != nil {
		return driver.Identity{}, err
	}
	return driver.Identity{Region: d.account.Region, Account: id, Key: wire.MarkKey(d.account.Credentials)}, nil
}

// projectID returns the given project, or else the region's own, which it looks up once.
func (d *adapter) projectID(ctx context.Context) (string, error) {
	if err := d.projectLock.Acquire(ctx, 1); err != nil {
		return "", err
	}
	defer d.projectLock.Release(1)
	if d.project != "" {
		return d.project, nil
	}
	region := d.account.Region
	projects, err := d.projects(ctx, url.Values{"name": {region}})
	if err != nil {
		return "", err
	}
	projects = slices.DeleteFunc(projects, func(p project) bool { return p.Name != region || !model.ValidID(p.ID) })
	if len(projects) != 1 {
		return "", refuse(driver.ErrDenied, opListProjects, "the account has %d projects named %s: check the region, or set projectID", len(projects), region)
	}
	d.project = projects[0].ID
	return d.project, nil
}

// checkProject proves that a given project id is one of these keys' projects
// in the region. Otherwise "not found" may only mean "not yours".
func (d *adapter) checkProject(ctx context.Context) error {
	a := d.account
	if a.ProjectID == "" {
		return nil
	}
	projects, err := d.projects(ctx, nil)
	if err != nil {
		return fmt.Errorf("CCE does not know the cluster, and projectID could not be confirmed: %w", err)
	}
	for _, p := range projects {
		// A subproject is named region_name.
		if region, _, _ := strings.Cut(p.Name, "_"); p.ID == a.ProjectID && region == a.Region {
			return nil
		}
	}
	return refuse(driver.ErrDenied, opListProjects, "projectID %s is not a project of these credentials in %s", a.ProjectID, a.Region)
}

type project struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Domain string `json:"domain_id"`
}

func (d *adapter) projects(ctx context.Context, query url.Values) ([]project, error) {
	keys, err := d.keys(ctx)
	if err != nil {
		return nil, err
	}
	return d.projectsOf(ctx, keys, query)
}

func (d *adapter) projectsOf(ctx context.Context, keys wire.Keys, query url.Values) ([]project, error) {
	var reply struct {
		Projects []project `json:"projects"`
	}
	err := d.doAs(ctx, keys, call{
		operation: opListProjects, service: iam, method: http.MethodGet, path: "/v3/projects", query: query,
		read: into(&reply, func() bool { return reply.Projects != nil }),
	})
	return reply.Projects, err
}
