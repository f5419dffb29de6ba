"""Matches the names of a table's columns to what an input's declaration says that they hold.

A *role* is a word of `Input(columns=...)`, such as `x1` or `width`. A *form* is one allowed list of roles.
"""

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mlupool_proto.host import interrupts
from mlupool_proto.types.errors import Refused

if TYPE_CHECKING:
    from mlupool_proto.declare import Input
    from mlupool_proto.declare.arrays import ArrayForm

_CENTRE = "(c|ctr|mid|cent(er|re|roid))"
_LOW = "(1|min|lo|low|start|begin|from|tl|lt|topleft|upperleft)"
_HIGH = "(2|max|hi|high|end|stop|to|br|rb|bottomright|lowerright)"
_X, _Y = r"(x|col(umn)?(?!\d))", r"(y|row(?!\d))"  # "col1" and "row2" are only placeholders.
_SIZE = "(d|size|len|length|extent)"


def _along(axis: str, word: str) -> str:
    return f"{axis}{word}|{word}{axis}"


# The names that each role goes by. A bare x is whichever x the form has first.
_NAMES = {
    **{role: f"{axis}|{_along(axis, _CENTRE)}" for axis in "xyz" for role in (axis, f"c{axis}")},
    "x1": f"x|{_along(_X, _LOW)}|l|left|xleft",
    "y1": f"y|{_along(_Y, _LOW)}|t|top|ytop",
    "z1": f"z|{_along('z', _LOW)}",
    "x2": f"{_along(_X, _HIGH)}|r|right|xright",
    "y2": f"{_along(_Y, _HIGH)}|b|bottom|ybottom",
    "z2": _along("z", _HIGH),
    **{role: role for role in ("x3", "y3", "x4", "y4")},
    "width": f"b?w|width|cols|{_along('x', _SIZE)}",
    "height": f"b?h|height|rows|{_along('y', _SIZE)}",
    "depth": "d|depth",
    # Data sets differ in which level side of a 3-D box they call its length.
    "dx": f"l|length|w|width|{_along('x', _SIZE)}",
    "dy": f"l|length|w|width|{_along('y', _SIZE)}",
    "dz": f"h|height|{_along('z', _SIZE)}",
    "angle": "a|t|r|rad(ians)?|(angle|theta|yaw|heading|rot(ation)?z?|rz)(rad(ians)?)?",
    "batch": "b|(batch|image|img|frame|sample)(id|idx|ind|index|no|num)?",
    "score": "scores?|conf(idence)?|prob(ability)?",
    "label": "(label|class|cls|category)(id|idx|index)?",
}
_UNUSABLE = ".*deg(rees?)?"
_SIZE_WORD = re.compile(
    r"width|height|size|cent(er|re|ro)|^(wd|ht|wid|hgt)$|breite|h(ö|oe?)he|largeur|hauteur|anch(o|ura)|largura|altura"
    r"|larghezza|altezza|ширина|высота|[宽寬幅高]|너비|높이"
)
_FREELY_NAMED = "batch", "score", "label"
_PLACEHOLDERS = "a", "b", "d"
_FILLERS = {"bb", "bbox", "bndbox", "box", "roi", "rect", "px", "pixel", "pixels", "m", "pos", "coord", "in"}
_FIRST_WORD, _LAST_WORD = r"^[^\W_]+[\W_]+(?=\w)", r"(?<=\w)[\W_]+[^\W_]+\W*$"
_ROW_NUMBERS = "", "unnamed0", "index", "idx", "id", "row", "no", "nr", "rowid", "rownumber"


def declared(form: "ArrayForm", tensor: "Input", settings: Mapping[str, Any]) -> str:
    """The forms that an input may have under these settings. Bad settings are refused later, with the call."""
    from mlupool_proto.declare.arrays import accept_setting
    from mlupool_proto.declare.expressions import new_scope

    scope = new_scope({setting.name: setting.default for setting in form.settings})
    for setting in form.settings:
        if (value := settings.get(setting.name)) is not None:
            with interrupts.suppress(Refused):
                scope[setting.name] = accept_setting(setting, value)
    return tensor.columns(scope)


