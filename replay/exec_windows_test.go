package replay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/replay/internal/shell"
)

func batchFolder(t *testing.T, script string) string {
	dir := t.TempDir()
	script = strings.ReplaceAll("@echo off\n"+script+"\n", "\n", "\r\n")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "handle.bat"), []byte(script), 0o600))
	return dir
}

func TestCmdRunsNoneOfASendersText(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ line, script, text string }{
		"argument":          {`handle.bat %WEBHOOK_TYPE%`, `echo %1`, `a&echo.>ran`},
		"quoted argument":   {`handle.bat "%WEBHOOK_EVENT_ID%"`, `echo %1`, `a"&echo.>ran&"`},
		"unquoted later":    {`handle.bat "%WEBHOOK_TYPE%"`, `echo %~1`, `a&mkdir ran`},
		"in the file":       {`handle.bat`, `echo %WEBHOOK_HEADER_X_TAG%`, `a&mkdir ran`},
		"without an ending": {`handle`, `echo %WEBHOOK_TYPE%`, `a&mkdir ran`},
		"redirection":       {`handle`, `echo %WEBHOOK_TYPE%`, `a>ran`},
		"condition":         {`handle`, `if %WEBHOOK_TYPE%==push echo yes`, `a==a mkdir ran `},
		"comparison":        {`handle`, `if %WEBHOOK_TYPE%==push echo yes`, `1 EQU 1 mkdir ran `},
		"delayed expansion": {`handle`, "setlocal EnableDelayedExpansion\ncmd /c echo !WEBHOOK_TYPE!", `a&mkdir ran`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := batchFolder(t, c.script)
			res := runCommand(t.Context(), c.line, Options{Dir: dir}, c.text)
			require.False(t, res.Unreachable, res.Error)
			ran := filepath.Join(dir, "ran")
			_, err := os.Stat(ran)
			require.ErrorIs(t, err, os.ErrNotExist)

			cmd := shell.Command(t.Context(), c.line)
			cmd.Dir, cmd.Env = dir, append(os.Environ(), commandMessage(c.text).environment(nil, false)...)
			output, _ := cmd.CombinedOutput()
			_, err = os.Stat(ran)
			assert.NoError(t, err, "the text is harmless even if it is not defused: %s", output)
		})
	}
}

func TestAVariableInTheLineIsDefused(t *testing.T) {
	t.Parallel()
	res := runCommand(t.Context(), handlerLine(t, `args "%WEBHOOK_QUERY%" %WEBHOOK_BASE64_QUERY%`), Options{}, `a=1&b="\`)
	assert.Equal(t, "a=1\uFFFDb=\uFFFD\uFFFD\nYT0xJmI9Ilw=\n", string(res.Body))
}

func TestABatchFileGetsOrdinaryValues(t *testing.T) {
	t.Parallel()
	dir := batchFolder(t, "echo %~1\necho %WEBHOOK_HEADER_X_TAG%")
	for _, text := range []string{"invoice.paid", "Push Hook", "t=1,v1=ab/+c=="} {
		res := runCommand(t.Context(), `handle.bat "%WEBHOOK_TYPE%"`, Options{Dir: dir}, text)
		assert.Empty(t, res.Error)
		assert.Equal(t, text+"\r\n"+text+"\r\n", string(res.Body))
	}
}

func TestOnlyALoneProgramIsSafeFromCmd(t *testing.T) {
	dir, onPath := batchFolder(t, ""), t.TempDir()
	for _, name := range []string{"handle.exe", "tool.exe", "npx.cmd"} {
		require.NoError(t, os.WriteFile(filepath.Join(onPath, name), nil, 0o600))
	}
	t.Setenv("PATH", onPath)
	for line, parses := range map[string]bool{
		`tool handle.js --now >log`:   false,
		`"` + onPath + `\tool.exe" a`: false,
		`handle`:                      true, // the folder comes before the PATH
		`.\handle`:                    true,
		`npx tsx handle.ts`:           true,
		`tool %WEBHOOK_TYPE%`:         true,
		`tool && handle`:              true,
		`tool -c handle.BAT`:          true,
		`call handle`:                 true,
		``:                            true,
	} {
		assert.Equal(t, parses, shell.ParsesValues(line, dir), line)
	}
}
