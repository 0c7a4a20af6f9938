"""Start Home Assistant with nothing that reaches for the network. It runs in Home Assistant's own Python."""

import socket
import sys

from homeassistant import bootstrap
from homeassistant.__main__ import main
from homeassistant.components.network import util
from homeassistant.helpers import service

if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("this must run in a network namespace that has only loopback")
for integrations in ("DEFAULT_INTEGRATIONS", "DEFAULT_INTEGRATIONS_RECOVERY_MODE", "CRITICAL_INTEGRATIONS"):
    getattr(bootstrap, integrations).clear()
util.async_get_source_ip = lambda _: "127.0.0.1"
service._validate_option_or_feature = lambda *_: 0  # or listing the actions would import what is not installed
sys.exit(main())
