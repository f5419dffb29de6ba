"""What stops a command of `mlupool`, apart from the errors of a pool, which are in `mlupool_proto.types.errors`."""


class CommandError(Exception):
    """The message names the cause, and is all that the user sees."""


class FileError(CommandError):
    """A file cannot be read or written. The message names the file, the line or value, and the fix."""
