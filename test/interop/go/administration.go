package main

import (
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"
)

func administration(r *run) {
	options := &admin.ClientOptions{}
	options.Retry.MaxRetries = -1
	options.Transport = httpsClient()
	client := must(admin.NewClientFromConnectionString(setting("TLS_CONNECTION_STRING"), options))
	equal("namespace", must(client.GetNamespaceProperties(r, nil)).Name, "busway")
	administerQueue(r, client)
	administerTopic(r, client)
}

func administerQueue(r *run, client *admin.Client) {
	properties := &admin.QueueProperties{LockDuration: to.Ptr("PT45S")}
	queue := must(client.CreateQueue(r, r.entity, &admin.CreateQueueOptions{Properties: properties}))
	_, err := client.CreateQueue(r, r.entity, nil)
	equal("second creation", errorAs[*azcore.ResponseError](err).StatusCode, http.StatusConflict)

	queue.MaxDeliveryCount = to.Ptr[int32](4)
	must(client.UpdateQueue(r, r.entity, queue.QueueProperties, nil))
	read := must(client.GetQueue(r, r.entity, nil))
	equal("lock duration", *read.LockDuration, "PT45S")
	equal("max delivery count", *read.MaxDeliveryCount, 4)

	r.send(text("counted"))
	equal("active", must(client.GetQueueRuntimeProperties(r, r.entity, nil)).ActiveMessageCount, 1)

	listed := map[string]int{}
	for pager := client.NewListQueuesPager(&admin.ListQueuesOptions{MaxPageSize: 7}); pager.More(); {
		for _, item := range must(pager.NextPage(r)).Queues {
			listed[item.QueueName]++
		}
	}
	equal("times listed", listed[r.entity], 1)

	must(client.DeleteQueue(r, r.entity, nil))
	equal("deleted queue", must(client.GetQueue(r, r.entity, nil)), nil)
}

func administerTopic(r *run, client *admin.Client) {
	const topic, subscription = "administered", "audit"
	must(client.CreateTopic(r, topic, nil))
	must(client.CreateSubscription(r, topic, subscription, nil))
	filter := &admin.CorrelationFilter{Subject: to.Ptr("sale"), ApplicationProperties: map[string]any{"region": "eu"}}
	must(client.CreateRule(r, topic, subscription, &admin.CreateRuleOptions{Name: to.Ptr("sales"), Filter: filter}))
	equal[admin.RuleFilter]("filter", must(client.GetRule(r, topic, subscription, "sales", nil)).Filter, filter)

	counts := must(client.GetTopicRuntimeProperties(r, topic, nil))
	equal("subscriptions", counts.SubscriptionCount, 1)
	equal("SQL filters", counts.SQLFilterCount, 1)
	equal("correlation filters", counts.CorrelationFilterCount, 1)

	must(client.DeleteRule(r, topic, subscription, "$Default", nil))
	equal("rules", len(must(client.NewListRulesPager(topic, subscription, nil).NextPage(r)).Rules), 1)
	must(client.DeleteSubscription(r, topic, subscription, nil))
	must(client.DeleteTopic(r, topic, nil))
	equal("deleted topic", must(client.GetTopic(r, topic, nil)), nil)
}
