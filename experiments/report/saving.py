"""A figure as bytes that are the same every time."""

import io
import re
from typing import Any

from matplotlib.figure import Figure

# Without the date that each would otherwise carry.
FORMATS: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "png": {},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
}
_RANDOM_ID = re.compile(rb'( id="|href="#|url\(#)(\w*[0-9a-f]{10})(?=["\)])')


def figure_bytes(figure: Figure, form: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=form, dpi=300, facecolor="white", metadata=FORMATS[form])
    if form != "svg":
        return buffer.getvalue()
    # Matplotlib salts these ids at random, and only a global setting would stop it.
    ids: dict[bytes, int] = {}
    return _RANDOM_ID.sub(lambda found: b"%bn%d" % (found[1], ids.setdefault(found[2], len(ids))), buffer.getvalue())
