"""Tells whether a host name or address means this machine."""

import ipaddress


def is_loopback(host: str) -> bool:
    """True for "localhost" and for loopback addresses, also IPv4 ones in IPv6 form."""
    try:
        return ipaddress.ip_address(host.lower().removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host.lower() == "localhost"
