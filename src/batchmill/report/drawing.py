"""A figure as the address of an image."""

import base64
import io
import warnings
from collections.abc import Callable

import matplotlib
from matplotlib.figure import Figure

from batchmill.summary import printable

_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "font.size": 9}


def drawn(draw: Callable[[Figure], str]) -> tuple[str, str]:
    """The image, and the caption that `draw` returns. Its text stays text, so the browser's fonts show any name."""
    image = io.BytesIO()
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((6.2, 3), layout="constrained")
        caption = draw(figure)
        figure.savefig(image, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}", caption


def short(name: str) -> str:
    text = printable(name)
    return text if len(text) <= 24 else f"{text[:23]}…"
