package source

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"hookloupe/capture"
)

// provider is a provider's API for one account or repository.
type provider interface {
	// newest returns the items that exist now, as far back as overlap before the newest one.
	newest(ctx context.Context, hook string) ([]item, error)
	// fetch passes on the events that at does not cover, oldest first, in batches.
	fetch(ctx context.Context, hook string, at cursor, take func([]fetchedItem) error) error

	hooks(ctx context.Context) ([]hook, error)
	// types returns the smallest set of the provider's types that covers the globs.
	types(globs []string) ([]string, error)
	// create makes a webhook. It calls useSecret as soon as it knows the secret.
	create(ctx context.Context, url string, types []string, useSecret func(string) error) (id string, err error)
	move(ctx context.Context, id, url string) error
	remove(ctx context.Context, id string) error
}

// kind describes one provider that has an API for its events.
type kind struct {
	// usage shows the form of its address, and server is its API.
	usage, server string
	// variables may hold the key. The first that is set is used.
	variables []string
	// parameters are those of its address that only this kind takes.
	parameters []string
	// perHook is set if the provider keeps events for each webhook, and deletes them with it.
	perHook bool
	open    func(a *address, api *api) (provider, error)
}

// kinds is keyed by the scheme of an address, which is also the provider's name.
var kinds = map[string]kind{
	"stripe": {
		usage: "stripe://", server: "https://api.stripe.com",
		variables: []string{"STRIPE_API_KEY", "STRIPE_SECRET_KEY"}, parameters: []string{"live"}, open: openStripe,
	},
	"github": {
		usage: "github://OWNER/REPO", server: "https://api.github.com",
		variables: []string{"GITHUB_TOKEN", "GH_TOKEN"}, parameters: []string{"hook"}, perHook: true, open: openGitHub,
	},
}

// item is an event or a delivery in a provider's list.
type item struct {
	id string
	at time.Time
}

type fetchedItem struct {
	item
	// Fetched has no URL yet.
	capture.Fetched
}

// hook is a webhook at a provider.
type hook struct {
	id, url string
	active  bool
}

// coveringTypes joins the types that each glob needs. No glob means every type.
func coveringTypes(globs []string, typesFor func(glob string) []string) (types []string, _ error) {
	for _, glob := range globs {
		types = append(types, typesFor(glob)...)
	}
	switch {
	case len(globs) == 0 || slices.Contains(globs, "*") || slices.Contains(types, "*"):
		return []string{"*"}, nil
	case len(types) == 0:
		return nil, fmt.Errorf("--events %s matches none of its types; check the spelling", strings.Join(globs, ","))
	}
	slices.Sort(types)
	return slices.Compact(types), nil
}
