package tunnel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

var cloudflaredProgram = program{
	name:    "cloudflared",
	install: "install it with 'brew install cloudflared' or 'winget install Cloudflare.cloudflared', or from https://pkg.cloudflare.com",
}

// cloudflaredReconnectTimeout is how long cloudflared gets to regain a lost
// connection. It is long, because a new process has a new URL.
const cloudflaredReconnectTimeout = 2 * time.Minute

var (
	// Other lines have URLs too: the disclaimer, and an error that quotes https://api.trycloudflare.com.
	cloudflaredURL     = regexp.MustCompile(`^\|\s+(https://[a-z0-9-]+\.trycloudflare\.com)\s+\|$`)
	cloudflaredMetrics = regexp.MustCompile(`^Starting metrics server on (127\.0\.0\.1:\d+)/metrics`)
	cloudflaredText    = regexp.MustCompile(`^\S+ (DBG|INF|WRN|ERR|FTL) (.*)`)
	mentionsQUIC       = regexp.MustCompile(`(?i)\bquic\b`)
)

// cloudflared connects Cloudflare's quick tunnels.
type cloudflared struct {
	// http2 is set once QUIC has failed. A quick tunnel does not fall back by itself.
	http2 bool
}

func (c *cloudflared) connect(ctx context.Context, l *link) *failure {
	run := cloudflaredRun{link: l, http2: c.http2}
	f := run.run(ctx)
	if hadURLOnly := run.url != "" && !run.wasConnected; hadURLOnly && !c.http2 && ctx.Err() == nil {
		c.http2 = true
		return c.connect(ctx, l)
	}
	return f
}

// cloudflaredRun is one process of cloudflared.
type cloudflaredRun struct {
	link  *link
	http2 bool

	url, metrics, lastError string
	connected, wasConnected bool
	// deadline ends a process that stays without a connection.
	deadline *time.Timer
}

func (r *cloudflaredRun) run(ctx context.Context) *failure {
	// The empty --config keeps the ingress rules of the user's own tunnels from replacing --url.
	args := []string{"tunnel", "--config", "", "--no-autoupdate", "--metrics", "127.0.0.1:0", "--grace-period", "2s"}
	if r.http2 {
		args = append(args, "--protocol", "http2")
	}
	// TUNNEL_NAME and the like would choose another tunnel. An old cloudflared
	// ignores TUNNEL_LOG_OUTPUT and logs text, where it would refuse --output.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(strings.ToUpper(v), "TUNNEL_") })
	process, f := cloudflaredProgram.start(ctx, append(env, "TUNNEL_LOG_OUTPUT=json"), append(args, "--url", "http://"+r.link.local)...)
	if f != nil {
		return f
	}
	defer process.stop()
	r.deadline = time.NewTimer(connectTimeout)
	check := time.Tick(checkInterval)
	for {
		select {
		case line, open := <-process.lines:
			if !open {
				return r.explain(process.exit)
			}
			if hopeless := r.read(line); hopeless {
				return r.explain("")
			}
		case <-check:
			r.checkReady(ctx)
		case <-r.deadline.C:
			return r.explain("it timed out")
		}
	}
}

// read takes a line of the log, and reports whether it shows that this process will not connect.
func (r *cloudflaredRun) read(line string) (hopeless bool) {
	message, isError := parseCloudflaredLine(line)
	if match := cloudflaredURL.FindStringSubmatch(message); match != nil {
		r.url = match[1]
	}
	if match := cloudflaredMetrics.FindStringSubmatch(message); match != nil {
		r.metrics = match[1]
	}
	switch {
	case strings.HasPrefix(message, "Registered tunnel connection"):
		r.setConnected(true)
	case strings.HasPrefix(message, "Unregistered tunnel connection"):
		r.setConnected(false)
	case isError && !r.connected:
		r.lastError = message
		if r.wasConnected {
			return strings.Contains(message, "Tunnel not found") // Cloudflare has deleted it, as after a long sleep
		}
		return r.url != "" && !r.http2 && mentionsQUIC.MatchString(message) && strings.Contains(message, "dial")
	}
	return false
}

// parseCloudflaredLine reads a line of JSON or of text. The message with which
// cloudflared exits is neither, and counts as an error.
func parseCloudflaredLine(line string) (message string, isError bool) {
	var entry struct{ Level, Message, Error string }
	if json.Unmarshal([]byte(line), &entry) == nil {
		if entry.Message != "" && entry.Error != "" {
			entry.Message += ": "
		}
		return strings.TrimSpace(entry.Message + entry.Error), entry.Level == "error" || entry.Level == "fatal"
	}
	if match := cloudflaredText.FindStringSubmatch(line); match != nil {
		return match[2], match[1] == "ERR" || match[1] == "FTL"
	}
	return line, true
}

// checkReady asks cloudflared whether it is connected. Its log marks only an orderly disconnect.
func (r *cloudflaredRun) checkReady(ctx context.Context) {
	if r.metrics == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+r.metrics+"/ready", nil)
	if err != nil {
		return
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusServiceUnavailable {
		r.setConnected(response.StatusCode == http.StatusOK)
	}
}

func (r *cloudflaredRun) setConnected(connected bool) {
	if r.url == "" || connected == r.connected {
		return
	}
	r.connected = connected
	if connected {
		r.wasConnected, r.lastError = true, ""
		r.deadline.Stop()
		r.link.online(r.url)
	} else {
		r.deadline.Reset(cloudflaredReconnectTimeout)
		r.link.down(&failure{cause: "cloudflared lost its connection to Cloudflare", step: "check the network"})
	}
}

// explain says why the run ended. ending is used if cloudflared logged no error.
func (r *cloudflaredRun) explain(ending string) *failure {
	detail := quote(cmp.Or(r.lastError, ending))
	switch {
	case r.wasConnected:
		return &failure{cause: fmt.Sprintf("cloudflared stopped (%s)", detail), step: "check the network"}
	case r.url != "":
		return &failure{
			cause: fmt.Sprintf("cloudflared could not connect to Cloudflare, over UDP or TCP (%s)", detail),
			step:  "allow outgoing connections to port 7844, or use --tunnel localhost.run",
		}
	case strings.Contains(r.lastError, "failed to unmarshal quick Tunnel"):
		return &failure{
			cause: "Cloudflare gave no URL, probably because of its rate limit",
			step:  "use --tunnel localhost.run", retryAfter: time.Minute,
		}
	}
	return &failure{cause: fmt.Sprintf("cloudflared got no URL from Cloudflare (%s)", detail), step: "check the network"}
}
