package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"hookloupe/ui/internal/ops"
	"hookloupe/ui/pretty"
)

func TestCutSubjectKeepsWhatTellsItApart(t *testing.T) {
	for name, want := range map[string]string{
		"sub_1Qx4LmT8aZpW": "sub_1Qx4L…",
		"acme/shop#1234":   "…shop#1234",
		"acme/s#12":        "acme/s#12",
		"注文/注文注文注文注文":      "…注文注文",
	} {
		assert.Equal(t, want, CutSubject(pretty.Text(pretty.Plain, name), 10).String())
	}
}

func TestLongValuesAreShownFromWhereTheyDiffer(t *testing.T) {
	const start = "Thanks, I will look at this "
	assert.Equal(t, "body: … this today → … this on Monday",
		changeLine(ops.FieldChange{Field: "body", From: start + "today", To: start + "on Monday"}).String())
}

func TestALaneBranchesFromTheNearestObjectThatHasAppeared(t *testing.T) {
	// Each object hangs from the one before it, and 2 appears only after 3.
	timeline := &ops.Timeline{Above: []int{0, 0, 1, 2}}
	for _, object := range []int{0, 1, 3, 2, 0} {
		timeline.Steps = append(timeline.Steps, ops.TimelineStep{Object: object})
	}
	r := newRail(timeline)
	for row, want := range []string{"●    ", "├─●  ", "│ ├─●", "│ ╰─●", "●    "} {
		assert.Equal(t, want, r.row(row).String())
	}
}
