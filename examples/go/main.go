// Sends a message to the queue "orders" and receives it.
//
//	SERVICEBUS_CONNECTION_STRING='Endpoint=sb://...' go run .
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
)

func main() {
	ctx := context.Background()
	client, err := azservicebus.NewClientFromConnectionString(os.Getenv("SERVICEBUS_CONNECTION_STRING"), nil)
	check(err)
	defer client.Close(ctx)

	sender, err := client.NewSender("orders", nil)
	check(err)
	check(sender.SendMessage(ctx, &azservicebus.Message{Body: []byte("Hello, Busway")}, nil))

	receiver, err := client.NewReceiverForQueue("orders", nil)
	check(err)
	messages, err := receiver.ReceiveMessages(ctx, 1, nil)
	check(err)
	for _, message := range messages {
		fmt.Printf("Received: %s\n", message.Body)
		check(receiver.CompleteMessage(ctx, message, nil))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
