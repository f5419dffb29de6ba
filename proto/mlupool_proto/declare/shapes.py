"""Shape patterns, such as "B H W 4*C".

Each word is an axis: a name, which the first tensor to use it defines (unless it is a parameter);
`_` for any extent; or an expression without spaces. One word may be `*NAME`, for any number of axes.
"""

from mlupool_proto.declare.expressions import Expression, Scope
from mlupool_proto.host import interrupts
from mlupool_proto.types.tensors import Shape


class Pattern:
    """A declared shape. The methods that take a tensor's name give the text of a condition on that tensor."""

    def __init__(self, text: str) -> None:
        self.words = text.split()
        self._star = next((axis for axis, word in enumerate(self.words) if word.startswith("*")), None)
        self.rank = len(self.words) if self._star is None else None
        self._keys = [word.removeprefix("*") for word in self.words]
        self._expressions = [Expression(key) for key in self._keys]

    def __str__(self) -> str:
        return f"({', '.join(self.words)})"

    def has_rank(self, tensor: str) -> str:
        return (
            f"{tensor}.rank >= {len(self.words) - 1}"
            if self.rank is None
            else f"{tensor}.rank == {self.rank}"
        )

    def binds(self, tensor: str) -> str:
        """The condition that the rank and the known names match. Evaluating it defines the new names."""
        extents = self.extents(tensor)
        names = [f"define({key!r}, {at}) == {at}" for key, at in extents if key.isidentifier() and key != "_"]
        return " and ".join([self.has_rank(tensor), *names]).removeprefix(f"{tensor}.rank >= 0 and ")

    def formulas_hold(self, tensor: str) -> str:
        """The condition that the words which are expressions match. Every tensor must have been bound first."""
        formulas = [f"({key}) == {at}" for key, at in self.extents(tensor) if not key.isidentifier()]
        return " and ".join(formulas) or "True"

    def shape(self, scope: Scope) -> Shape:
        """The shape that the pattern stands for, once all its names are defined."""
        dims: list[int] = []
        for axis, expression in enumerate(self._expressions):
            dims += expression(scope) if axis == self._star else [expression(scope)]
        return tuple(dims)

    def mismatch(self, dims: Shape, scope: Scope) -> str:
        wanted = []
        for word, expression in zip(self.words, self._expressions, strict=True):
            try:
                wanted.append(str(expression(scope)).strip("(,)"))
            except NameError:
                interrupts.reraise()
                wanted.append(word)
        known = "" if wanted == self.words else f", which here is ({', '.join(wanted)})"
        return f"has shape {dims}, but must have shape {self}{known}"

    def extents(self, tensor: str) -> list[tuple[str, str]]:
        """Each word, and the expression for its axes."""
        places = [str(axis) for axis in range(len(self.words))]
        if self._star is not None:
            after = range(self._star + 1 - len(self.words), 0)
            places[self._star :] = [f"{self._star}:{after.start or ''}", *map(str, after)]
        extents = [f"{tensor}.dims[{place}]".removesuffix("[0:]") for place in places]
        return list(zip(self._keys, extents, strict=True))
