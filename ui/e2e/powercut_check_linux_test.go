package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hookloupe/ui/internal/powercut"
)

const (
	// Each request's path starts with one of these. A recorded prune deletes the second kind.
	keptPrefix, prunedPrefix = "/kept", "/pruned"
	// recordedBackup is the file that a recorded backup writes.
	recordedBackup = "backups/copy.db"
)

// recoveredEvent is an event as testdata/recover prints it.
type recoveredEvent struct {
	ID       int
	URL      string
	Checksum uint32
	Queued   bool
}

// promises holds what senders and the user have been told, up to some point of a run.
type promises struct {
	// requests holds the path of the last request on each connection.
	requests     map[string]string
	acknowledged []string
	// began holds how many events were acknowledged when each command began.
	began    map[string]int
	finished map[string]bool
}

func newPromises() *promises {
	return &promises{requests: map[string]string{}, began: map[string]int{}, finished: map[string]bool{}}
}

func (p *promises) observe(op powercut.Op) {
	if op.Kind != powercut.Input && op.Kind != powercut.Output {
		return
	}
	words := strings.Fields(string(op.Data[:min(len(op.Data), 64)]))
	switch {
	case len(words) < 2:
	case op.Kind == powercut.Input && words[0] == "POST" && (strings.HasPrefix(words[1], keptPrefix) || strings.HasPrefix(words[1], prunedPrefix)):
		p.requests[op.Channel] = words[1]
	case op.Kind == powercut.Input:
	case words[0] == "HTTP/1.1" && words[1] == "200" && p.requests[op.Channel] != "":
		p.acknowledged = append(p.acknowledged, p.requests[op.Channel])
	case words[0] == "began":
		p.began[words[1]] = len(p.acknowledged)
	case words[0] == "finished":
		p.finished[words[1]] = true
	}
}

// cutChecker checks what power cuts leave of a run.
type cutChecker struct {
	// program is testdata/recover, built.
	program string
	// sent holds the checksum of each request's body, by path.
	sent map[string]uint32
	// earlier holds the events that the database had before the run.
	earlier []recoveredEvent
}

// cutPoints returns the indexes of the ops, from first on, before which a cut does most harm:
// as each sync is about to return, and the end. What any other moment can leave on disk, the
// next of these can too, and by then more has been promised.
func cutPoints(run powercut.Run, first int) (points []int) {
	for i := first; i < len(run.Ops); i++ {
		if run.Ops[i].Kind == powercut.Sync {
			points = append(points, i)
		}
	}
	return append(points, len(run.Ops))
}

// spread returns n of the points, evenly and in order.
func spread(points []int, n int) (cuts []int) {
	for i := range n {
		cuts = append(cuts, points[((i+1)*len(points)-1)/n])
	}
	return cuts
}

// checkCuts cuts the power before each of the given ops, and returns the first broken promise.
func (c cutChecker) checkCuts(run powercut.Run, cuts []int) error {
	disk, promised, next := run.NewDisk(), newPromises(), 0
	for seed, point := range cuts {
		if point < next {
			disk, promised, next = run.NewDisk(), newPromises(), 0
		}
		for ; next < point; next++ {
			disk.Do(run.Ops[next])
			promised.observe(run.Ops[next])
		}
		if err := c.checkImage(disk.Cut(rand.New(rand.NewPCG(uint64(seed), 19))), promised); err != nil {
			return fmt.Errorf("cut %d, before call %d of %d, with %d events acknowledged: %w",
				seed, point, len(run.Ops), len(promised.acknowledged), err)
		}
	}
	return nil
}

func (c cutChecker) checkImage(image powercut.Image, p *promises) error {
	folder, err := os.MkdirTemp("/dev/shm", "hookloupe-cut") // in memory, where a sync costs nothing
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if err := image.Save(folder); err != nil {
		return err
	}
	if err := c.checkDatabase(filepath.Join(folder, recordedDB), p.acknowledged, p); err != nil {
		return err
	}
	if _, exists := image[recordedBackup]; exists || p.finished["backup"] {
		if err := c.checkDatabase(filepath.Join(folder, recordedBackup), p.acknowledged[:p.began["backup"]], p); err != nil {
			return fmt.Errorf("in the backup: %w", err)
		}
	}
	return nil
}

func (c cutChecker) checkDatabase(path string, acknowledged []string, p *promises) error {
	events, err := c.recover(path)
	if err != nil {
		return err
	}
	if len(events) < len(c.earlier) || !slices.Equal(c.earlier, events[:len(c.earlier)]) {
		return fmt.Errorf("the earlier events changed or are lost: %v", events[:min(len(events), len(c.earlier))])
	}
	stored := map[string]bool{}
	for _, e := range events[len(c.earlier):] {
		path := strings.TrimPrefix(e.URL, "http://hooks.example.com")
		checksum, wasSent := c.sent[path]
		switch {
		case !wasSent || stored[path]:
			return fmt.Errorf("%s is stored more often than it was sent", path)
		case e.Checksum != checksum:
			return fmt.Errorf("the body of %s changed", path)
		case !e.Queued:
			return fmt.Errorf("%s is not in the queue", path)
		case p.finished["prune"] && strings.HasPrefix(path, prunedPrefix):
			return fmt.Errorf("%s was pruned, and is back", path)
		}
		stored[path] = true
	}
	_, pruning := p.began["prune"]
	for _, path := range acknowledged {
		if mayBeGone := pruning && strings.HasPrefix(path, prunedPrefix); !stored[path] && !mayBeGone {
			return fmt.Errorf("%s was acknowledged, and is lost", path)
		}
	}
	return nil
}

// recover opens and checks a database, which changes it, and returns its events.
func (c cutChecker) recover(path string) (events []recoveredEvent, err error) {
	var stderr bytes.Buffer
	cmd := exec.Command(c.program, path)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("the database is unusable (%w): %.500s", err, &stderr)
	}
	return events, json.Unmarshal(stdout, &events)
}
