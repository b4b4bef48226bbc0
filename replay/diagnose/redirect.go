package diagnose

import (
	"net/url"
	"strings"

	"github.com/kballard/go-shellquote"

	"hookloupe/verify"
)

// redirect explains a 3xx response. Providers follow none, and nor does hookloupe.
func (x exchange) redirect(location string) Finding {
	location = clip(location, maxMessage)
	f := Finding{Cause: Redirect, Summary: "redirect to " + location, Fix: "Providers follow no redirect. Make the route respond itself."}
	sent := x.url()
	from, err := url.Parse(sent.String())
	if err != nil {
		return f
	}
	to, err := from.Parse(location)
	if err != nil || to.Scheme != "http" && to.Scheme != "https" {
		return f
	}
	// An app that trusts X-Forwarded-Host names the public address, which leads back to hookloupe.
	ownHost := to.Host == from.Host || to.Host == verify.SplitURL(x.e.URL).Host()
	samePath := to.EscapedPath() == from.EscapedPath()
	if ownHost && !samePath {
		f.Summary = "redirect to " + to.RequestURI()
	}
	switch {
	case isLoginPage(from, to):
		f.Cause, f.Summary, f.Fix = Auth, "login required: "+f.Summary, x.expand(authFailure.fix)
	case samePath && to.Scheme == "https" && from.Scheme == "http" && (ownHost || to.Host == from.Hostname()):
		f.Fix = x.expand("The app insists on HTTPS. If it serves that, use " + x.targetFlag("https://"+tlsHost(from, to), sent.Path) +
			". Otherwise turn the redirect off in development, or make the app trust X-Forwarded-Proto.")
	case samePath && ownHost:
		f.Fix = "The route redirects to itself, perhaps to set a cookie. Exempt it from that middleware."
	case ownHost && strings.Trim(to.Path, "/") == "":
		f.Candidates = []string{"Middleware wants a login or a CSRF token.", "The handler redirects after its work, or after a failed validation."}
	case ownHost:
		f.Fix = "Providers follow no redirect. Use " + x.targetFlag(sent.Origin, to.EscapedPath()) + ", and correct the URL at the provider too."
	default:
		f.Fix = "Providers follow no redirect. If that address is your handler, use " + x.targetFlag(to.Scheme+"://"+to.Host, to.EscapedPath()) + "."
	}
	return f
}

// tlsHost is the host of a redirect to HTTPS, but never the public one.
func tlsHost(from, to *url.URL) string {
	if to.Hostname() == from.Hostname() {
		return to.Host
	}
	return from.Host
}

func isLoginPage(from, to *url.URL) bool {
	was, is := strings.ToLower(from.Host+from.Path), strings.ToLower(to.Host+to.Path)
	for _, place := range loginPlaces {
		if strings.Contains(is, place) && !strings.Contains(was, place) {
			return true
		}
	}
	return false
}

// targetFlag returns the -f for an address, quoted for a shell. It leaves the path out
// where the event's own would do.
func (x exchange) targetFlag(origin, path string) string {
	if verify.SplitURL(x.d.Target).Path == "" && path == x.url().Path {
		path = ""
	}
	return "-f " + shellquote.Join(origin+path)
}
