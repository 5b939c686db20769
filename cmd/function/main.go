// Function serves the composition function behind NodePoolClaim and WorkerPool.
package main

import (
	"errors"

	"github.com/alecthomas/kong"
	sdk "github.com/crossplane/function-sdk-go"

	"github.com/nodepools/provider-nodepool/internal/function"
	"github.com/nodepools/provider-nodepool/internal/version"
)

type flags struct {
	Address        string           `default:":9443" help:"Address to serve gRPC on."`
	TLSCertsDir    string           `name:"tls-certs-dir" env:"TLS_SERVER_CERTS_DIR" help:"Folder with tls.crt, tls.key and the clients' ca.crt."`
	Insecure       bool             `help:"Serve without TLS, as 'crossplane render' needs."`
	MetricsAddress string           `default:":8080" help:"Address to serve Prometheus metrics on, or 0 for none."`
	Debug          bool             `help:"Log every request's outcome."`
	Version        kong.VersionFlag `help:"Print the version."`
}

func main() {
	var f flags
	ctx := kong.Parse(&f, kong.Name("function"),
		kong.Description("Composes NodePools for NodePoolClaims and WorkerPools."),
		kong.Vars{"version": version.Version})
	ctx.FatalIfErrorf(serve(f))
}

func serve(f flags) error {
	if f.Insecure {
		f.TLSCertsDir = ""
	} else if f.TLSCertsDir == "" {
		return errors.New("set --tls-certs-dir or --insecure")
	}
	if f.MetricsAddress == "0" {
		f.MetricsAddress = ""
	}
	log, err := sdk.NewLogger(f.Debug)
	if err != nil {
		return err
	}
	log.Info("Starting", "version", version.Version, "address", f.Address)
	return sdk.Serve(function.New(log),
		sdk.Listen("tcp", f.Address),
		sdk.MTLSCertificates(f.TLSCertsDir),
		sdk.Insecure(f.Insecure),
		sdk.WithMetricsServer(f.MetricsAddress),
		// A request holds up to 50 descriptions and pools, each with its scripts.
		sdk.MaxRecvMessageSize(16<<20))
}
