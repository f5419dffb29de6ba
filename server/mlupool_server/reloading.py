"""Reloads the configuration file and its certificates, on SIGHUP or when the files change."""

import asyncio
import logging
import signal
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mlupool_devices.logs import event
from mlupool_server.configuration import certificates
from mlupool_server.configuration.certificates import Certificates
from mlupool_server.configuration.config import RELOADED, Config, load
from mlupool_server.configuration.errors import BadConfig
from mlupool_server.state import State

log = logging.getLogger(__name__)

_POLL_SECONDS = 1


class Reloader:
    def __init__(
        self, file: Path, overrides: Mapping[str, Any], state: State, tls: Certificates | None
    ) -> None:
        self._file = file
        self._overrides = overrides
        self._state = state
        self._tls = tls
        self._applied = self._contents()
        asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, self.reload)

    async def watch(self) -> None:
        """Reloads once changed files have stayed the same for a whole poll, as they may be half written."""
        seen = self._applied
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            before, seen = seen, self._contents()
            if before == seen != self._applied:
                self.reload()

    def reload(self) -> None:
        """All of the new configuration takes effect, or none."""
        old, self._applied = self._state.config, self._contents()
        try:
            new = load(self._file, self._overrides)
            _check_reloadable(old, new)
            if self._tls and new.tls:
                self._tls.current = certificates.read(new.tls)
        except BadConfig as error:
            self._state.reloads["failed"] += 1
            self._state.is_config_stale = True
            log.error("the configuration stays as it was: %s", error, extra=event("reload_failed"))
            return
        self._state.configure(old.model_copy(update={key: getattr(new, key) for key in RELOADED}))
        self._state.reloads["ok"] += 1
        self._state.is_config_stale = False
        log.info("the configuration was reloaded", extra=event("reload"))
        if stale := [key for key, value in new if key not in RELOADED and value != getattr(old, key)]:
            log.warning("only a restart changes %s", ", ".join(stale), extra=event("restart_needed"))

    def _contents(self) -> dict[Path, bytes]:
        tls, contents = self._state.config.tls, {}
        for path in filter(None, [self._file, *(dict(tls).values() if tls else ())]):
            with suppress(OSError):  # `reload` reports the missing file.
                contents[path] = path.read_bytes()
        return contents


def _check_reloadable(old: Config, new: Config) -> None:
    if old.tenants and not new.tenants:
        raise BadConfig("tenants: with none the pool would be open to all, which takes a restart")
    if _tls_in_use(old) != _tls_in_use(new):
        raise BadConfig("tls: turning TLS or client certificates on or off takes a restart")


def _tls_in_use(config: Config) -> tuple[bool, bool]:
    return bool(config.tls), bool(config.tls and config.tls.client_ca)
