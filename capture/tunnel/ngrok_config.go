package tunnel

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"
	"golang.ngrok.com/ngrok/v2"
)

// ErrNoNgrokToken means that the user has no authtoken for ngrok.
var ErrNoNgrokToken = errors.New("--tunnel ngrok needs a token; set NGROK_AUTHTOKEN or run 'ngrok config add-authtoken', " +
	"or use --tunnel quick, which needs no account")

// NgrokToken returns the user's authtoken: NGROK_AUTHTOKEN, or else the first
// one in ngrok's own config files. It returns "" and nil if there is none. An
// error names the file that could not be read, and never quotes it.
func NgrokToken() (string, error) {
	if token := strings.TrimSpace(os.Getenv("NGROK_AUTHTOKEN")); token != "" {
		return token, nil
	}
	config, err := firstNgrokConfig(func(c ngrokConfig) bool { return c.Authtoken != "" })
	if err != nil {
		return "", fmt.Errorf("%w, or set NGROK_AUTHTOKEN", err)
	}
	return config.Authtoken, nil
}

// newNgrok returns a tunnel that connects as the user's own ngrok program would.
func newNgrok(_, publicURL string) (Tunnel, error) {
	token, err := NgrokToken()
	if token == "" {
		return nil, cmp.Or(err, ErrNoNgrokToken)
	}
	n := Ngrok{Token: token, URL: publicURL}
	config, err := firstNgrokConfig(func(c ngrokConfig) bool { return c != ngrokConfig{} })
	if err != nil { // the token is from the environment, which is enough to try
		n.warning = "connecting without ngrok's config: " + err.Error()
	}
	server := "connect.ngrok-agent.com:443"
	if config.ConnectURL != "" {
		server = config.ConnectURL
		if _, _, err := net.SplitHostPort(server); err != nil {
			server = net.JoinHostPort(server, "443")
		}
		n.Options = append(n.Options, ngrok.WithAgentConnectURL(server))
	}
	if config.ConnectCAs != "" && config.ConnectCAs != "trusted" { // "trusted" is the SDK's own set
		pool, err := readCAs(config.ConnectCAs)
		if err != nil {
			return nil, fmt.Errorf("connect_cas in ngrok's config: %w; give trusted, host or a PEM file, with 'ngrok config edit'", err)
		}
		n.Options = append(n.Options, ngrok.WithAgentConnectCAs(pool))
	}
	if n.proxy, err = chooseProxy(config.ProxyURL, server); err != nil {
		return nil, err
	}
	return n, nil
}

// readCAs returns the system's certificates for "host", and otherwise those in the named file.
func readCAs(source string) (*x509.CertPool, error) {
	if source == "host" {
		return x509.SystemCertPool()
	}
	text, err := os.ReadFile(source)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s has no certificate", source)
	}
	return pool, nil
}

// ngrokConfigPaths lists the default places of ngrok's config file on goos,
// the legacy one last. No place depends on the working directory.
func ngrokConfigPaths(goos string, getenv func(string) string) []string {
	var paths []string
	add := func(variable, folder string) {
		if base := getenv(variable); filepath.IsAbs(base) {
			paths = append(paths, filepath.Join(base, folder, "ngrok.yml"))
		}
	}
	home := "HOME"
	switch goos {
	case "windows":
		home = "USERPROFILE"
		add("LOCALAPPDATA", "ngrok")
		add(home, "AppData/Local/ngrok")
		add("LOCALAPPDATA", "Packages/ngrok.ngrok_1g87z0zv29zzc/LocalCache/Local/ngrok") // from the Microsoft Store
	case "darwin":
		add(home, "Library/Application Support/ngrok")
	default:
		add("XDG_CONFIG_HOME", "ngrok")
		add(home, ".config/ngrok")
		add(home, "snap/ngrok/current/.config/ngrok")
	}
	add(home, ".ngrok2")
	return paths
}

// ngrokConfig is the part of ngrok's config file that says how to connect.
type ngrokConfig struct {
	Authtoken  string `yaml:"authtoken"`
	ProxyURL   string `yaml:"proxy_url"`
	ConnectURL string `yaml:"connect_url"`
	ConnectCAs string `yaml:"connect_cas"`
}

// firstNgrokConfig returns the first of ngrok's config files that is wanted, or the zero value.
func firstNgrokConfig(wanted func(ngrokConfig) bool) (ngrokConfig, error) {
	for _, path := range ngrokConfigPaths(runtime.GOOS, os.Getenv) {
		if config, err := readNgrokConfig(path); err != nil || wanted(config) {
			return config, err
		}
	}
	return ngrokConfig{}, nil
}

// readNgrokConfig returns the zero value and nil if the file is missing.
func readNgrokConfig(path string) (ngrokConfig, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return ngrokConfig{}, nil
	}
	if err != nil {
		return ngrokConfig{}, fmt.Errorf("cannot read ngrok's config file: %w; fix that", err)
	}
	var file struct {
		Agent ngrokConfig `yaml:"agent"` // version 3; the rest is version 2

		Authtoken  string `yaml:"authtoken"`
		ProxyURL   string `yaml:"proxy_url"`
		ServerAddr string `yaml:"server_addr"`
		RootCAs    string `yaml:"root_cas"`
	}
	// The parser's error is left out, because it can quote the token.
	if yaml.Unmarshal(text, &file) != nil {
		return ngrokConfig{}, fmt.Errorf("%s is not a valid ngrok config file; run `ngrok config check`", path)
	}
	return ngrokConfig{
		Authtoken:  strings.TrimSpace(cmp.Or(file.Agent.Authtoken, file.Authtoken)),
		ProxyURL:   cmp.Or(file.Agent.ProxyURL, file.ProxyURL),
		ConnectURL: cmp.Or(file.Agent.ConnectURL, file.ServerAddr),
		ConnectCAs: cmp.Or(file.Agent.ConnectCAs, file.RootCAs),
	}, nil
}
