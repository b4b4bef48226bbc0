package tunnel

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// emptyHome hides the user's own token, and returns the first and the legacy
// place of the config file.
func emptyHome(t *testing.T) (current, legacy string) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, name := range []string{"NGROK_AUTHTOKEN", "XDG_CONFIG_HOME", "LOCALAPPDATA"} {
		t.Setenv(name, "")
	}
	paths := ngrokConfigPaths(runtime.GOOS, os.Getenv)
	return paths[0], paths[len(paths)-1]
}

func write(t *testing.T, path, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
}

func requireToken(t *testing.T, want string) {
	t.Helper()
	token, err := NgrokToken()
	require.NoError(t, err)
	require.Equal(t, want, token)
}

func TestTokenPrecedence(t *testing.T) {
	current, legacy := emptyHome(t)
	requireToken(t, "")
	write(t, legacy, "authtoken: legacy")
	requireToken(t, "legacy")
	write(t, current, "version: 3")
	requireToken(t, "legacy")
	write(t, current, "authtoken: current")
	requireToken(t, "current")
	t.Setenv("NGROK_AUTHTOKEN", " variable\r\n")
	requireToken(t, "variable")
}

func TestTokenFileFormats(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"version 2":    {"version: \"2\"\nauthtoken: abc # mine\n", "abc"},
		"version 3":    {"version: 3\nagent:\n  authtoken: 'abc'\nendpoints:\n  - name: x\n", "abc"},
		"BOM and CRLF": {"\ufeffagent:\r\n  authtoken: abc\r\nversion: 3\r\n", "abc"},
		"empty":        {"", ""},
		"comment":      {"# authtoken: abc\n", ""},
		"other key":    {"tunnels:\n  authtoken: abc\n", ""},
	} {
		t.Run(name, func(t *testing.T) {
			path, _ := emptyHome(t)
			write(t, path, c.text)
			requireToken(t, c.want)
		})
	}
}

func TestBrokenTokenFileIsNamedNotQuoted(t *testing.T) {
	path, _ := emptyHome(t)
	for _, text := range []string{"hush", "agent: hush", "authtoken: *hush", "authtoken: 'hush"} {
		write(t, path, text)
		_, err := NgrokToken()
		require.ErrorContains(t, err, path)
		assert.NotContains(t, err.Error(), "hush")
	}
}

func TestUnreadableTokenFile(t *testing.T) {
	path, _ := emptyHome(t)
	require.NoError(t, os.MkdirAll(path, 0o700))
	_, err := NgrokToken()
	assert.ErrorContains(t, err, path)
}

func TestConfigPaths(t *testing.T) {
	root := t.TempDir()
	for goos, folders := range map[string][]string{
		"linux":  {"XDG_CONFIG_HOME/ngrok", "HOME/.config/ngrok", "HOME/snap/ngrok/current/.config/ngrok", "HOME/.ngrok2"},
		"darwin": {"HOME/Library/Application Support/ngrok", "HOME/.ngrok2"},
		"windows": {
			"LOCALAPPDATA/ngrok", "USERPROFILE/AppData/Local/ngrok",
			"LOCALAPPDATA/Packages/ngrok.ngrok_1g87z0zv29zzc/LocalCache/Local/ngrok", "USERPROFILE/.ngrok2",
		},
	} {
		var want []string
		for _, folder := range folders {
			want = append(want, filepath.Join(root, folder, "ngrok.yml"))
		}
		assert.Equal(t, want, ngrokConfigPaths(goos, func(name string) string { return filepath.Join(root, name) }))
		assert.Empty(t, ngrokConfigPaths(goos, func(string) string { return "relative" }))
	}
}

func TestProxyChoice(t *testing.T) {
	for name, c := range map[string]struct{ config, httpProxy, noProxy, want string }{
		"none":            {},
		"version 3":       {config: "agent:\n  proxy_url: socks5://a.test", httpProxy: "http://b.test", want: "socks5://a.test:1080"},
		"version 2":       {config: "proxy_url: http://a.test:3128", want: "http://a.test:3128"},
		"the environment": {httpProxy: "b.test:3128", want: "http://b.test:3128"},
		"excluded":        {httpProxy: "b.test:3128", noProxy: ".ngrok-agent.com"},
	} {
		t.Run(name, func(t *testing.T) {
			path, _ := emptyHome(t)
			write(t, path, c.config)
			t.Setenv("NGROK_AUTHTOKEN", testToken)
			t.Setenv("HTTP_PROXY", "") // first, since Windows ignores case
			t.Setenv("NO_PROXY", "")
			t.Setenv("http_proxy", c.httpProxy)
			t.Setenv("no_proxy", c.noProxy)
			made, err := newNgrok("", "")
			require.NoError(t, err)
			if proxy := made.(Ngrok).proxy; c.want == "" {
				assert.Nil(t, proxy)
			} else {
				assert.Equal(t, c.want, proxy.String())
			}
		})
	}
}

func TestBadConnectionSettingsAreNamed(t *testing.T) {
	path, _ := emptyHome(t)
	for setting, want := range map[string]string{
		"proxy_url: ftp://me:hush@a.test": "proxy_url in ngrok's config is not a proxy's URL",
		"connect_cas: " + path:            "has no certificate; give trusted, host or a PEM file",
		"connect_cas: " + path + ".pem":   "connect_cas in ngrok's config: open ",
	} {
		write(t, path, "agent:\n  authtoken: hush\n  "+setting)
		_, err := newNgrok("", "")
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hush")
	}
}
