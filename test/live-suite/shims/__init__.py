"""Stands in for Microsoft's unpublished test tools, and for the Azure subscription that they use."""

import os
import sys
from types import SimpleNamespace

import certifi

from . import busway, devtools, preparers, pytest_hooks


def install(server):
    busway.use(server)

    ca_file = server["caFile"]
    certifi.where = lambda: ca_file
    os.environ.update(SSL_CERT_FILE=ca_file, REQUESTS_CA_BUNDLE=ca_file)

    rights = SimpleNamespace(manage="Manage", send="Send", listen="Listen")
    sys.modules.update(
        {
            "devtools_testutils": devtools,
            "devtools_testutils.aio": devtools,
            "devtools_testutils.sanitizers": devtools,
            "servicebus_preparer": preparers,
            "azure.mgmt.servicebus.models": SimpleNamespace(AccessRights=rights),
            # Imported and never used.
            "azure.common": SimpleNamespace(AzureHttpError=None, AzureConflictHttpError=None),
        }
    )
