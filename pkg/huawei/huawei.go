// Package huawei connects the nodepool library to Huawei Cloud CCE.
package huawei

import (
	"github.com/nodepools/provider-nodepool/internal/clients/huawei"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// NewDriver returns a driver for one region of one account. It makes no network call.
func NewDriver(account nodepool.Account) (nodepool.Driver, error) {
	return huawei.NewDriver(account)
}

// Rules describes CCE. It needs no credentials.
func Rules() *nodepool.Rules { return huawei.Rules() }
