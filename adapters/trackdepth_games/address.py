"""HOST:PORT, checked and looked up once."""

import ipaddress
import re
import socket
from reprlib import repr as brief
from typing import Any, NamedTuple

from trackdepth import TrackdepthError

_HOST_AND_PORT = re.compile(r"(?:\[(?P<bracketed>[\w:.%]+)\]|(?P<plain>[\w.-]{1,253})):(?P<port>[0-9]{1,5})")
_PORTS = range(1, 65536)


class Destination(NamedTuple):
    family: socket.AddressFamily
    address: tuple[Any, ...]


def resolve_address(text: str, usual_port: int) -> Destination:
    """A name's IPv4 address wins over its IPv6 one, since that is where avatar apps listen."""
    advice = f"Give HOST:PORT, such as 127.0.0.1:{usual_port} for this computer."
    match = _HOST_AND_PORT.fullmatch(text.strip()) if isinstance(text, str) else None
    if not match:
        raise TrackdepthError(f"Got the address {brief(text)}. {advice}")
    host, port = match["bracketed"] or match["plain"], int(match["port"])
    if port not in _PORTS:
        raise TrackdepthError(f"The address {text} has port {port}, and ports run from 1 to 65535. {advice}")
    try:
        if match["bracketed"] or host.replace(".", "").isdecimal():
            ipaddress.ip_address(host)  # The system would read the typing slip 192.168.1 as 192.168.0.1.
        found = socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM)
    except (OSError, ValueError) as error:
        raise TrackdepthError(f"Cannot find the host in {text}: {error}. {advice}") from error
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if ipaddress.ip_address(address[0]).is_unspecified:
        raise TrackdepthError(f"{host} is an address to listen on, not one to send to. {advice}")
    return Destination(family, address)
