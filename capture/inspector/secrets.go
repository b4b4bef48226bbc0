package inspector

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"hookloupe/capture"
	"hookloupe/storage"
)

// reload reads the secrets again, and counts the refused events that verify now.
func (in *Inspector) reload(ctx context.Context) (verifying int, err error) {
	if err := in.swapSecrets(); err != nil {
		err = fmt.Errorf("the old secrets stay: %w", err)
		in.monitor.announce(err.Error())
		return 0, err
	}
	for e, err := range Events(ctx, in, storage.Query{Filter: "state:refused", Whole: true}) {
		if err != nil {
			return 0, err
		}
		if in.handler.Admissible(e) {
			verifying++
		}
	}
	news := "the secrets were read again"
	if verifying > 0 {
		news += fmt.Sprintf("; %d refused now verify: deliver them with 'hookloupe queue retry --filter state:refused'", verifying)
	}
	in.monitor.announce(news)
	for _, warning := range in.senders.Warnings() {
		in.monitor.tell(Notice{Warning: warning})
	}
	return verifying, nil
}

// swapSecrets changes all endpoints' secrets, or none.
func (in *Inspector) swapSecrets() error {
	if in.config.Reload == nil {
		return errors.New("these have no place to be read from")
	}
	fresh, err := in.config.Reload()
	if err != nil {
		return err
	}
	var swaps []func()
	for _, sender := range in.senders {
		i := slices.IndexFunc(fresh, func(e capture.Endpoint) bool { return e.Path == sender.Route.Path })
		if i < 0 || len(fresh[i].Verify.Secrets) == 0 && sender.Verifier().HasSecret() {
			return errors.New("an endpoint or its last secret is gone, which takes a restart")
		}
		swap, err := sender.Rekey(fresh[i].Verify.Secrets)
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

// admit queues those of the ordered events that verify now.
func (in *Inspector) admit(ctx context.Context, o Order) (admitted int, err error) {
	if len(o.IDs) == 0 {
		return 0, nil
	}
	defer in.dispatcher.Rescan()
	for e, err := range Events(ctx, in, storage.Query{IDs: o.IDs, Whole: true}) {
		if err != nil {
			return admitted, err
		}
		taken, err := in.handler.Admit(e)
		if err != nil {
			return admitted, err
		}
		if taken {
			admitted++
		}
	}
	return admitted, nil
}

// Endpoints implements Service.
func (in *Inspector) Endpoints(context.Context) ([]capture.Endpoint, error) {
	return in.endpoints(), nil
}

// endpoints are the configured ones, with the secrets in force.
func (in *Inspector) endpoints() []capture.Endpoint {
	endpoints := slices.Clone(in.config.Endpoints)
	for i := range endpoints {
		endpoints[i].Verify.Secrets = in.senders[i].Verifier().Secrets()
	}
	return endpoints
}
