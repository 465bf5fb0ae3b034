"""Sends a message to the queue `orders` and receives it.

pip install azure-servicebus
SERVICEBUS_CONNECTION_STRING="..." python hello.py
"""

import os

from azure.servicebus import ServiceBusClient, ServiceBusMessage

with ServiceBusClient.from_connection_string(os.environ["SERVICEBUS_CONNECTION_STRING"]) as client:
    with client.get_queue_sender("orders") as sender:
        sender.send_messages(ServiceBusMessage("Hello, Busway"))

    with client.get_queue_receiver("orders") as receiver:
        for message in receiver.receive_messages(max_wait_time=5):
            print(f"Received: {message}")
            receiver.complete_message(message)
