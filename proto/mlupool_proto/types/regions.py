"""Rows of bytes in device memory, which is what every copy moves."""

from collections.abc import Iterator
from typing import NamedTuple

from mlupool_proto.types.errors import Malformed
from mlupool_proto.v1 import pool_pb2


class Region(NamedTuple):
    address: int
    size: int
    rows: int = 1
    pitch: int = 0

    @property
    def bytes(self) -> int:
        return self.size * self.rows

    @property
    def span(self) -> int:
        """The distance from the first byte to just past the last."""
        return (self.rows - 1) * self.pitch + self.size

    def pieces(self, limit: int) -> Iterator[tuple[slice, slice]]:
        """Cuts the region into (rows, columns) of at most `limit` bytes each."""
        height = max(1, limit // max(self.size, 1))
        for row in range(0, self.rows, height):
            for column in range(0, self.size, limit):
                yield slice(row, min(row + height, self.rows)), slice(column, min(column + limit, self.size))

    def part(self, rows: slice, columns: slice) -> "Region":
        address = self.address + rows.start * self.pitch + columns.start
        return Region(address, columns.stop - columns.start, rows.stop - rows.start, self.pitch)

    def to_message(self) -> pool_pb2.Region:
        return pool_pb2.Region(address=self.address, size=self.size, rows=self.rows, pitch=self.pitch)

    @staticmethod
    def from_message(message: pool_pb2.Region) -> "Region":
        if message.rows <= 1 or not message.size:
            return Region(message.address, message.size)
        if message.pitch < message.size:
            raise Malformed(f"a region's pitch is {message.pitch}, but its rows have {message.size} bytes")
        return Region(message.address, message.size, message.rows, message.pitch)
