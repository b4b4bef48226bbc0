//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/stretchr/testify/require"
)

// cloudflared is a stand-in for the program of that name, and for Cloudflare's edge.
// Each process has a new public URL. The names are never resolved: reach the
// current one with client, or by sending to edge.URL.
type cloudflared struct {
	u *user
	// edge forwards to the running process's --url, and replies with 530 if none is connected.
	edge *httptest.Server
}

// cloudflaredRun is one process of the stand-in.
type cloudflaredRun struct {
	pid               int
	publicURL, origin string
}

// installCloudflared puts the stand-in on the user's PATH. Unless the test has its own
// ssh, it adds one that only fails, so that --tunnel quick cannot reach localhost.run.
func installCloudflared(u *user) *cloudflared {
	c := &cloudflared{u: u}
	c.edge = httptest.NewServer(http.HandlerFunc(c.serveEdge))
	u.t.Cleanup(c.edge.Close)
	metrics := httptest.NewServer(http.HandlerFunc(c.serveReady))
	u.t.Cleanup(metrics.Close)
	u.write("cloudflared.runs", "")
	u.write("cloudflared.metrics", metrics.Listener.Addr().String())
	u.install("cloudflared")
	if !u.has("ssh") {
		u.write("ssh", "#!/bin/sh\necho 'ssh: connect to host localhost.run port 22: Network is unreachable' >&2\nexit 255\n")
	}
	return c
}

// install puts a program from testdata/tunnels first on the user's PATH.
func (u *user) install(name string) {
	script, err := os.ReadFile(filepath.Join("testdata", "tunnels", name))
	require.NoError(u.t, err)
	u.write(name, string(script))
	u.env = append(u.env, "PATH="+u.dir+":"+os.Getenv("PATH"))
}

func (u *user) has(name string) bool {
	_, err := os.Stat(filepath.Join(u.dir, name))
	return err == nil
}

// setFault gives the stand-in one of the faults that its script lists, or none for "".
func (c *cloudflared) setFault(fault string) { c.u.write("cloudflared.fault", fault) }

// runs returns the processes that have got a URL, oldest first.
func (c *cloudflared) runs() (runs []cloudflaredRun) {
	text, _ := os.ReadFile(filepath.Join(c.u.dir, "cloudflared.runs"))
	for line := range strings.Lines(string(text)) {
		var run cloudflaredRun
		if _, err := fmt.Sscan(line, &run.pid, &run.publicURL, &run.origin); err == nil {
			runs = append(runs, run)
		}
	}
	return runs
}

// connected returns the process that is connected to the edge, if there is one.
func (c *cloudflared) connected() (cloudflaredRun, bool) {
	runs := c.runs()
	if len(runs) == 0 {
		return cloudflaredRun{}, false
	}
	last := runs[len(runs)-1]
	return last, c.u.has(fmt.Sprint("cloudflared.connected.", last.pid)) && isRunning(last.pid)
}

// awaitURL waits until the listener reports the running process's URL as online, and returns it.
func (c *cloudflared) awaitURL() (publicURL string) {
	c.u.t.Helper()
	require.Eventually(c.u.t, func() bool {
		run, ok := c.connected()
		publicURL = run.publicURL
		return ok && c.u.tunnelStatus() == tunnelStatus{"online", publicURL}
	}, waitTimeout, 5*pollInterval, "the tunnel is not online")
	return publicURL
}

// changeURL kills the process, and returns the URL of the next once that is online.
func (c *cloudflared) changeURL() string {
	c.u.t.Helper()
	run, ok := c.connected()
	require.True(c.u.t, ok, "cloudflared is not connected")
	require.NoError(c.u.t, syscall.Kill(run.pid, syscall.SIGKILL))
	awaitExit(c.u, run.pid)
	return c.awaitURL()
}

// client sends every request to the edge, as a provider would that has the public URL.
func (c *cloudflared) client() *http.Client { return &http.Client{Transport: c} }

// RoundTrip implements http.RoundTripper.
func (c *cloudflared) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Host, r.URL.Scheme, r.URL.Host = r.URL.Host, "http", c.edge.Listener.Addr().String()
	return c.edge.Client().Transport.RoundTrip(r)
}

func (c *cloudflared) serveEdge(w http.ResponseWriter, r *http.Request) {
	run, ok := c.connected()
	host := strings.TrimPrefix(run.publicURL, "https://")
	origin, err := url.Parse(run.origin)
	if !ok || err != nil || strings.HasSuffix(r.Host, ".trycloudflare.com") && r.Host != host {
		w.WriteHeader(530)
		return
	}
	(&httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(origin)
			p.Out.Host = host
			p.Out.Header.Set("Cf-Connecting-Ip", "192.0.2.1")
			p.Out.Header.Set("X-Forwarded-For", "192.0.2.1")
			p.Out.Header.Set("X-Forwarded-Proto", "https")
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}).ServeHTTP(w, r)
}

func (c *cloudflared) serveReady(w http.ResponseWriter, r *http.Request) {
	status, connections := http.StatusServiceUnavailable, 0
	if _, ok := c.connected(); r.URL.Path != "/ready" {
		status = http.StatusNotFound
	} else if ok {
		status, connections = http.StatusOK, 1
	}
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"status":%d,"readyConnections":%d}`, status, connections)
}

type tunnelStatus struct {
	Tunnel    string
	PublicURL string `json:"public_url"`
}

func (u *user) tunnelStatus() tunnelStatus {
	return parseLines[tunnelStatus](u.t, u.run("status", "--json"))[0]
}

// isRunning is false for a process that has ended, even if nobody has waited for it.
func isRunning(pid int) bool {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ")
}

func awaitExit(u *user, pid int) {
	u.t.Helper()
	require.Eventually(u.t, func() bool { return !isRunning(pid) }, waitTimeout, pollInterval, "process %d is still running", pid)
}
