package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"

	sb "github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
)

// A run is one scenario's deadline, client and entity.
type run struct {
	context.Context
	client *sb.Client
	entity string
}

// What plain and session receivers have in common.
type receiver interface {
	ReceiveMessages(context.Context, int, *sb.ReceiveMessagesOptions) ([]*sb.ReceivedMessage, error)
	CompleteMessage(context.Context, *sb.ReceivedMessage, *sb.CompleteMessageOptions) error
}

func withoutRetries() *sb.ClientOptions {
	return &sb.ClientOptions{RetryOptions: sb.RetryOptions{MaxRetries: -1}}
}

// A client connects when it is first used, so an unused one needs no closing.
func (r *run) use(client *sb.Client, err error) {
	r.client = must(client, err)
}

func (r *run) sender() *sb.Sender {
	return must(r.client.NewSender(r.entity, nil))
}

func (r *run) receiver() *sb.Receiver {
	return must(r.client.NewReceiverForQueue(r.entity, nil))
}

func (r *run) send(messages ...*sb.Message) {
	sender := r.sender()
	for _, message := range messages {
		check(sender.SendMessage(r, message, nil))
	}
}

func (r *run) sendBatch(sender *sb.Sender, messages []*sb.Message) {
	batch := must(sender.NewMessageBatch(r, nil))
	for _, message := range messages {
		check(batch.AddMessage(message, nil))
	}
	check(sender.SendMessageBatch(r, batch, nil))
}

func (r *run) receive(from receiver, count int) (messages []*sb.ReceivedMessage) {
	for len(messages) < count {
		messages = append(messages, must(from.ReceiveMessages(r, count-len(messages), nil))...)
	}
	return messages
}

func (r *run) consume(from receiver, count int) []*sb.ReceivedMessage {
	messages := r.receive(from, count)
	for _, message := range messages {
		check(from.CompleteMessage(r, message, nil))
	}
	return messages
}

// Sends one message and receives it under lock.
func (r *run) deliver(message *sb.Message) (*sb.Receiver, *sb.ReceivedMessage) {
	r.send(message)
	from := r.receiver()
	return from, r.receive(from, 1)[0]
}

func (r *run) roundTrip() {
	r.send(text("there and back"))
	equal("bodies", bodies(r.consume(r.receiver(), 1)), []string{"there and back"})
	r.expectEmpty()
}

func (r *run) expectEmpty() {
	equal("messages left", len(must(r.receiver().PeekMessages(r, 10, nil))), 0)
}

func text(body string) *sb.Message {
	return &sb.Message{Body: []byte(body)}
}

func numbered(count int) (messages []*sb.Message) {
	for index := range count {
		messages = append(messages, text(strconv.Itoa(index)))
	}
	return messages
}

func bodies(messages []*sb.ReceivedMessage) (texts []string) {
	for _, message := range messages {
		texts = append(texts, string(message.Body))
	}
	return texts
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(holds bool, claim string) {
	if !holds {
		panic("expected that " + claim)
	}
}

func equal[T any](what string, actual, expected T) {
	if !reflect.DeepEqual(actual, expected) {
		panic(fmt.Sprintf("%s: expected %#v, got %#v", what, expected, actual))
	}
}

func errorAs[T error](err error) (found T) {
	expect(errors.As(err, &found), fmt.Sprintf("the error is a %T, but it is: %v", found, err))
	return found
}
