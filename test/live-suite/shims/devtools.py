"""The parts of `devtools_testutils` that the suite imports. Every run is live, so nothing is recorded."""

from datetime import datetime

from azure.core.credentials import AccessToken

from .busway import namespace
from .preparer import preparer
from .preparers import ServiceBusResourceGroupPreparer


def _unchanged(test):
    return test


def _ignored(**_options):
    pass


recorded_by_proxy = recorded_by_proxy_async = _unchanged
add_general_regex_sanitizer = add_oauth_response_sanitizer = add_remove_header_sanitizer = _ignored
set_custom_default_matcher = _ignored
CachedResourceGroupPreparer = RandomNameResourceGroupPreparer = ServiceBusResourceGroupPreparer


class AzureRecordedTestCase:
    is_live = True
    await_prepared_test = staticmethod(_unchanged)


AzureMgmtRecordedTestCase = AzureRecordedTestCase


@preparer
def PowerShellPreparer(_made, **_values_for_playback):
    key = namespace().key
    return {
        "servicebus_connection_str": key["primaryConnectionString"],
        "servicebus_fully_qualified_namespace": namespace().host,
        "servicebus_sas_policy": key["name"],
        "servicebus_sas_key": key["primaryKey"],
    }


class Credential:
    """An owner of the test's namespace."""

    def __init__(self):
        issued = namespace().create("tokens", {"role": "Owner"})
        self.token = AccessToken(issued["token"], int(datetime.fromisoformat(issued["expiresAt"]).timestamp()))

    def get_token(self, *_scopes, **_options):
        return self.token


class AsyncCredential(Credential):
    async def get_token(self, *_scopes, **_options):
        return self.token

    async def close(self):
        pass


def get_credential(is_async=False):
    return AsyncCredential() if is_async else Credential()
