package story

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/storage/event"
	"hookloupe/verify"
)

// arrivals numbers the subjects from 1, as events of one provider.
func arrivals(subjects ...verify.Subject) []event.Summary {
	events := make([]event.Summary, len(subjects))
	for i, subject := range subjects {
		if subject.Parent != "" {
			subject.Related = append([]string{subject.Parent}, subject.Related...)
		}
		events[i] = event.Summary{ID: event.ID(i + 1), Provider: "p", Subject: subject}
	}
	return events
}

func readerOf(events []event.Summary) *Reader {
	return NewReader(func(names []string) iter.Seq2[*event.Summary, error] {
		return func(yield func(*event.Summary, error) bool) {
			for i := range events {
				s := &events[i].Subject
				mentioned := slices.Concat([]string{s.Name}, s.Related, s.Parts)
				if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(mentioned, name) }) && !yield(&events[i], nil) {
					return
				}
			}
		}
	})
}

// storyOf returns the root and the sorted ids of the story that e is in.
func storyOf(t *testing.T, events []event.Summary, e *event.Summary) (string, []event.ID) {
	r := readerOf(events)
	root, err := r.RootOf(e)
	require.NoError(t, err)
	s, err := r.Read(root)
	require.NoError(t, err)
	return root.Name, slices.Sorted(slices.Values(stepIDs(s.Steps)))
}

func stepIDs(steps []Step) (ids []event.ID) {
	for i := range steps {
		ids = append(ids, steps[i].ID)
	}
	return ids
}

func TestAStoryIsTheObjectAndWhatHangsFromIt(t *testing.T) {
	customer := []string{"cus_1"}
	events := arrivals(
		verify.Subject{Name: "sub_1", Related: customer},
		verify.Subject{Name: "cs_1", Parent: "sub_1", Related: customer},
		verify.Subject{Name: "in_1", Parent: "sub_1", Related: customer, Parts: []string{"pi_1"}},
		verify.Subject{Name: "pi_1", Related: customer},
		verify.Subject{Name: "ch_1", Parent: "pi_1", Related: customer},
		verify.Subject{Name: "cus_1"},
		verify.Subject{Name: "sub_2", Related: customer},
		verify.Subject{Name: "in_2", Parent: "sub_2", Related: customer},
	)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 { // neither the order of arrival nor the starting event matters
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		for i := range events {
			root, ids := storyOf(t, events, &events[i])
			switch id := events[i].ID; {
			case id <= 5:
				require.Equal(t, "sub_1", root)
				require.Equal(t, []event.ID{1, 2, 3, 4, 5}, ids)
			case id >= 7:
				require.Equal(t, "sub_2", root)
				require.Equal(t, []event.ID{7, 8}, ids)
			}
		}
	}

	s, err := readerOf(events).Read(Root{"p", "in_1"})
	require.NoError(t, err)
	assert.ElementsMatch(t, []event.ID{3, 4, 5}, stepIDs(s.Steps), "a named object does not climb")
	assert.Equal(t, map[string]string{"pi_1": "in_1", "ch_1": "pi_1"}, s.Above)
}

func TestAnOwnerThatRefersBackDoesNotBringItsOtherObjects(t *testing.T) {
	events := arrivals(
		verify.Subject{Name: "A-1", Related: []string{"ada"}},
		verify.Subject{Name: "ada", Related: []string{"A-1"}},
		verify.Subject{Name: "A-2", Related: []string{"ada"}},
	)
	_, ids := storyOf(t, events, &events[0])
	assert.Equal(t, []event.ID{1, 2}, ids)
}

func TestPullRequestsThatShareACommitStayApart(t *testing.T) {
	commit := []string{"a/b@1234567"}
	events := arrivals(
		verify.Subject{Name: "a/b#1", Parts: commit},
		verify.Subject{Name: "a/b#2", Parts: commit},
		verify.Subject{Name: "a/b/check/1", Parent: "a/b#1", Related: commit},
		verify.Subject{Name: "a/b/check/2", Parent: "a/b#2", Related: commit},
		verify.Subject{Name: commit[0]},
	)
	_, ids := storyOf(t, events, &events[0])
	assert.Equal(t, []event.ID{1, 3, 5}, ids)
	root, _ := storyOf(t, events, &events[4])
	assert.Equal(t, commit[0], root)
}

func TestANameMeansNothingOutsideItsProvider(t *testing.T) {
	events := arrivals(verify.Subject{Name: "sub_1"}, verify.Subject{Name: "sub_1"})
	events[1].Provider = "other"
	_, ids := storyOf(t, events, &events[0])
	assert.Equal(t, []event.ID{1}, ids)
	candidates, err := readerOf(events).Named("sub_1")
	require.NoError(t, err)
	assert.Len(t, candidates, 2)
}

func TestParentsInACircleEnd(t *testing.T) {
	events := arrivals(verify.Subject{Name: "a", Parent: "b"}, verify.Subject{Name: "b", Parent: "a"})
	_, ids := storyOf(t, events, &events[0])
	assert.Equal(t, []event.ID{1, 2}, ids)
}

func TestAStoryPastTheLimitIsRefused(t *testing.T) {
	events := arrivals(slices.Repeat([]verify.Subject{{Name: "a"}}, MaxEvents+1)...)
	_, err := readerOf(events).Read(Root{"p", "a"})
	require.ErrorIs(t, err, ErrTooLarge)
	_, err = readerOf(events[:MaxEvents]).Read(Root{"p", "a"})
	assert.NoError(t, err)
}

func TestOrder(t *testing.T) {
	type arrival struct {
		name    string
		second  int64 // 0 is no time
		eventID string
	}
	for name, c := range map[string]struct {
		arrivals []arrival
		want     string
	}{
		"late":                       {[]arrival{{"a", 2, ""}, {"a", 3, ""}, {"a", 1, ""}}, "3<2 1 2 "},
		"equal times prove nothing":  {[]arrival{{"a", 1, ""}, {"a", 1, ""}}, "1 2 "},
		"another object is not late": {[]arrival{{"a", 2, ""}, {"b", 1, ""}}, "2 1 "},
		"no time":                    {[]arrival{{"a", 2, ""}, {"a", 0, ""}, {"a", 3, ""}}, "1 2 3 "},
		"a retry is not late":        {[]arrival{{"a", 1, "e1"}, {"a", 2, "e2"}, {"a", 1, "e1"}}, "1 3=1 2 "},
		"a reused event id":          {[]arrival{{"a", 1, "e1"}, {"a", 2, "e1"}}, "1 2 "},
	} {
		t.Run(name, func(t *testing.T) {
			var events []event.Summary
			for i, a := range c.arrivals {
				e := event.Summary{ID: event.ID(i + 1), EventID: a.eventID, Subject: verify.Subject{Name: a.name}}
				if a.second > 0 {
					e.Subject.OccurredAt = time.Unix(a.second, 0)
				}
				events = append(events, e)
			}
			got := ""
			for _, step := range Order(events) {
				got += fmt.Sprint(step.ID)
				if step.ArrivedAfter != 0 {
					got += fmt.Sprint("<", step.ArrivedAfter)
				}
				if step.RepeatOf != 0 {
					got += fmt.Sprint("=", step.RepeatOf)
				}
				got += " "
			}
			assert.Equal(t, c.want, got)
		})
	}
}
