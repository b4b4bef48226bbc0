package tunnel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"time"
)

var (
	hostName = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)+$`)
	// localhostRunText is the announcement of a server that ignores --output.
	localhostRunText = regexp.MustCompile(`^(\S+) tunneled with tls termination, https://`)
)

// connectLocalhostRun is the connector of localhost.run, which announces each
// new name in the output of an ssh session.
func connectLocalhostRun(ctx context.Context, l *link) *failure {
	const step = "check that outgoing connections to port 22 are allowed, or use --tunnel cloudflare"
	// The session is with a third party, so it gets no agent and no display, whatever the user's config says.
	process, f := startSSH(ctx, "80:"+l.local, "-a", "-x", "-o", "StrictHostKeyChecking=accept-new", "-o", "RemoteCommand=none",
		"--", "nokey@localhost.run", "--output", "json")
	if f != nil {
		return f
	}
	defer process.stop()
	log := sshLog{local: l.local}
	for deadline := time.After(connectTimeout); ; {
		select {
		case <-deadline:
			return &failure{cause: "localhost.run gave no URL in time", step: step}
		case line, open := <-process.lines:
			if !open {
				if log.hostKeyChanged {
					return log.loginFailure("ssh nokey@localhost.run", false)
				}
				return &failure{cause: fmt.Sprintf("no connection to localhost.run (%s)", log.lastMessage(process.exit)), step: step}
			}
			host, refusal := parseLocalhostRunLine(line)
			if log.read(line) == forwardRefused || refusal != "" {
				cause := fmt.Sprintf("localhost.run refused the tunnel (%s)", quote(cmp.Or(refusal, "it gave no reason")))
				return &failure{cause: cause, step: "use --tunnel cloudflare"}
			}
			if host != "" {
				deadline, log.last = nil, "" // the banner explains no later failure
				l.online("https://" + host)
			}
		}
	}
}

// parseLocalhostRunLine returns the public host name that line announces, or the
// reason why it announces none. Both are empty for any other line, such as a banner's.
func parseLocalhostRunLine(line string) (host, refusal string) {
	var entry struct{ Event, Status, Address, Message string }
	if match := localhostRunText.FindStringSubmatch(line); match != nil {
		host = match[1]
	} else if json.Unmarshal([]byte(line), &entry) == nil && entry.Event == "tcpip-forward" {
		if entry.Status != "success" {
			return "", cmp.Or(entry.Message, entry.Status)
		}
		host = entry.Address
	}
	if !hostName.MatchString(host) {
		return "", ""
	}
	return host, ""
}
