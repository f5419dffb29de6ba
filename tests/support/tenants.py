"""Servers that have a configuration file."""

import json
import signal
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import trustme

import mlupool
from mlupool_proto.protocol import tokens
from tests.support.servers import Server, eventually


def token_of(tenant):
    return f"the-token-of-{tenant}"


def bearer(tenant):
    """The metadata of a call by that tenant."""
    return [("authorization", f"Bearer {token_of(tenant)}")]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml, value))}]"
    return json.dumps(str(value) if isinstance(value, Path) else value)


def write_config(file, tenants=(), **keys):
    """A tenant has the token that `token_of` gives, unless its keys say otherwise."""
    keys["tenants"] = {name: {"tokens": [tokens.digest(token_of(name))], **tenants[name]} for name in tenants}
    file.write_text("".join(f"{key} = {toml(value)}\n" for key, value in keys.items()))


class Configured(Server):
    """For example, `Configured(tenants={"a": {"weight": 2}, "b": {}}, devices=[{"count": 2}])`."""

    def __init__(self, *options, listen="127.0.0.1:0", env=None, under=(), **keys):
        self._folder = TemporaryDirectory()
        self.file = Path(self._folder.name, "pool.toml")
        self.keys = {"warm_up": False, **keys}
        write_config(self.file, **self.keys)
        super().__init__("--config", self.file, *options, listen=listen, env=env, under=under)

    def connect(self, tenant, **options):
        return mlupool.connect(self.address, token=token_of(tenant), **options)

    def reload(self, **changes):
        """Returns when the server has taken up the changes, or has refused them."""
        before = self.log().count("the configuration ")
        write_config(self.file, **{**self.keys, **changes})
        self.process.send_signal(signal.SIGHUP)
        eventually(lambda: self.log().count("the configuration ") > before)

    def __exit__(self, *_):
        with self._folder:
            super().__exit__()


class Authority:
    """Issues certificates into a folder."""

    def __init__(self, folder):
        self._issuer = trustme.CA()
        self._folder = folder
        folder.mkdir(exist_ok=True)
        self.file = folder / "ca.pem"
        self._issuer.cert_pem.write_to_path(self.file)

    def issue(self, *names, common_name=None, expiry=None):
        """The `certificate` and `key` of a [tls] table."""
        not_after = expiry and datetime.fromtimestamp(expiry, UTC)
        issued = self._issuer.issue_cert(*names, common_name=common_name, not_after=not_after)
        files = {part: self._folder / f"{names[0]}.{part}" for part in ("certificate", "key")}
        issued.cert_chain_pems[0].write_to_path(files["certificate"])
        issued.private_key_pem.write_to_path(files["key"])
        return files
