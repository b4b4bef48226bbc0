package cli

import (
	"errors"

	"hookloupe/ui/internal/ops"
)

// reportDamage names the damaged events that the command has left out, unless it has just
// named the same ones. It reports whether there are any.
func (a *app) reportDamage() bool {
	if a.opened == nil {
		return false
	}
	damage := a.opened.Damage()
	if damage != nil && damage.Error() != a.reportedDamage {
		a.reportedDamage = damage.Error()
		_ = a.out.flush() // Main reports a write error
		a.fail(damage)
	}
	return damage != nil
}

// withDamage returns how a command ends that returned err, after reporting any damage.
func (a *app) withDamage(err error) error {
	if a.abandoned || errors.Is(err, ops.ErrDamaged) || !a.reportDamage() || err != nil {
		return err
	}
	return errFound
}
