from datetime import timedelta

from azure.core.exceptions import ResourceExistsError, ResourceNotFoundError
from azure.servicebus.management import CorrelationRuleFilter, SqlRuleAction, SqlRuleFilter

from flavours import awaitable
from stage import expect, raises, setting


async def administration(stage):
    client = stage.flavour.AdministrationClient.from_connection_string(
        setting("TLS_CONNECTION_STRING"), connection_verify=setting("CA_FILE"), retry_total=0
    )
    admin = await stage.open(awaitable(client))
    await _manage_queue(stage, admin)
    await _manage_topic(admin)


async def _names(pages):
    return [item.name async for item in pages]


async def _manage_queue(stage, admin):
    name = stage.queue
    queue = await admin.create_queue(name, lock_duration=timedelta(seconds=45))
    with raises(ResourceExistsError):
        await admin.create_queue(name)
    await admin.update_queue(queue, max_delivery_count=3)
    queue = await admin.get_queue(name)
    expect((queue.lock_duration, queue.max_delivery_count), (timedelta(seconds=45), 3))
    await stage.send("counted")
    expect((await admin.get_queue_runtime_properties(name)).active_message_count, 1)
    assert name in await _names(admin.list_queues(max_page_size=5)), "the queue is not listed"
    await admin.delete_queue(name)
    with raises(ResourceNotFoundError):
        await admin.get_queue(name)


async def _manage_topic(admin):
    topic, subscription = "administered", "audit"
    await admin.update_topic(await admin.create_topic(topic), default_message_time_to_live=timedelta(days=1))
    expect((await admin.get_topic(topic)).default_message_time_to_live, timedelta(days=1))
    await admin.update_subscription(topic, await admin.create_subscription(topic, subscription), max_delivery_count=4)
    expect((await admin.get_subscription(topic, subscription)).max_delivery_count, 4)
    expect(await _names(admin.list_subscriptions(topic)), [subscription])

    sql = SqlRuleFilter("total > @least", parameters={"@least": 5})
    rule = await admin.create_rule(topic, subscription, "big", filter=sql, action=SqlRuleAction("SET big = TRUE"))
    expect((rule.filter.parameters, rule.action.sql_expression), ({"@least": 5}, "SET big = TRUE"))
    await admin.update_rule(topic, subscription, rule, filter=CorrelationRuleFilter(label="sale"))
    expect((await admin.get_rule(topic, subscription, "big")).filter.label, "sale")
    await admin.delete_rule(topic, subscription, "$Default")
    expect(await _names(admin.list_rules(topic, subscription)), ["big"])

    await admin.delete_subscription(topic, subscription)
    expect((await admin.get_topic_runtime_properties(topic)).subscription_count, 0)
    await admin.delete_topic(topic)
    assert topic not in await _names(admin.list_topics()), "the deleted topic is listed"
