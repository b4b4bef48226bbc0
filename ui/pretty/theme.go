package pretty

import (
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"
)

// Theme holds the escape sequence that opens each role.
type Theme [roles]string

// The themes. Neutral uses middle tones, for a terminal that has not reported
// its background colour.
var (
	Neutral = newTheme(palette{dim: 244, accent: 32, good: 35, warn: 172, bad: 167, literal: 134})
	Dark    = newTheme(palette{dim: 245, accent: 75, good: 78, warn: 215, bad: 203, literal: 176})
	Light   = newTheme(palette{dim: 242, accent: 26, good: 28, warn: 130, bad: 160, literal: 91})
)

type palette struct{ dim, accent, good, warn, bad, literal ansi.IndexedColor }

func newTheme(p palette) *Theme {
	in := func(c ansi.IndexedColor) ansi.Style { return ansi.Style{}.ForegroundColor(c) }
	return &Theme{
		Dim: in(p.dim).String(), Bold: ansi.Style{}.Bold().String(),
		Accent: in(p.accent).String(), Title: in(p.accent).Bold().String(),
		Good: in(p.good).String(), Warn: in(p.warn).String(), Bad: in(p.bad).String(),
		Key: in(p.accent).String(), String: in(p.good).String(), Number: in(p.warn).String(), Literal: in(p.literal).String(),
		// These three must show without colour too.
		Escaped:  in(p.literal).Underline(true).String(),
		Selected: in(p.accent).Reverse(true).String(),
		Match:    in(p.warn).Reverse(true).String(),
	}
}

// Render returns the lines with their styles, separated by line ends.
func (t *Theme) Render(lines ...Line) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteByte('\n')
		}
		for _, s := range line {
			b.WriteString(t[s.role])
			b.WriteString(s.text)
			if t[s.role] != "" {
				b.WriteString(ansi.ResetStyle)
			}
		}
	}
	return b.String()
}

// Profile returns the colours that w can show. Any value of NO_COLOR turns them off.
func Profile(w io.Writer) colorprofile.Profile {
	profile := colorprofile.Env(os.Environ())
	if file, ok := w.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return colorprofile.NoTTY
	}
	if os.Getenv("NO_COLOR") != "" {
		return min(profile, colorprofile.Ascii)
	}
	return profile
}
