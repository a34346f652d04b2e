"""Addresses without the passwords and keys that they may hold."""

import re


def without_secrets(address: str) -> str:
    """A graph's or a service's address, to show or to note down. It need not be well formed."""
    if re.match("[^@]*://", address):
        return re.sub(r"(?s)(?<=//).*@|\?.*", "", address)
    return re.sub(r"(?s)\?.*=.*", "?…", re.sub("(?s):.*@", ":…@", address))


def without_password(url: str) -> str:
    """A page's address. Its query stays, since that says which page it is."""
    return re.sub("//[^/]*@", "//", url)


def lasting_part(address: str) -> str:
    """What a new password or key leaves the same. Saved ids rest on this, so its results must not change."""
    return re.sub(r"//.*@|(?<==)[^&]*", "", address) if "://" in address else address