def are_meaningful(names: Sequence[str]) -> bool:
    """Whether any of the names says what its column holds."""
    return any(map(_is_known, plain := _plain_names(names))) or _are_no_corners(plain)


def select(names: Sequence[str], forms: str, wanted: int | None) -> list[int]:
    """The columns to read, in order. Raises Refused if their names contradict all the forms.

    Row numbers are left out if there is no doubt that they are, given the `wanted` number of columns.
    """
    numbered = len(names) > 1 and _plain(names[0]) in _ROW_NUMBERS
    first, plain = int(numbered), _plain_names(names[numbered:])
    if (forms and any(map(_is_known, plain))) or ("x2" in forms and _are_no_corners(plain)):
        for roles in map(str.split, forms.split("|")):
            if order := _order(plain, roles):
                return [first + index for index in order]
        allowed = " or ".join(",".join(one.split()) for one in forms.split("|"))
        raise Refused(
            f"its columns are {','.join(names)!r:.200}, but must be {allowed}"
            f"{', with the angle in radians' * ('angle' in forms)}; "
            "convert or remove the others, or rename them if that is what they hold"
        )
    if numbered and _plain(names[0]) not in _ROW_NUMBERS[:2] and wanted != len(plain):
        raise Refused(f"its column {names[0]!r} may be row numbers or data; remove it, or else rename it")
    return list(range(first, len(names)))


def _plain_names(names: Sequence[str]) -> list[str]:
    """Normalizes names. If none is known, tries them without a first or last word, as in face_x and x_scaled."""
    for extra in ("^$", _FIRST_WORD, _LAST_WORD, f"{_FIRST_WORD}|{_LAST_WORD}"):
        if any(map(_is_known, plain := [_plain(re.sub(extra, "", name)) for name in names])):
            break
    else:
        return list(map(_plain, names))
    if "x0" in plain:  # Corners that count from 0.
        plain = [re.sub(r"(?<=^[xyz])\d$", lambda digit: str(int(digit[0]) + 1), name) for name in plain]
    return plain


def _plain(name: str) -> str:
    """Without case, punctuation and fillers, so that "bbox_xMin (px)" is "xmin"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.replace("\N{DEGREE SIGN}", " deg"))
    words = re.findall(r"[^\W_]+", spaced.lower())
    plain = "".join([word for word in words if word not in _FILLERS] or words)
    return re.sub(r"^(?:p|pt|point|corner)(\d)([xyz])$", r"\2\1", plain)


def _is_known(name: str) -> bool:
    return name not in _PLACEHOLDERS and any(re.fullmatch(one, name) for one in (*_NAMES.values(), _UNUSABLE))


def _are_no_corners(names: list[str]) -> bool:
    """Whether names, even unknown ones, show that the columns are not x1, y1, x2 and y2."""
    initials = "".join(name[:1] for name in names[-4:])
    ends = re.findall("min|max", " ".join(names[-4:]))
    return (
        _has_sizes(names)
        or (sorted(initials) == list("xxyy") and initials != "xyxy")
        or (sorted(ends) == ["max", "max", "min", "min"] and ends[0] != ends[1])
    )


def _has_sizes(names: list[str]) -> bool:
    """Whether the names tell of sizes, by a word such as "width" or by a pair such as pw and ph."""
    return any(_SIZE_WORD.search(one) or ("w" in one and one.replace("w", "h") in names) for one in names)


def _order(names: list[str], roles: list[str]) -> list[int] | None:
    """For each role the column that has it, and then any further columns. None unless that is certain."""
    is_open, roles = roles[-1] == "...", [role for role in roles if role != "..."]
    if len(names) < len(roles) or (len(names) > len(roles) and not is_open):
        return None
    columns = list(range(len(names)))
    if all(map(_may_hold, names, roles)):
        return columns
    found = [[index for index in columns if re.fullmatch(_NAMES[role], names[index])] for role in roles]
    order = [indices[0] for indices in found if len(indices) == 1]
    if len(set(order)) < len(roles):
        return None
    return order + [index for index in columns if index not in order]


def _may_hold(name: str, role: str) -> bool:
    is_free = role in _FREELY_NAMED and not _is_known(name) and name not in _ROW_NUMBERS
    return is_free or bool(re.fullmatch(_NAMES[role], name))
