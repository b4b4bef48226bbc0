package inspector

import (
	"fmt"

	"hookloupe/storage"
)

// rescued tells the user that the database's file was lost, and where the events are now.
func (in *Inspector) rescued(r storage.Rescue, err error) {
	if err != nil {
		in.monitor.setStorageError("senders get 503: " + err.Error())
		return
	}
	in.rescue.Store(&r)
	in.monitor.committed()
	in.monitor.notify(Notice{Warning: in.rescueWarning()})
}

// rescueWarning is empty unless the listener has had to move to a new file.
func (in *Inspector) rescueWarning() string {
	r := in.rescue.Load()
	switch {
	case r == nil:
		return ""
	case r.Overwritten:
		return fmt.Sprintf("the database %s while in use, which destroyed its events; later ones are in %s. "+
			"To restore a backup, stop the listener and copy it again, since this copy may be damaged", r.Cause, r.To)
	}
	return fmt.Sprintf("the database %s while in use; no event was lost, and all are now in %s. "+
		"To go on with them, stop the listener and rename that file to %s", r.Cause, r.To, in.config.DB)
}

// rescuedFileWarnings names the files that earlier listeners on db have moved to.
func rescuedFileWarnings(db string) (warnings []string) {
	for _, file := range storage.Rescued(db) {
		warnings = append(warnings, file+" holds the events of a listener whose database was deleted or replaced; "+
			"'hookloupe browse' with that name shows them. Rename or delete it to end this warning")
	}
	return warnings
}
