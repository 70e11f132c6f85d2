"""Numbers as the report writes them."""

from collections.abc import Sequence

MISSING = "–"


def signed(value: float, digits: int = 1) -> str:
    text = f"{value:+,.{digits}f}".replace("-", "−")
    return text if round(value, digits) else text[1:]


def margin(bounds: Sequence[float], digits: int = 1) -> str:
    return f"±{(bounds[1] - bounds[0]) / 2:,.{digits}f}"


def span(bounds: Sequence[float]) -> str:
    return f"{signed(bounds[0])} to {signed(bounds[1])}"


def count(value: float) -> str:
    return f"{value:,.0f}"


def share(value: float | None) -> str:
    return MISSING if value is None else f"{value:.0%}"


def short(value: float) -> str:
    """In few characters, as for an axis."""
    size, suffix = next(
        ((size, suffix) for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if size <= abs(value) < 1e3 * size),
        (1, ""),
    )
    return f"{value / size:.4g}{suffix}".replace("-", "−")
