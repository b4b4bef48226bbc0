package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

func TestOnlyANamedConfigCanSendAKeyToAnotherServer(t *testing.T) {
	const address = "github://acme/shop?endpoint=https://git.example.com"
	open := func() error { // which connects to nothing
		settings, err := Load(pflag.NewFlagSet("", pflag.ContinueOnError), func(string) bool { return false })
		require.NoError(t, err)
		endpoints, err := settings.Endpoints(nil)
		require.NoError(t, err)
		_, _, err = settings.Sources(endpoints)
		return err
	}
	for _, key := range []string{"from", "register"} {
		t.Chdir(t.TempDir())
		t.Setenv("GITHUB_TOKEN", "ghp_1")
		t.Setenv("HOOKLOUPE_CONFIG", "")
		require.NoError(t, os.WriteFile(FileName, []byte(key+` = "`+address+`"`), 0o600))
		require.ErrorContains(t, open(), "only found", key)

		path, err := filepath.Abs(FileName)
		require.NoError(t, err)
		t.Setenv("HOOKLOUPE_CONFIG", path)
		require.NoError(t, open(), key)
	}
}
