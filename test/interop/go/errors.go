package main

import (
	"errors"
	"time"

	sb "github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
	"github.com/Azure/go-amqp"
)

func missingEntity(r *run) {
	err := r.sender().SendMessage(r, text("lost"), nil)
	equal("code", errorAs[*sb.Error](err).Code, sb.CodeNotFound)
}

func wrongKey(r *run) {
	r.use(sb.NewClientFromConnectionString(setting("WRONG_KEY_CONNECTION_STRING"), withoutRetries()))
	err := r.sender().SendMessage(r, text("refused"), nil)
	equal("code", errorAs[*sb.Error](err).Code, sb.CodeUnauthorizedAccess)
}

func lockLost(r *run) {
	from, got := r.deliver(text("too slow"))
	time.Sleep(time.Until(*got.LockedUntil) + 200*time.Millisecond)
	equal("renewal", errorAs[*sb.Error](from.RenewMessageLock(r, got, nil)).Code, sb.CodeLockLost)
	equal("completion", errorAs[*sb.Error](from.CompleteMessage(r, got, nil)).Code, sb.CodeLockLost)
}

func tooLarge(r *run) {
	err := r.sender().SendMessage(r, &sb.Message{Body: make([]byte, largeBodyBytes)}, nil)
	if !errors.Is(err, sb.ErrMessageTooLarge) {
		equal("condition", errorAs[*amqp.Error](err).Condition, amqp.ErrCondMessageSizeExceeded)
	}
	r.expectEmpty()
}
