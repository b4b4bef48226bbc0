package inspector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hookloupe/capture"
	"hookloupe/replay"
	"hookloupe/storage"
	"hookloupe/verify"
)

// reload reads the secrets again, and counts the refused events that verify now.
func (in *Inspector) reload(ctx context.Context) (verifying int, err error) {
	if err := in.swapSecrets(); err != nil {
		err = fmt.Errorf("the old secrets are still in use: %w", err)
		in.monitor.announce(err.Error())
		return 0, err
	}
	for e, err := range Events(ctx, in, storage.Query{Filter: "state:refused", Whole: true, SkipDamaged: true}) {
		if err != nil {
			return 0, err
		}
		if in.handler.Admissible(e) {
			verifying++
		}
	}
	message := "the secrets were read again"
	if verifying > 0 {
		message += fmt.Sprintf("; %d of the refused events now verify", verifying)
		message += ": deliver them with 'hookloupe queue retry --filter state:refused'"
	}
	in.monitor.announce(message)
	for _, warning := range in.senders.Warnings() {
		in.monitor.notify(Notice{Warning: warning})
	}
	return verifying, nil
}

// swapSecrets changes all endpoints' secrets, or none.
func (in *Inspector) swapSecrets() error {
	if in.config.Reload == nil {
		return errors.New("this listener has no settings to read them from")
	}
	reloaded, err := in.config.Reload()
	if err != nil {
		return err
	}
	in.rekeying.Lock()
	defer in.rekeying.Unlock()
	var swaps []func()
	for _, sender := range in.senders {
		i := slices.IndexFunc(reloaded, func(e capture.Endpoint) bool { return e.Path == sender.Route.Path })
		registered := slices.DeleteFunc(slices.Clone(sender.Verifier().Secrets()), func(s verify.Secret) bool { return !capture.IsRegistered(s) })
		if i < 0 || len(reloaded[i].Verify.Secrets)+len(registered) == 0 && sender.Verifier().HasSecret() {
			return errors.New("an endpoint or its last secret was removed; restart the listener to apply that")
		}
		swap, err := rekey(sender, slices.Concat(reloaded[i].Verify.Secrets, registered), reloaded[i].Verify.SignSecret)
		if err != nil {
			return err
		}
		swaps = append(swaps, swap)
	}
	for _, swap := range swaps {
		swap()
	}
	return nil
}

// addSecret gives an endpoint the secret of a registered webhook, in place of that source's last one.
func (in *Inspector) addSecret(sender *replay.Sender, secret verify.Secret) error {
	in.rekeying.Lock()
	defer in.rekeying.Unlock()
	secrets := slices.DeleteFunc(slices.Clone(sender.Verifier().Secrets()), func(s verify.Secret) bool { return s.Source == secret.Source })
	swap, err := rekey(sender, append(secrets, secret), sender.Verifier().SignSecret())
	if err == nil {
		swap()
	}
	return err
}

// rekey prepares a change of secrets. No handler can know the secret of a registered webhook,
// so its events are signed under the user's own secret, if there is only one.
func rekey(sender *replay.Sender, secrets []verify.Secret, signSecret verify.Secret) (swap func(), err error) {
	own := slices.DeleteFunc(slices.Clone(secrets), capture.IsRegistered)
	if signSecret.Value == "" && len(own) == 1 && len(secrets) > 1 {
		signSecret = own[0]
	}
	return sender.RekeyWith(secrets, signSecret)
}

// acceptRefused queues those of the given events that verify now.
func (in *Inspector) acceptRefused(ctx context.Context, o Order) (accepted int, err error) {
	if len(o.IDs) == 0 {
		return 0, nil
	}
	defer in.dispatcher.Rescan()
	for e, err := range Events(ctx, in, storage.Query{IDs: o.IDs, Whole: true, SkipDamaged: true}) {
		if err != nil {
			return accepted, err
		}
		ok, err := in.handler.Admit(e)
		if err != nil {
			return accepted, err
		}
		if ok {
			accepted++
		}
	}
	return accepted, nil
}

// Endpoints implements Service.
func (in *Inspector) Endpoints(context.Context) ([]capture.Endpoint, error) {
	return in.endpoints(), nil
}

// endpoints returns the configured ones, with their current secrets.
func (in *Inspector) endpoints() []capture.Endpoint {
	endpoints := slices.Clone(in.config.Endpoints)
	for i := range endpoints {
		endpoints[i].Verify.Secrets = in.senders[i].Verifier().Secrets()
		endpoints[i].Verify.SignSecret = in.senders[i].Verifier().SignSecret()
	}
	return endpoints
}
