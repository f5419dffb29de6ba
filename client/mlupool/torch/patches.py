"""Changes to other libraries, and how to take them back."""

from contextlib import ExitStack


class Patches(ExitStack):
    """Closing it undoes each change, the latest first. `callback` adds a step of another kind."""

    def set(self, owner: object, name: str, value: object) -> None:
        """Sets an attribute of a module, class or function."""
        if name in vars(owner):
            self.callback(setattr, owner, name, vars(owner)[name])
        else:
            self.callback(delattr, owner, name)
        setattr(owner, name, value)
