"""Reading, writing and playing recordings in the test's own process."""

from math import inf
from time import monotonic

from mlupool.tools.recording import format
from mlupool.tools.replay import script
from mlupool.tools.replay.copies import Replay
from mlupool.tools.replay.player import Player
from mlupool_proto.v1.recording_pb2 import RecordingHeader


def records(path):
    with format.Reader(path) as reader:
        return list(reader)


def commands(path):
    return [command for record in records(path) for command in record.sent.commands]


def write(path, records, has_data=True):
    path.write_bytes(
        format.opening(RecordingHeader(has_data=has_data)) + b"".join(map(format.frame, records))
    )
    return path


def play(path, server, tolerance=0, speed=inf, shapes_only=False):
    """The requests of one copy."""
    replay, requests = Replay(None, [], server.address, 0, tolerance, shapes_only, 60), []
    Player(script.survey(path), speed, replay.open_link).play(monotonic(), requests.append)
    return requests


def failures(requests):
    return [request.failure.detail for request in requests if request.failure]


def kinds(requests):
    return [request.kind for request in requests]
