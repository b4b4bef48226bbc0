package tunnel

import (
	"fmt"
	"slices"
	"strings"
)

// Quick is the name of the kind that takes the first account-free tunnel that works.
const Quick = "quick"

// Kind is a kind of tunnel that the user can ask for.
type Kind struct {
	// Name is the value of --tunnel.
	Name string
	// TakesURL is set if the user can give the public URL. Any other kind chooses its own.
	TakesURL bool
	// MayExposeApp is set if asking for this kind is taken as consent to let
	// unchecked requests reach any path of a target.
	MayExposeApp bool

	// thirdParty is who carries the traffic.
	thirdParty string
	// accountFree kinds are tried by Quick, in the table's order.
	accountFree bool
	// A kind has either a program and the connector that runs and reads it, or a create function.
	program      program
	newConnector func() connector
	create       func(name, publicURL string) (Tunnel, error)
}

const sshForm = "ssh://USER@HOST[:PORT]/REMOTE_PORT"

var kinds = []Kind{
	{Name: Quick},
	{
		Name: "cloudflare", thirdParty: "Cloudflare", accountFree: true,
		program: cloudflaredProgram, newConnector: func() connector { return new(cloudflared).connect },
	},
	{
		Name: "localhost.run", thirdParty: "localhost.run", accountFree: true,
		program: sshProgram, newConnector: func() connector { return connectLocalhostRun },
	},
	{
		Name: "tailscale", thirdParty: "Tailscale",
		program: tailscaleProgram, newConnector: func() connector { return connectTailscale },
	},
	{Name: "ngrok", thirdParty: "ngrok", TakesURL: true, MayExposeApp: true, create: newNgrok},
	{Name: sshForm, TakesURL: true, MayExposeApp: true, create: newSSH},
}

// Names lists the kinds, as the user writes them.
func Names() []string {
	names := make([]string, len(kinds))
	for i := range kinds {
		names[i] = kinds[i].Name
	}
	return names
}

// Lookup returns the kind that a value of --tunnel names, in any letter case.
func Lookup(value string) (Kind, error) {
	name := value
	if strings.HasPrefix(strings.ToLower(value), "ssh:") {
		if _, err := ParseSSH(value); err != nil {
			return Kind{}, err
		}
		name = sshForm
	}
	i := slices.IndexFunc(kinds, func(k Kind) bool { return strings.EqualFold(k.Name, name) })
	if i < 0 {
		return Kind{}, fmt.Errorf("%q is not a tunnel; use auto, none, %s", value, strings.Join(Names(), ", "))
	}
	kind := kinds[i]
	if name == sshForm {
		kind.Name = value
	}
	return kind, nil
}

// New returns a tunnel of this kind, and connects to nothing. publicURL is used
// only if TakesURL is set. The error says what is missing, such as a program or a token.
func (k Kind) New(publicURL string) (Tunnel, error) {
	if k.create != nil {
		return k.create(k.Name, publicURL)
	}
	candidates, err := k.installed()
	if err != nil {
		return nil, err
	}
	return programTunnel(candidates), nil
}

// ThirdParties names all who may carry the traffic of a tunnel of this kind on this
// machine, in the order in which they are tried.
func (k Kind) ThirdParties() []string {
	candidates := []Kind{k}
	if k.Name == Quick {
		candidates, _ = k.installed() // New reports that there is none
	}
	var parties []string
	for _, candidate := range candidates {
		if candidate.thirdParty != "" {
			parties = append(parties, candidate.thirdParty)
		}
	}
	return parties
}

// installed returns the kinds that k stands for and whose programs are on the
// PATH. It is an error if there is none.
func (k Kind) installed() (found []Kind, err error) {
	candidates := []Kind{k}
	if k.Name == Quick {
		candidates = slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool { return !k.accountFree })
	}
	var missing []string
	for _, candidate := range candidates {
		if err := candidate.program.find(); err != nil {
			missing = append(missing, err.Error())
		} else {
			found = append(found, candidate)
		}
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("--tunnel %s cannot start: %s", k.Name, strings.Join(missing, ". Or: "))
	}
	return found, nil
}
