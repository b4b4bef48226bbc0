package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	githubToken = "ghp_standin"
	githubHooks = "/repos/acme/shop/hooks"
	githubPoll  = "GET " + githubHooks + "/"
)

// githubAPI stands in for GitHub's API for the webhooks of acme/shop, and their deliveries.
type githubAPI struct {
	providerAPI
	deliveries map[string][]*githubDelivery // by webhook, oldest first
	lastID     int64
	// linkHost is the server that links to further pages name.
	linkHost string
}

type githubDelivery struct {
	ID          int64          `json:"id"`
	GUID        string         `json:"guid"`
	Event       string         `json:"event"`
	DeliveredAt time.Time      `json:"delivered_at"`
	StatusCode  int            `json:"status_code"`
	Request     *githubRequest `json:"request,omitempty"`
	// missing makes the first call for it fail, as for one that was just listed.
	missing bool
}

type githubRequest struct {
	Headers map[string]string `json:"headers"`
	Payload json.RawMessage   `json:"payload"`
}

type githubWebhook struct {
	ID     json.Number  `json:"id"`
	Active bool         `json:"active"`
	Events []string     `json:"events"`
	Config githubConfig `json:"config"`
}

type githubConfig struct {
	URL         string `json:"url"`
	ContentType string `json:"content_type"`
	Secret      string `json:"secret"`
}

func newGitHubAPI(u *user) *githubAPI {
	// Neighbouring ids of this size are equal as floats.
	g := &githubAPI{deliveries: map[string][]*githubDelivery{}, lastID: 3804004623172239366}
	api := http.NewServeMux()
	api.HandleFunc("GET "+githubHooks, func(w http.ResponseWriter, _ *http.Request) {
		hooks := []githubWebhook{}
		for _, h := range g.hooks {
			hooks = append(hooks, githubWebhook{json.Number(h.id), true, h.types, githubConfig{h.url, "json", "********"}})
		}
		respondJSON(w, hooks)
	})
	api.HandleFunc("POST "+githubHooks, g.createHook)
	api.HandleFunc("PATCH "+githubHooks+"/{hook}/config", func(w http.ResponseWriter, r *http.Request) {
		var config githubConfig
		if h := g.hook(w, r); h != nil && json.NewDecoder(r.Body).Decode(&config) == nil {
			h.url = config.URL
		}
	})
	api.HandleFunc("DELETE "+githubHooks+"/{hook}", g.deleteHook)
	api.HandleFunc("GET "+githubHooks+"/{hook}/deliveries", g.listDeliveries)
	api.HandleFunc("GET "+githubHooks+"/{hook}/deliveries/{id}", g.getDelivery)
	g.start(u.t, githubToken, api)
	g.linkHost = g.URL
	u.env = append(u.env, "GITHUB_TOKEN="+githubToken)
	return g
}

func (g *githubAPI) address() string { return "github://acme/shop" + g.parameters() }

// addHook makes a webhook as a user would in the settings.
func (g *githubAPI) addHook(id, url, secret string) {
	g.locked(func() { g.hooks = append(g.hooks, &providerHook{id: id, url: url, secret: secret}) })
}

func (g *githubAPI) createHook(w http.ResponseWriter, r *http.Request) {
	var wanted githubWebhook
	err := json.NewDecoder(r.Body).Decode(&wanted)
	if err != nil || wanted.Config.ContentType != "json" || slices.ContainsFunc(g.hooks, func(h *providerHook) bool { return h.url == wanted.Config.URL }) {
		http.Error(w, `{"message":"Validation Failed","errors":[{"message":"Hook already exists"}]}`, http.StatusUnprocessableEntity)
		return
	}
	g.lastID++
	wanted.ID = json.Number(fmt.Sprint(g.lastID))
	g.hooks = append(g.hooks, &providerHook{wanted.ID.String(), wanted.Config.URL, wanted.Config.Secret, wanted.Events})
	wanted.Config.Secret = "********"
	w.WriteHeader(http.StatusCreated)
	respondJSON(w, wanted)
}

func (g *githubAPI) listDeliveries(w http.ResponseWriter, r *http.Request) {
	h := g.hook(w, r)
	if h == nil {
		return
	}
	all := g.deliveries[h.id]
	size, _ := strconv.Atoi(cmp.Or(r.FormValue("per_page"), "30"))
	end, _ := strconv.Atoi(cmp.Or(r.FormValue("cursor"), fmt.Sprint(len(all))))
	start := max(0, end-min(size, 100))
	if start > 0 {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s?per_page=%d&cursor=%d>; rel="next"`, g.linkHost, r.URL.Path, size, start))
	}
	page := []githubDelivery{}
	for _, d := range slices.Backward(all[start:end]) {
		page = append(page, *d)
		page[len(page)-1].Request = nil
	}
	respondJSON(w, page)
}

func (g *githubAPI) getDelivery(w http.ResponseWriter, r *http.Request) {
	for _, d := range g.deliveries[r.PathValue("hook")] {
		if fmt.Sprint(d.ID) != r.PathValue("id") {
			continue
		}
		if !d.missing {
			respondJSON(w, d)
			return
		}
		d.missing = false
	}
	http.Error(w, `{"message":"Not Found"}`, http.StatusNotFound)
}

// happen makes events, pushes them to every webhook, and lists the deliveries.
func (g *githubAPI) happen(count int) {
	for range count {
		var n int
		var at time.Time
		g.locked(func() { n, at = g.next() })
		guid, body := fmt.Sprintf("0b989ba4-242f-11e5-81e1-%012d", n), fmt.Sprintf(`{"action":"opened","n":%d,"title":"a <b> & é"}`, n)
		for _, h := range g.webhooks() {
			sent := post("", body, "content-type", "application/json", "X-GitHub-Event", "issues", "X-GitHub-Delivery", guid,
				"X-Hub-Signature-256", "sha256="+hexHMAC(h.secret, body))
			d := &githubDelivery{GUID: guid, Event: "issues", DeliveredAt: at, StatusCode: g.push(h, sent), missing: n%100 == 7}
			d.Request = &githubRequest{map[string]string{}, json.RawMessage(body)}
			for _, header := range sent.Headers {
				d.Request.Headers[header[0]] = header[1]
			}
			g.locked(func() {
				g.lastID++
				d.ID = g.lastID
				g.deliveries[h.id] = append(g.deliveries[h.id], d)
			})
		}
	}
}
