// The interop driver for azservicebus. ../README.md has the contract.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	sb "github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
)

const scenarioTimeout = 40 * time.Second

var scenarios = map[string]func(*run){
	"send":                 send,
	"send-batch":           sendBatch,
	"send-properties":      sendProperties,
	"send-large":           sendLarge,
	"complete":             complete,
	"abandon":              abandon,
	"dead-letter":          deadLetter,
	"defer":                deferral,
	"renew-lock":           renewLock,
	"peek":                 peek,
	"receive-and-delete":   receiveAndDelete,
	"session-named":        sessionNamed,
	"session-next":         sessionNext,
	"session-state":        sessionState,
	"session-renew":        sessionRenew,
	"schedule":             schedule,
	"schedule-cancel":      scheduleCancel,
	"topic":                topic,
	"duplicates":           duplicates,
	"error-missing-entity": missingEntity,
	"error-wrong-key":      wrongKey,
	"error-lock-lost":      lockLost,
	"error-too-large":      tooLarge,
	"administration":       administration,
	"tls":                  overTLS,
	"websocket":            overWebSocket,
	"token-credential":     withToken,
	"timing":               timing,
	"restart":              restart,
}

var unoffered = map[string]string{
	"processor":                "The SDK has no processors.",
	"session-processor":        "The SDK has no processors.",
	"rule-manager":             "The SDK manages rules only through its administration client.",
	"transaction":              "The SDK has no transactions.",
	"transaction-cross-entity": "The SDK has no transactions.",
}

func main() {
	build, _ := debug.ReadBuildInfo()
	for _, module := range build.Deps {
		if strings.HasSuffix(module.Path, "/azservicebus") {
			fmt.Println("sdk azservicebus", strings.TrimPrefix(module.Version, "v"))
		}
	}
	for id := range strings.SplitSeq(setting("SCENARIOS"), ",") {
		if reason, found := unoffered[id]; found {
			fmt.Println("unoffered", id, reason)
		} else if scenario, found := scenarios[id]; found {
			report(id, scenario)
		}
	}
}

// A scenario fails by panicking, as the SDK itself does on a value of the wrong AMQP type.
func report(id string, scenario func(*run)) {
	defer func() {
		if failure := recover(); failure != nil {
			fmt.Println("failed", id, strings.Join(strings.Fields(fmt.Sprint(failure)), " "))
			debug.PrintStack()
		} else {
			fmt.Println("passed", id)
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), scenarioTimeout)
	defer cancel()
	r := &run{Context: ctx, entity: id}
	r.use(sb.NewClientFromConnectionString(setting("CONNECTION_STRING"), withoutRetries()))
	defer func() { _ = r.client.Close(r) }()
	scenario(r)
}

func setting(name string) string {
	return os.Getenv("INTEROP_" + name)
}
