"""Arrays to and from users' files: .npy, .npz, JSON and CSV."""

from mlupool.cli.files.reader import is_text, read_array
from mlupool.cli.files.writer import check_writable, write_arrays

__all__ = ["check_writable", "is_text", "read_array", "write_arrays"]
