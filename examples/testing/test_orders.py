"""With pytest, through the host API. Run `pip install -r requirements.txt && pytest` in this folder."""

import json

import pytest
from azure.servicebus import ServiceBusClient, ServiceBusMessage
from azure.servicebus.exceptions import MessageLockLostError, ServiceBusQuotaExceededError


@pytest.fixture
def client(namespace):
    with ServiceBusClient.from_connection_string(namespace.connection_string, retry_total=0) as opened:
        yield opened


def order(client, order_id):
    with client.get_queue_sender("orders") as sender:
        sender.send_messages(ServiceBusMessage(json.dumps({"id": order_id})))


def test_an_order_is_completed(namespace, client):
    order(client, 1)
    with client.get_queue_receiver("orders") as receiver:
        receiver.complete_message(receiver.receive_messages(max_wait_time=5)[0])

    assert namespace.wait_for("completed", "orders", body={"id": 1})["deliveryCount"] == 0
    assert namespace.messages("orders") == []


def test_an_order_that_always_takes_too_long_is_dead_lettered(busway, namespace, client):
    order(client, 2)
    with client.get_queue_receiver("orders") as receiver:
        for _ in range(3):
            assert receiver.receive_messages(max_wait_time=5)
            busway.advance("1m")

    assert namespace.wait_for("deadLettered", "orders")["deadLetterReason"] == "MaxDeliveryCountExceeded"


def test_a_full_queue_refuses_an_order(namespace, client):
    namespace.add_fault("quotaExceeded", entity="orders", count=1)
    with pytest.raises(ServiceBusQuotaExceededError):
        order(client, 3)

    order(client, 4)
    assert [json.loads(message["body"]) for message in namespace.messages("orders")] == [{"id": 4}]


def test_a_lock_can_be_lost(namespace, client):
    namespace.add_fault("lockLost", operation="renewLock", count=1)
    order(client, 5)
    with client.get_queue_receiver("orders") as receiver:
        with pytest.raises(MessageLockLostError):
            receiver.renew_message_lock(receiver.receive_messages(max_wait_time=5)[0])
        assert receiver.receive_messages(max_wait_time=5)[0].delivery_count == 1
