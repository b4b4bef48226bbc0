package broker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/aws/smithy-go/logging"
)

const (
	// A batch holds at most this many messages and, to be safe with any queue, this many bytes.
	sqsBatch      = 10
	sqsBatchBytes = 256 << 10
)

// sqsQueue takes its credentials, region and endpoint from AWS's own settings.
type sqsQueue struct {
	name, region, endpoint string

	client *sqs.Client
	url    *string
	limit  int
}

func openSQS(u *url.URL) (Broker, error) {
	q := &sqsQueue{name: u.Host, region: takeParam(u, "region"), endpoint: takeParam(u, "endpoint")}
	if u.RawQuery != "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("write it as sqs://NAME, with at most region= and endpoint=; credentials come from AWS's own settings")
	}
	return q, nil
}

func (*sqsQueue) Close() {}

func (q *sqsQueue) connect(ctx context.Context) error {
	if q.url != nil {
		return nil
	}
	settings, err := config.LoadDefaultConfig(ctx,
		config.WithRegion(q.region), config.WithRetryMaxAttempts(1), config.WithLogger(logging.Nop{}))
	if err != nil {
		return err
	}
	if settings.Region == "" {
		return errors.New("no region is set; set AWS_REGION, or add ?region=")
	}
	if q.endpoint != "" {
		settings.BaseEndpoint = &q.endpoint
	}
	q.client = sqs.NewFromConfig(settings)
	found, err := q.client.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &q.name})
	if missing := new(types.QueueDoesNotExist); errors.As(err, &missing) {
		return fmt.Errorf("there is no queue %s in %s; create it", q.name, settings.Region)
	} else if err != nil {
		return err
	}
	const limit = types.QueueAttributeNameMaximumMessageSize
	q.url = found.QueueUrl
	q.limit = 1 << 20
	request := &sqs.GetQueueAttributesInput{QueueUrl: q.url, AttributeNames: []types.QueueAttributeName{limit}}
	if queue, err := q.client.GetQueueAttributes(ctx, request); err == nil {
		configured, _ := strconv.Atoi(queue.Attributes[string(limit)])
		q.limit = cmp.Or(configured, q.limit)
	}
	return nil
}

func (q *sqsQueue) Publish(ctx context.Context, messages [][]byte) []error {
	if err := q.connect(ctx); err != nil {
		return failAll(messages, err)
	}
	errs := failAll(messages, errors.New("an earlier message is waiting"))
	var entries []types.SendMessageBatchRequestEntry
	size := 0
	for i, message := range messages {
		if len(message) > q.limit {
			errs[i] = tooLarge(len(message), q.limit)
			continue
		}
		if len(entries) == sqsBatch || size+len(message) > sqsBatchBytes {
			if !q.send(ctx, entries, errs) {
				return errs
			}
			entries, size = nil, 0
		}
		entry := types.SendMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), MessageBody: new(string(message))}
		if strings.HasSuffix(q.name, ".fifo") {
			entry.MessageGroupId = new("hookloupe")
			entry.MessageDeduplicationId = new(fmt.Sprintf("%x", sha256.Sum256(message)))
		}
		entries = append(entries, entry)
		size += len(message)
	}
	q.send(ctx, entries, errs)
	return errs
}

// send publishes one batch, sets its entries' errors in errs, and reports whether all succeeded.
func (q *sqsQueue) send(ctx context.Context, entries []types.SendMessageBatchRequestEntry, errs []error) bool {
	if len(entries) == 0 {
		return true
	}
	set := func(id *string, err error) {
		if i, bad := strconv.Atoi(aws.ToString(id)); bad == nil && i >= 0 && i < len(errs) {
			errs[i] = err
		}
	}
	out, err := q.client.SendMessageBatch(ctx, &sqs.SendMessageBatchInput{QueueUrl: q.url, Entries: entries})
	if err != nil {
		if long := new(types.BatchRequestTooLong); len(entries) == 1 && errors.As(err, &long) {
			err = fmt.Errorf("%w: the message is over its size limit", ErrRejected)
		}
		for _, entry := range entries {
			set(entry.Id, err)
		}
		return false
	}
	for _, sent := range out.Successful {
		set(sent.Id, nil)
	}
	for _, failed := range out.Failed {
		err := errors.New(aws.ToString(failed.Message))
		if failed.SenderFault {
			err = fmt.Errorf("%w: %w", ErrRejected, err)
		}
		set(failed.Id, err)
	}
	return len(out.Failed) == 0
}

func (q *sqsQueue) Consume(ctx context.Context, _ string, handle func([][]byte) error) error {
	if err := q.connect(ctx); err != nil {
		return err
	}
	for wait := int32(0); ; wait = 20 {
		request := &sqs.ReceiveMessageInput{QueueUrl: q.url, MaxNumberOfMessages: sqsBatch, WaitTimeSeconds: wait}
		got, err := q.client.ReceiveMessage(ctx, request)
		if err != nil {
			return err
		}
		var messages [][]byte
		var receipts []types.DeleteMessageBatchRequestEntry
		for i, message := range got.Messages {
			messages = append(messages, []byte(aws.ToString(message.Body)))
			receipt := types.DeleteMessageBatchRequestEntry{Id: new(strconv.Itoa(i)), ReceiptHandle: message.ReceiptHandle}
			receipts = append(receipts, receipt)
		}
		if err = handle(messages); err == nil && len(receipts) > 0 {
			// A message that is not deleted is received again, and is then a duplicate.
			_, err = q.client.DeleteMessageBatch(ctx, &sqs.DeleteMessageBatchInput{QueueUrl: q.url, Entries: receipts})
		}
		if err != nil {
			return err
		}
	}
}
