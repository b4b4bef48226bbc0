package source

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

type github struct {
	api *api
	// base is the path of the repository's webhooks.
	base string
}

var repository = regexp.MustCompile(`^[\w-]+/\.*[\w-][\w.-]*$`)

func openGitHub(a *address, api *api) (provider, error) {
	if !repository.MatchString(a.resource) {
		return nil, errors.New("name the repository, as in github://OWNER/REPO")
	}
	if _, err := strconv.ParseUint(a.query.Get("hook"), 10, 64); err != nil && a.query.Has("hook") {
		return nil, errors.New("?hook must be the webhook's number, which ends the URL of its settings page")
	}
	api.headers.Set("Accept", "application/vnd.github+json")
	api.headers.Set("X-GitHub-Api-Version", "2022-11-28")
	return github{api, "/repos/" + a.resource + "/hooks"}, nil
}

var nextLink = regexp.MustCompile(`<([^>]*)>[^,<]*\brel="?next\b`)

// eachListed calls visit for each item of a list, until it returns false. Only the query of
// a link to the next page is used, so that the link cannot lead to another server.
func eachListed[T any](ctx context.Context, api *api, path string, visit func(T) bool) error {
	query := url.Values{"per_page": {"100"}}
	for {
		page, header, err := read[[]T](ctx, api, get(path, query))
		if err != nil || slices.ContainsFunc(page, func(listed T) bool { return !visit(listed) }) {
			return err
		}
		link := nextLink.FindStringSubmatch(strings.Join(header.Values("Link"), ","))
		if link == nil || len(page) == 0 {
			return nil
		}
		next, err := url.Parse(link[1])
		if err != nil || next.Query().Encode() == query.Encode() {
			return fmt.Errorf("the link to the next page of %s leads nowhere", path)
		}
		query = next.Query()
	}
}

type githubDelivery struct {
	// ID exceeds 2^53, so it must never pass through a float.
	ID          json.Number
	GUID, Event string
	DeliveredAt time.Time `json:"delivered_at"`
	Request     struct {
		Headers map[string]string
		Payload json.RawMessage
	}
}

// errNoHook is wrapped by the error for a webhook that does not exist.
var errNoHook = errors.New("the webhook is gone")

// deliveries lists a webhook's deliveries, newest first, until more returns false for one.
func (g github) deliveries(ctx context.Context, id string, more func(newest, i item) bool) (items []item, _ error) {
	err := eachListed(ctx, g.api, g.base+"/"+id+"/deliveries", func(d githubDelivery) bool {
		items = append(items, item{d.ID.String(), d.DeliveredAt})
		return more(items[0], items[len(items)-1])
	})
	if hasStatus(err, http.StatusNotFound) { // which is also the response to a token that may not see it
		hooks, listed := g.hooks(ctx)
		if listed == nil && !slices.ContainsFunc(hooks, func(h hook) bool { return h.id == id }) {
			return nil, fmt.Errorf("%w, or %s is not its number", errNoHook, id)
		}
	}
	return items, err
}

func (g github) newest(ctx context.Context, hook string) ([]item, error) {
	return g.deliveries(ctx, hook, func(newest, i item) bool { return newest.at.Sub(i.at) <= overlap+time.Second })
}

// deliveriesPerCommit bounds the calls that are repeated after a kill.
const deliveriesPerCommit = 20

func (g github) fetch(ctx context.Context, hook string, at cursor, take func([]fetchedItem) error) error {
	items, err := g.deliveries(ctx, hook, func(_, i item) bool { return i.at.Unix() >= at.Floor })
	if err != nil {
		return err
	}
	items = slices.DeleteFunc(items, at.covers)
	slices.Reverse(items)
	for chunk := range slices.Chunk(items, deliveriesPerCommit) {
		var batch []fetchedItem
		for _, i := range chunk {
			d, err := g.delivery(ctx, hook, i.id)
			if err != nil {
				return errors.Join(take(batch), err)
			}
			batch = append(batch, d.fetched(i))
		}
		if err := take(batch); err != nil {
			return err
		}
	}
	return nil
}

// delivery gets one delivery. One that was just listed can be missing for a moment.
func (g github) delivery(ctx context.Context, hook, id string) (d githubDelivery, err error) {
	for wait := 250 * time.Millisecond; ; wait *= 2 {
		d, _, err = read[githubDelivery](ctx, g.api, get(g.base+"/"+hook+"/deliveries/"+id, nil))
		if !hasStatus(err, http.StatusNotFound) || wait > 2*time.Second || sleep(ctx, wait) != nil {
			return d, err
		}
	}
}

