package huawei

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const (
	// priceBatch is how many flavors BSS prices in one call.
	priceBatch = 100
	// maxPriceCalls and priceTime bound the search, so that a slow or unreachable BSS holds up no pool.
	maxPriceCalls = 40
	priceTime     = 10 * time.Second

	productSuffix = ".linux"
	measureHours  = 4
)

type priceRequest struct {
	Project  string    `json:"project_id"`
	Products []product `json:"product_infos"`
}

type product struct {
	ID       string `json:"id"`
	Service  string `json:"cloud_service_type"`
	Resource string `json:"resource_type"`
	Spec     string `json:"resource_spec"`
	Region   string `json:"region"`
	Factor   string `json:"usage_factor"`
	Usage    int    `json:"usage_value"`
	Measure  int    `json:"usage_measure_id"`
	Count    int    `json:"subscription_num"`
}

type priceReply struct {
	Results []struct {
		ID        string      `json:"id"`
		Amount    json.Number `json:"amount"`
		ListPrice json.Number `json:"official_website_amount"`
	} `json:"product_rating_results"`
}

// billingEndpoint follows the site where the account is registered, and not the region of its servers.
func billingEndpoint(a driver.Account) string {
	switch {
	case a.Region == "eu-west-101":
		return "https://bss.myhuaweicloud.eu"
	case a.Site == model.SiteInternational, a.Site == model.SitePrivate && !strings.HasPrefix(a.Region, "cn-"):
		return "https://bss-intl.myhuaweicloud.com"
	}
	return "https://bss.myhuaweicloud.com"
}

// contested returns the offers on sale that share their size with another, since only they need a price.
func contested(offers []driver.Offer) []*driver.Offer {
	sizeOf := func(o driver.Offer) driver.Offer { o.InstanceType = ""; return o }
	count := map[driver.Offer]int{}
	for _, o := range offers {
		count[sizeOf(o)]++
	}
	var found []*driver.Offer
	for i, o := range offers {
		if o.OnSale && count[sizeOf(o)] > 1 {
			found = append(found, &offers[i])
		}
	}
	return found
}

// price gives the offers their hourly prices, as far as BSS will tell them. It
// fails only when throttled, since a pool keeps its flavor and the prices will come.
func (d *adapter) price(ctx context.Context, offers []driver.Offer) error {
	batches := slices.Collect(slices.Chunk(contested(offers), priceBatch))
	if len(batches) == 0 {
		return nil
	}
	keys, err := d.keys(ctx)
	if err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(ctx, priceTime)
	defer cancel()
	header := d.domainHeader(brief, keys)
	for calls := 0; len(batches) > 0 && calls < maxPriceCalls; calls++ {
		batch := batches[0]
		batches = batches[1:]
		err := d.rate(brief, header, batch)
		failure, _ := errors.AsType[*driver.CloudError](err)
		switch {
		case errors.Is(err, driver.ErrThrottled):
			return err
		case failure != nil && (failure.Code == "CBC.6006" || failure.Code == "CBC.99006006"):
			batches = append(batches, withoutUnknown(batch, failure.Message)...)
		case err != nil:
			return ctx.Err()
		}
	}
	return nil
}

var productName = regexp.MustCompile(`[\w.-]+` + regexp.QuoteMeta(productSuffix))

// withoutUnknown returns what to ask next of a batch that failed for one flavor: the others if the message names it, or else each half.
func withoutUnknown(batch []*driver.Offer, message string) [][]*driver.Offer {
	named := productName.FindAllString(message, -1)
	rest := slices.DeleteFunc(slices.Clone(batch), func(o *driver.Offer) bool { return slices.Contains(named, o.InstanceType+productSuffix) })
	switch {
	case len(batch) == 1:
		return nil
	case len(rest) > 0 && len(rest) < len(batch):
		return [][]*driver.Offer{rest}
	}
	return [][]*driver.Offer{batch[:len(batch)/2], batch[len(batch)/2:]}
}

func (d *adapter) rate(ctx context.Context, header map[string]string, batch []*driver.Offer) error {
	project, err := d.projectID(ctx)
	if err != nil {
		return err
	}
	body, byID := priceRequest{Project: project}, map[string]*driver.Offer{}
	for _, o := range batch {
		byID[o.InstanceType] = o
		body.Products = append(body.Products, product{
			ID: o.InstanceType, Service: "hws.service.type.ec2", Resource: "hws.resource.type.vm", Spec: o.InstanceType + productSuffix,
			Region: d.account.Region, Factor: "Duration", Usage: 1, Measure: measureHours, Count: 1,
		})
	}
	var reply priceReply
	if err := d.do(ctx, call{
		operation: "ListOnDemandResourceRatings", service: bss, method: http.MethodPost, path: "/v2/bills/ratings/on-demand-resources",
		header: header, body: body, read: into(&reply, func() bool { return reply.Results != nil }),
	}); err != nil {
		return err
	}
	for _, result := range reply.Results {
		if price, err := cmp.Or(result.Amount, result.ListPrice).Float64(); err == nil && price > 0 && byID[result.ID] != nil {
			byID[result.ID].Price = price
		}
	}
	return nil
}
