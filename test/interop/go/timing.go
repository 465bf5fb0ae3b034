package main

import (
	"fmt"
	"slices"
	"sync"
	"time"

	sb "github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
)

const batchSize, batchCount, singleCount = 100, 20, 200

func timing(r *run) {
	sender, from := r.sender(), r.receiver()
	message := &sb.Message{Body: make([]byte, 1024)}
	sendOne := func() { check(sender.SendMessage(r, message, nil)) }
	receiveOne := func() { r.consume(from, 1) }
	// Opens both links before the clock starts.
	sendOne()
	receiveOne()

	batch := slices.Repeat([]*sb.Message{message}, batchSize)
	measure("send-batched", batchCount, batchSize, func() { r.sendBatch(sender, batch) })
	measure("receive-batched", batchCount, batchSize, func() { r.completeTogether(from, r.receive(from, batchSize)) })
	measure("send-single", singleCount, 1, sendOne)
	measure("receive-single", singleCount, 1, receiveOne)
	r.expectEmpty()
}

func (r *run) completeTogether(from receiver, messages []*sb.ReceivedMessage) {
	failures := make([]error, len(messages))
	var group sync.WaitGroup
	for index, message := range messages {
		group.Go(func() { failures[index] = from.CompleteMessage(r, message, nil) })
	}
	group.Wait()
	for _, err := range failures {
		check(err)
	}
}

func measure(figure string, rounds, messagesPerRound int, round func()) {
	start := time.Now()
	for range rounds {
		round()
	}
	fmt.Printf("figure %s %.0f\n", figure, float64(rounds*messagesPerRound)/time.Since(start).Seconds())
}
