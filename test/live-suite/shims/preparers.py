"""The suite's `servicebus_preparer`, with its defaults, on Busway's host API instead of Resource Manager.

Nothing is cached between tests, since they run at the same time.
"""

from types import SimpleNamespace

from .busway import DOMAIN, namespace, unique_name
from .preparer import preparer

SERVICEBUS_ENDPOINT_SUFFIX = f".{DOMAIN}"
ALL_RIGHTS = ("Manage", "Send", "Listen")


def _create(collection, name_prefix, properties):
    """The host API takes `lock_duration` as `lockDuration`, and refuses a property that it does not know."""
    body = {"name": unique_name(name_prefix)}
    for name, value in properties.items():
        first, *rest = name.split("_")
        body[first + "".join(word.title() for word in rest)] = value
    return SimpleNamespace(**namespace().create(collection, body))


def _create_key(collection, parameter_name, name_prefix, access_rights):
    key = _create(collection, name_prefix, {"rights": access_rights})
    return {parameter_name: key, f"{parameter_name}_connection_string": key.primaryConnectionString}


@preparer
def ServiceBusResourceGroupPreparer(_made, name_prefix=""):
    return {"resource_group": SimpleNamespace(name=name_prefix), "location": "westus"}


@preparer
def ServiceBusNamespacePreparer(_made, name_prefix=""):
    key = namespace().key
    return {
        "servicebus_namespace": namespace(),
        "servicebus_namespace_connection_string": key["primaryConnectionString"],
        "servicebus_namespace_key_name": key["name"],
        "servicebus_namespace_primary_key": key["primaryKey"],
    }


@preparer
def ServiceBusQueuePreparer(_made, name_prefix="", parameter_name="servicebus_queue", **properties):
    return {parameter_name: _create("queues", name_prefix, {"lock_duration": "PT30S", **properties})}


@preparer
def ServiceBusTopicPreparer(_made, name_prefix=""):
    return {"servicebus_topic": _create("topics", name_prefix, {})}


@preparer
def ServiceBusSubscriptionPreparer(made, name_prefix="", **properties):
    collection = f"topics/{made['servicebus_topic'].name}/subscriptions"
    return {"servicebus_subscription": _create(collection, name_prefix, properties)}


@preparer
def ServiceBusNamespaceAuthorizationRulePreparer(_made, name_prefix="", access_rights=ALL_RIGHTS):
    return _create_key("keys", "servicebus_authorization_rule", name_prefix, access_rights)


@preparer
def ServiceBusQueueAuthorizationRulePreparer(made, name_prefix="", access_rights=ALL_RIGHTS):
    collection = f"keys?entity={made['servicebus_queue'].name}"
    return _create_key(collection, "servicebus_queue_authorization_rule", name_prefix, access_rights)


CachedServiceBusResourceGroupPreparer = ServiceBusResourceGroupPreparer
CachedServiceBusNamespacePreparer = ServiceBusNamespacePreparer
CachedServiceBusQueuePreparer = ServiceBusQueuePreparer
CachedServiceBusTopicPreparer = ServiceBusTopicPreparer
CachedServiceBusSubscriptionPreparer = ServiceBusSubscriptionPreparer
