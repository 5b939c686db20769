// Package tencent connects package nodepool to Tencent Kubernetes Engine (TKE).
package tencent

import (
	"github.com/nodepools/provider-nodepool/internal/clients/tencent"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// NewDriver returns a driver for the account's regular TKE node pools. It makes no network call.
func NewDriver(account nodepool.Account) (nodepool.Driver, error) {
	return tencent.NewDriver(account)
}

// Rules describes TKE, for checking and planning without credentials.
func Rules() *nodepool.Rules { return tencent.Rules() }
