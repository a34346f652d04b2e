"""Where a model's server is, and the secrets that go with it."""

import base64
import ipaddress
import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from factwalk.errors import InputError

_LIKE_A_KEY = re.compile(r"\b(?:sk-[\w*.-]{8,}|AIza[\w*-]{8,})")


@dataclass(frozen=True)
class ModelEndpoint:
    """`url` has no user name or password, so it can be shown. The variables are named in messages."""

    service: str
    url: str
    url_variable: str
    key_variable: str
    key: str = field(default="", repr=False)
    # A proxy in front of the server may want the "user:password" of the URL.
    login: str = field(default="", repr=False)

    @classmethod
    def of(cls, service: str, url: str, url_variable: str, *key_variables: str) -> "ModelEndpoint":
        """The server at `url`, with the key in the first of `key_variables` that is set."""
        try:
            parts = urlsplit(url.strip())
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        # An "@" in the path is the rest of a password that has an unescaped "/".
        if not usable or parts.query or parts.fragment or "@" in parts.path or re.search(r"\s", url.strip()):
            raise InputError(
                f"{url_variable} is not the base URL of a server. Give http(s)://HOST[:PORT][/PATH], "
                "without a query."
            )
        login, _, host = parts.netloc.rpartition("@")
        variable = next((name for name in key_variables if os.environ.get(name, "").strip()), None)
        key = os.environ[variable].strip() if variable else ""
        if not re.fullmatch("[ -~]*", key):
            raise InputError(f"{variable} holds characters that no key has. Copy the key again.")
        bare = f"{parts.scheme}://{host}{parts.path.rstrip('/')}"
        return cls(service, bare, url_variable, variable or key_variables[-1], key, unquote(login))

    def __str__(self) -> str:
        return f"{self.service} at {self.url}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).hostname or ""

    @property
    def on_this_machine(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def basic_credentials(self) -> str:
        return base64.b64encode(self.login.encode("utf-8", "replace")).decode()

    def require_key(self) -> None:
        if not self.key:
            raise InputError(f"{self.service} needs a key. Put it in the variable {self.key_variable}.")

    def redact(self, text: str) -> str:
        """`text` without the secrets, which servers and HTTP libraries like to repeat in errors."""
        for secret in (self.key, self.basic_credentials, self.login, self.login.partition(":")[2]):
            if len(secret) >= 8:
                text = text.replace(secret, "…")
            elif secret:  # A placeholder such as "x" would otherwise be cut out of every word.
                text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "…", text)
        return _LIKE_A_KEY.sub("…", text)

    def without_key_parts(self, text: str) -> str:
        """`text` without the words that show the key's start or end, as a refusal of it may."""
        ends = [end for end in (self.key[:4], self.key[-4:]) if len(self.key) >= 8]
        return " ".join("…" if any(end in word for end in [*ends, "**"]) else word for word in text.split())