// fetched rebuilds the request. GitHub has parsed the body, and its compact form is most
// often the one that was signed.
func (d *githubDelivery) fetched(i item) fetchedItem {
	header := http.Header{}
	for name, value := range d.Request.Headers {
		header.Set(name, value)
	}
	header.Del("Content-Length")
	header.Del("Host")
	header.Set("X-GitHub-Delivery", cmp.Or(header.Get("X-GitHub-Delivery"), d.GUID))
	header.Set("X-GitHub-Event", cmp.Or(header.Get("X-GitHub-Event"), d.Event))
	header.Set("Content-Type", cmp.Or(header.Get("Content-Type"), "application/json"))

	fetched := fetchedItem{item: i}
	request := verify.Request{Method: http.MethodPost, Headers: verify.HeadersOf(header)}
	var compact bytes.Buffer
	switch err := json.Compact(&compact, d.Request.Payload); {
	case err != nil || compact.String() == "null":
		fetched.Refusal = "GitHub lists the delivery " + i.id + " without its body; redeliver it there"
	case request.IsForm():
		var form struct{ Payload string }
		_ = json.Unmarshal(compact.Bytes(), &form) // the API may give the form's field, or the JSON in it
		request.Body = []byte("payload=" + url.QueryEscape(cmp.Or(form.Payload, compact.String())))
	default:
		request.Body = compact.Bytes()
	}
	fetched.Event = &event.Event{}
	fetched.Event.SetRequest(request)
	return fetched
}

type githubHook struct {
	ID     json.Number  `json:"id,omitempty"`
	Name   string       `json:"name"`
	Active bool         `json:"active"`
	Events []string     `json:"events"`
	Config githubConfig `json:"config"`
}

type githubConfig struct {
	URL         string `json:"url"`
	ContentType string `json:"content_type,omitempty"`
	Secret      string `json:"secret,omitempty"`
}

func (g github) hooks(ctx context.Context) (hooks []hook, _ error) {
	err := eachListed(ctx, g.api, g.base, func(h githubHook) bool {
		hooks = append(hooks, hook{h.ID.String(), h.Config.URL, h.Active})
		return true
	})
	return hooks, err
}

// githubEvents lists what a repository's webhook can subscribe to.
var githubEvents = strings.Fields(`branch_protection_configuration branch_protection_rule check_run check_suite
	code_scanning_alert commit_comment create custom_property_values delete dependabot_alert deploy_key deployment
	deployment_status discussion discussion_comment fork gollum issue_comment issue_dependencies issues label member meta
	milestone package page_build project project_card project_column public pull_request pull_request_review
	pull_request_review_comment pull_request_review_thread push registry_package release repository repository_advisory
	repository_import repository_ruleset repository_vulnerability_alert secret_scanning_alert
	secret_scanning_alert_location secret_scanning_scan security_and_analysis star status sub_issues team_add watch
	workflow_job workflow_run`)

// types leaves out the action, as in pull_request.opened, since a webhook cannot choose it.
func (github) types(globs []string) ([]string, error) {
	return coveringTypes(globs, func(glob string) []string {
		start, _, isPattern := strings.Cut(strings.ToLower(glob), "*")
		if name, _, hasAction := strings.Cut(start, "."); hasAction || !isPattern {
			return []string{name}
		}
		if start == "" {
			return []string{"*"}
		}
		return slices.DeleteFunc(slices.Clone(githubEvents), func(name string) bool { return !strings.HasPrefix(name, start) })
	})
}

func withJSON[T any](method, path string, value T) call {
	body, _ := json.Marshal(value) // plain data always encodes
	return call{method: method, path: path, contentType: "application/json", body: body}
}

func (g github) create(ctx context.Context, address string, types []string, useSecret func(string) error) (string, error) {
	config := githubConfig{URL: address, ContentType: "json", Secret: rand.Text()}
	if err := useSecret(config.Secret); err != nil { // first, since the ping can come before the response
		return "", err
	}
	wanted := githubHook{Name: "web", Active: true, Events: types, Config: config}
	created, _, err := read[githubHook](ctx, g.api, withJSON(http.MethodPost, g.base, wanted))
	return created.ID.String(), err
}

// move changes the webhook's config. Changing the webhook itself would remove its secret.
func (g github) move(ctx context.Context, id, address string) error {
	_, _, err := g.api.do(ctx, withJSON(http.MethodPatch, g.base+"/"+id+"/config", githubConfig{URL: address}))
	return err
}

func (g github) remove(ctx context.Context, id string) error {
	_, _, err := g.api.do(ctx, call{method: http.MethodDelete, path: g.base + "/" + id})
	return err
}
