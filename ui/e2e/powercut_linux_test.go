package e2e

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"hookloupe/ui/internal/powercut"
)

// cutScenario is a run to record and to cut.
type cutScenario struct {
	name string
	// percent is its share of all cuts.
	percent int
	// database is the file that it starts with, if any.
	database string
	play     func(*recording)
	// needs names the kinds of sync without which the check must fail.
	needs map[string]syncKind
	// killed names a command whose last sync is left out, as if it was killed just before.
	killed string
}

const format1Database = "testdata/format1/events.db"

var cutScenarios = []cutScenario{
	{
		name: "creation", percent: 10,
		play: func(r *recording) {
			r.listen()
			r.send(keptPrefix, 100)
			r.send(keptPrefix, 100)
		},
		needs: map[string]syncKind{
			"the folder's sync":        syncOf(filepath.Dir(recordedDB)),
			"the parent folder's sync": syncOf("data"),
		},
	},
	{
		name: "capture", percent: 25,
		play: func(r *recording) {
			r.listen()
			for n := range 12 {
				r.send(keptPrefix, n*1500)
			}
			r.burst(prunedPrefix, 4)
			r.send(prunedPrefix, 300_000)
			r.burst(keptPrefix, 2)
			r.send(keptPrefix, 1_100_000) // more than one compressed block
			r.run("prune", "--yes --filter 'path:"+prunedPrefix+"/*'")
			for n := range 12 {
				r.send(keptPrefix, n*5000)
			}
			r.burst(keptPrefix, 3)
		},
		needs: map[string]syncKind{"the sync of data pages": dataSync, "the sync of the meta page": metaSync},
	},
	{
		name: "migration", percent: 15, database: format1Database,
		play: func(r *recording) {
			r.listen()
			for n := range 5 {
				r.send(keptPrefix, n*3000)
			}
			r.burst(keptPrefix, 2)
		},
	},
	{
		name: "compaction", percent: 25, database: format1Database,
		play: func(r *recording) {
			r.listen()
			r.burst(prunedPrefix, 2)
			r.burst(keptPrefix, 2)
			r.send(keptPrefix, 200_000)
			r.run("prune", "--yes --filter 'path:"+prunedPrefix+"/*'")
			r.runWhileSending("compact", "")
			r.send(keptPrefix, 100)
			r.burst(keptPrefix, 1)
		},
		needs: map[string]syncKind{
			"the copy's sync":   syncOf(recordedDB + ".compacting"),
			"the folder's sync": syncOf(filepath.Dir(recordedDB)),
		},
	},
	{
		name: "backup", percent: 15, database: format1Database,
		play: func(r *recording) {
			r.listen()
			r.burst(keptPrefix, 1)
			r.runWhileSending("backup", recordedBackup)
		},
		needs: map[string]syncKind{
			"the copy's sync":   syncOf(recordedBackup + ".partial-*"),
			"the folder's sync": syncOf(filepath.Dir(recordedBackup)),
		},
	},
	{
		// The listener reuses pages that the last durable commit still needs.
		name: "after a killed commit", percent: 5, database: format1Database, killed: "note",
		play: func(r *recording) {
			r.run("note", "1 unsynced")
			r.listen()
			r.send(keptPrefix, 100)
		},
	},
	{
		// The listener writes to a file whose name is not durable.
		name: "after a killed compaction", percent: 5, database: format1Database, killed: "compact",
		play: func(r *recording) {
			r.run("compact", "")
			r.listen()
			r.send(keptPrefix, 100)
		},
	},
}

// syncKind reports whether the last of the ops, which is a sync, is of some kind.
type syncKind func(ops []powercut.Op) bool

// syncOf is any sync of a file or folder whose path matches a pattern.
func syncOf(pattern string) syncKind {
	return func(ops []powercut.Op) bool {
		matches, _ := filepath.Match(pattern, ops[len(ops)-1].Path)
		return matches
	}
}

// metaSync is the sync that ends a commit, and dataSync the one before it.
func metaSync(ops []powercut.Op) bool {
	return lastChange(ops).Kind == powercut.Write && isMetaPage(lastChange(ops))
}
func dataSync(ops []powercut.Op) bool {
	return lastChange(ops).Kind == powercut.Write && !isMetaPage(lastChange(ops))
}

