package main

import (
	"bytes"
	"crypto/rand"
	"strconv"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	sb "github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"
)

const largeBodyBytes = 2 << 20

func send(r *run) {
	sent := &sb.Message{
		Body:             []byte("héllo"),
		MessageID:        to.Ptr("id"),
		CorrelationID:    to.Ptr("correlation"),
		Subject:          to.Ptr("subject"),
		ContentType:      to.Ptr("text/plain"),
		To:               to.Ptr("to"),
		ReplyTo:          to.Ptr("reply-to"),
		ReplyToSessionID: to.Ptr("reply-session"),
		TimeToLive:       to.Ptr(time.Hour),
	}
	_, got := r.deliver(sent)
	equal("message", got.Message(), sent)
	equal("sequence number", *got.SequenceNumber, 1)
	equal("state", got.State, sb.MessageStateActive)
	equal("lifetime", got.ExpiresAt.Sub(*got.EnqueuedTime), time.Hour)
	expect(got.LockedUntil.After(*got.EnqueuedTime), "the lock ends after the enqueue time")
}

func sendBatch(r *run) {
	r.sendBatch(r.sender(), numbered(100))
	for index, got := range r.consume(r.receiver(), 100) {
		equal("body", string(got.Body), strconv.Itoa(index))
		equal("sequence number", *got.SequenceNumber, int64(index+1))
	}
}

func sendProperties(r *run) {
	properties := map[string]any{
		"string": "é", "bool": true, "null": nil, "binary": []byte{0, 255},
		"int8": int8(-8), "int16": int16(-16), "int32": int32(-32), "int64": int64(1<<62 + 1),
		"uint8": uint8(8), "uint16": uint16(16), "uint32": uint32(32), "uint64": uint64(1<<63 + 1),
		"float32": float32(1.5), "float64": 2.0, "uuid": amqp.UUID{1, 2, 3, 15: 16},
		"time": time.UnixMilli(1_700_000_000_123),
	}
	_, got := r.deliver(&sb.Message{Body: []byte("typed"), ApplicationProperties: properties})
	got.ApplicationProperties["time"] = got.ApplicationProperties["time"].(time.Time).Local()
	equal("properties", got.ApplicationProperties, properties)
}

func sendLarge(r *run) {
	body := make([]byte, largeBodyBytes)
	must(rand.Read(body))
	_, got := r.deliver(&sb.Message{Body: body})
	expect(bytes.Equal(got.Body, body), "the body is unchanged")
}

func complete(r *run) {
	r.roundTrip()
}

func abandon(r *run) {
	from, first := r.deliver(text("again"))
	changes := map[string]any{"attempt": int32(1)}
	check(from.AbandonMessage(r, first, &sb.AbandonMessageOptions{PropertiesToModify: changes}))
	second := r.receive(from, 1)[0]
	equal("delivery counts", []uint32{first.DeliveryCount, second.DeliveryCount}, []uint32{1, 2})
	equal("properties", second.ApplicationProperties, changes)
}

func deadLetter(r *run) {
	from, got := r.deliver(text("explained"))
	options := &sb.DeadLetterOptions{Reason: to.Ptr("reason"), ErrorDescription: to.Ptr("description")}
	check(from.DeadLetterMessage(r, got, options))
	r.send(text("unexplained"))
	check(from.DeadLetterMessage(r, r.receive(from, 1)[0], nil))
	r.expectEmpty()

	subqueue := must(r.client.NewReceiverForQueue(r.entity, &sb.ReceiverOptions{SubQueue: sb.SubQueueDeadLetter}))
	letters := r.consume(subqueue, 2)
	equal("bodies", bodies(letters), []string{"explained", "unexplained"})
	equal("reason", *letters[0].DeadLetterReason, "reason")
	equal("description", *letters[0].DeadLetterErrorDescription, "description")
}

func deferral(r *run) {
	from, got := r.deliver(text("later"))
	check(from.DeferMessage(r, got, nil))
	equal("state", must(from.PeekMessages(r, 1, nil))[0].State, sb.MessageStateDeferred)
	deferred := must(from.ReceiveDeferredMessages(r, []int64{*got.SequenceNumber}, nil))
	equal("bodies", bodies(deferred), []string{"later"})
	check(from.CompleteMessage(r, deferred[0], nil))
	r.expectEmpty()
}

func renewLock(r *run) {
	from, got := r.deliver(text("slow"))
	before := *got.LockedUntil
	time.Sleep(20 * time.Millisecond)
	check(from.RenewMessageLock(r, got, nil))
	expect(got.LockedUntil.After(before), "the lock ends later")
	check(from.CompleteMessage(r, got, nil))
}

func peek(r *run) {
	r.send(numbered(3)...)
	from := r.receiver()
	for _, page := range [][]string{{"0", "1"}, {"2"}, nil} {
		equal("page", bodies(must(from.PeekMessages(r, 2, nil))), page)
	}
	for _, got := range r.consume(from, 3) {
		equal("delivery count", got.DeliveryCount, 1)
	}
}

func receiveAndDelete(r *run) {
	r.send(text("once"))
	options := &sb.ReceiverOptions{ReceiveMode: sb.ReceiveModeReceiveAndDelete}
	from := must(r.client.NewReceiverForQueue(r.entity, options))
	equal("bodies", bodies(r.receive(from, 1)), []string{"once"})
	r.expectEmpty()
}

func schedule(r *run) {
	due := time.Now().Add(time.Second).Truncate(time.Millisecond)
	must(r.sender().ScheduleMessages(r, numbered(1), due, nil))
	got := r.consume(r.receiver(), 1)[0]
	expect(!time.Now().Before(due), "the message waits for its time")
	expect(got.ScheduledEnqueueTime.Equal(due), "the message has its scheduled time")
}

func scheduleCancel(r *run) {
	sender := r.sender()
	numbers := must(sender.ScheduleMessages(r, numbered(2), time.Now().Add(time.Hour), nil))
	peeked := must(r.receiver().PeekMessages(r, 10, nil))
	equal("sequence numbers", []int64{*peeked[0].SequenceNumber, *peeked[1].SequenceNumber}, numbers)
	equal("state", peeked[0].State, sb.MessageStateScheduled)
	check(sender.CancelScheduledMessages(r, numbers, nil))
	r.expectEmpty()
}

func topic(r *run) {
	r.send(
		&sb.Message{Body: []byte("urgent"), ApplicationProperties: map[string]any{"priority": 9}},
		&sb.Message{Body: []byte("sale"), Subject: to.Ptr("sale"), ApplicationProperties: map[string]any{"priority": 1}},
	)
	for name, expected := range map[string][]string{"all": {"urgent", "sale"}, "urgent": {"urgent"}, "sales": {"sale"}} {
		from := must(r.client.NewReceiverForSubscription(r.entity, name, nil))
		got := r.consume(from, len(expected))
		equal(name, bodies(got), expected)
		equal("routed, in "+name, got[0].ApplicationProperties["routed"] == "yes", name == "urgent")
		equal("left in "+name, len(must(from.PeekMessages(r, 10, nil))), 0)
	}
}

func duplicates(r *run) {
	withID := func(id, body string) *sb.Message { return &sb.Message{MessageID: &id, Body: []byte(body)} }
	r.send(withID("a", "first"), withID("a", "repeat"), withID("b", "other"))
	equal("bodies", bodies(r.consume(r.receiver(), 2)), []string{"first", "other"})
	r.expectEmpty()
}
