package demo_test

import (
	"encoding/xml"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hookloupe/capture/demo"
)

var story = demo.Settings{Job: 123 * time.Second, Interval: 10 * time.Second, Speed: 1000, Clients: 1, Push: demo.PushOK}

func start(t testing.TB, s demo.Settings, observe func(demo.Mark)) *demo.Demo {
	stage, err := demo.Start(s, observe)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, stage.Close()) })
	return stage
}

func finish(t testing.TB, stage *demo.Demo) demo.Snapshot {
	<-stage.Done()
	run := stage.Snapshot()
	require.NoError(t, run.Err)
	return run
}

func TestFatesOfThePush(t *testing.T) {
	t.Parallel()
	stage := start(t, story, nil)
	// Requests, handled, duplicates, refused, lost, sent by the service.
	for fate, want := range map[demo.Push][6]int{
		demo.PushOK: {1, 1, 0, 0, 0, 1}, demo.PushDrop: {0, 0, 0, 0, 1, 0}, demo.PushTwice: {2, 1, 1, 0, 0, 2}, demo.PushForged: {2, 1, 0, 1, 0, 1},
	} {
		s := story
		s.Push = fate
		stage.Restart(s)
		run := finish(t, stage)
		assert.Equal(t, want, [6]int{run.Hooks.Requests, run.Hooks.Informed, run.Duplicates, run.Refused, run.Lost, run.Service.Webhooks}, fate)
		assert.Equal(t, [3]int{13, 12, 1}, [3]int{run.Poll.Requests, run.Poll.Wasted(), run.Poll.Informed}, fate)
		assert.Equal(t, [3]int{13, 12, 1}, [3]int{run.Service.StatusRequests, run.Service.Processing, run.Service.Completed}, fate)
		assert.NoError(t, xml.Unmarshal(run.SVG(), new(struct{})), fate)
	}
}

func TestSenderBacksOffWhileTheReceiverIsDown(t *testing.T) {
	t.Parallel()
	s := story
	s.Speed = 0.1
	var stage *demo.Demo
	var tries []time.Duration
	stage = start(t, s, func(m demo.Mark) {
		if m.What == demo.PushFailed || m.What == demo.PushHandled {
			if tries = append(tries, m.At/time.Second); len(tries) == 3 {
				stage.SetDown(false)
			}
		}
	})
	stage.SetDown(true)
	stage.Adjust(1000, false, demo.PushOK)
	run := finish(t, stage)
	assert.Equal(t, []time.Duration{123, 127, 135, 151}, tries)
	delay, _ := run.Hooks.MeanDelay()
	assert.Greater(t, delay, 28*time.Second)
}

func TestManyClientsAgreeWithTheService(t *testing.T) {
	t.Parallel()
	s := story
	s.Clients = 100
	run := finish(t, start(t, s, nil))
	assert.Equal(t, run.Service.StatusRequests, run.Poll.Requests)
	assert.Equal(t, run.Service.Processing, run.Poll.Wasted())
	assert.Equal(t, [2]int{100, 100}, [2]int{run.Poll.Informed, run.Hooks.Informed})
	assert.InDelta(t, 10, run.PeakRate(), 0.01)
}

// BenchmarkThousandClients reports the latest poll as a share of the interval,
// and all the memory taken from the system.
func BenchmarkThousandClients(b *testing.B) {
	s := story
	s.Clients, s.Speed = demo.MaxClients, 10
	for b.Loop() {
		run := finish(b, start(b, s, nil))
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(100*float64(run.Late)/float64(s.Interval), "late-%")
		b.ReportMetric(float64(memory.Sys)/1e6, "MB")
	}
}