// isMetaPage reports whether a write is of one of the first two pages alone.
func isMetaPage(op powercut.Op) bool {
	const flagsOffset, metaFlag = 8, 4
	return op.Offset <= len(op.Data) && len(op.Data) <= 8<<10 && op.Data[flagsOffset] == metaFlag
}

// lastChange returns the op before the last one that is about the same inode.
func lastChange(ops []powercut.Op) powercut.Op {
	for _, op := range slices.Backward(ops[:len(ops)-1]) {
		if op.Inode == ops[len(ops)-1].Inode {
			return op
		}
	}
	return powercut.Op{Kind: powercut.Sync}
}

// without returns the run without the syncs of a kind, and the index where the last was.
func without(t *testing.T, run powercut.Run, kind syncKind) (_ powercut.Run, last int) {
	all := run.Ops
	run.Ops = nil
	for i, op := range all {
		if op.Kind == powercut.Sync && kind(all[:i+1]) {
			last = len(run.Ops)
		} else {
			run.Ops = append(run.Ops, op)
		}
	}
	require.Less(t, len(run.Ops), len(all), "the run has no such sync")
	return run, last
}

// withoutLastSync returns the run without a command's last sync, and the index where that was.
func withoutLastSync(run powercut.Run, command string) (_ powercut.Run, last int) {
	promised := newPromises()
	for i := 0; !promised.finished[command]; i++ {
		promised.observe(run.Ops[i])
		if run.Ops[i].Kind == powercut.Sync {
			last = i
		}
	}
	run.Ops = slices.Concat(run.Ops[:last], run.Ops[last+1:])
	return run, last
}

// record plays the scenario, and returns its run and a checker for it.
func (s cutScenario) record(t *testing.T, program string) (powercut.Run, cutChecker) {
	folder, checker := t.TempDir(), cutChecker{program: program}
	if s.database != "" {
		data, err := os.ReadFile(s.database)
		require.NoError(t, err)
		image := powercut.Image{"data": nil, filepath.Dir(recordedDB): nil, recordedDB: data, filepath.Dir(recordedBackup): nil}
		scratch := t.TempDir()
		require.NoError(t, image.Save(folder))
		require.NoError(t, image.Save(scratch))
		checker.earlier, err = checker.recover(filepath.Join(scratch, recordedDB))
		require.NoError(t, err)
		require.NotEmpty(t, checker.earlier)
	}
	r := startRecording(t, folder)
	s.play(r)
	run := r.finish()
	checker.sent = r.sent

	promised := newPromises()
	for _, op := range run.Ops {
		promised.observe(op)
	}
	require.Len(t, promised.acknowledged, len(r.sent), "the record must show every reply")
	require.Len(t, promised.finished, r.commands, "the record must show every command")
	return run, checker
}

// TestPowerCuts makes $POWER_CUTS cuts, or 1,000.
func TestPowerCuts(t *testing.T) {
	t.Parallel()
	cuts, err := strconv.Atoi(cmp.Or(os.Getenv("POWER_CUTS"), "1000"))
	require.NoError(t, err)
	program := filepath.Join(t.TempDir(), "recover")
	built, err := exec.Command("go", "build", "-o", program, "./testdata/recover").CombinedOutput()
	require.NoError(t, err, string(built))
	for _, s := range cutScenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			run, checker := s.record(t, program)
			first := 0
			if s.killed != "" {
				run, first = withoutLastSync(run, s.killed)
			}
			points, share := cutPoints(run, first), cuts*s.percent/100
			require.NoError(t, checker.checkCuts(run, spread(points, share)))
			t.Logf("%d cuts at %d points, in a run of %d calls and %d events", share, len(points), len(run.Ops), len(checker.sent))

			for name, kind := range s.needs {
				t.Run("fails without "+name, func(t *testing.T) {
					broken, last := without(t, run, kind)
					soon, atEnd := cutPoints(broken, last)[0], len(broken.Ops)
					err := checker.checkCuts(broken, slices.Repeat([]int{soon, atEnd}, 200))
					require.Error(t, err)
					t.Logf("%.200s", err)
				})
			}
		})
	}
}
