package ops

import (
	"testing"

	"github.com/stretchr/testify/require"

	"hookloupe/capture/inspector"
	"hookloupe/storage"
	"hookloupe/storage/event"
	"hookloupe/verify"
)

func TestANoticeKeepsOnlyTheMethodAndTheMaskedURLThatWereSent(t *testing.T) {
	const url = "http://localhost:3000/hook?token=hunter22"
	sent := &event.Sent{Method: "PUT", URL: url, Added: verify.Headers{{Name: "Authorization", Value: "Bearer hunter22"}}}
	notice := inspector.Notice{Delivery: &inspector.DeliveryNotice{Outcome: storage.Outcome{Delivery: event.Delivery{Sent: sent}}}}

	require.Equal(t, &event.Sent{Method: "PUT", URL: "http://localhost:3000/hook?token=" + event.Mask},
		Masked.Notice(notice).Delivery.Outcome.Delivery.Sent)
	require.NotContains(t, Private.Notice(notice).Delivery.Outcome.Delivery.Sent.URL, "hunter22")
	require.Equal(t, url, Revealed.Notice(notice).Delivery.Outcome.Delivery.Sent.URL)
	require.Same(t, sent, notice.Delivery.Outcome.Delivery.Sent, "other receivers share the notice")
}
