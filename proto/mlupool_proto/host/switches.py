"""Environment variables that every process obeys, the client's and the server's alike."""

import os

CACHES_LAUNCHES = os.environ.get("MLUPOOL_LAUNCH_CACHES") != "0"
"""False makes every launch repeat all its checks and bindings, which tells a cache's bug from any other."""
