"""The report's plots, as SVG. Each has hands across and standard deviations up."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple

_WIDTH = 640
_HEIGHT = 240
_MARGIN = 40
_LONGEST_LABEL = 60
_LABEL_HEIGHT = 13


class Dot(NamedTuple):
    hands: int
    score: float
    label: str = ""


class Plot:
    def __init__(self, name: str, across: str, dots: Sequence[Dot], limit: float | None) -> None:
        self._name = name
        self._across = across
        self._dots = dots
        self._limit = limit
        scores = [-3, 3, limit or 0, *(dot.score for dot in dots)]
        self._low = min(scores)
        self._high = max(scores)
        self._most = max([1, *(dot.hands for dot in dots)])

    def as_line(self) -> str:
        points = " ".join(f"{self._x(dot.hands)},{self._y(dot.score)}" for dot in self._dots)
        return self._framed(f'<polyline points="{points}"/>')

    def as_dots(self) -> str:
        return self._framed("".join(self._circles()))

    def _circles(self) -> Iterator[str]:
        labelled = -float(_HEIGHT)
        for dot in sorted(self._dots, key=lambda dot: -dot.score):
            x = self._x(dot.hands)
            y = self._y(dot.score)
            is_beyond = self._limit is not None and dot.score > self._limit
            yield f'<circle class="{"beyond" if is_beyond else ""}" cx="{x}" cy="{y}" r="4">'
            yield f"<title>{escape(dot.label)}</title></circle>"
            if is_beyond and y - labelled >= _LABEL_HEIGHT:
                labelled = y
                side = f'x="{x + 8}"' if x < _WIDTH / 2 else f'x="{x - 8}" text-anchor="end"'
                yield f'<text {side} y="{y + 4}">{escape(dot.label[:_LONGEST_LABEL])}</text>'

    def _framed(self, drawn: str) -> str:
        opening = f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{self._name}">'
        return f"{opening}{''.join(self._axes())}{drawn}</svg>"

    def _axes(self) -> Iterator[str]:
        left = self._x(0)
        right = self._x(self._most)
        bottom = self._y(self._low)
        yield f'<text x="0" y="14">{self._name}</text>'
        yield f'<path class="axis" d="M{left} {self._y(self._high)}V{bottom}"/>'
        yield f'<path class="axis" d="M{left} {self._y(0)}H{right}"/>'
        for mark in (int(self._low), 0, int(self._high)):
            yield f'<text x="{left - 6}" y="{self._y(mark) + 4}" text-anchor="end">{mark}</text>'
        if self._limit is not None:
            y = self._y(self._limit)
            yield f'<path class="limit" d="M{left} {y}H{right}"/>'
            yield f'<text x="{right + 6}" y="{y + 4}">{self._limit:.1f}</text>'
        yield f'<text x="{left}" y="{bottom + 18}" text-anchor="middle">0</text>'
        most = f"{self._most} {self._across}"
        yield f'<text x="{right}" y="{bottom + 18}" text-anchor="end">{most}</text>'

    def _x(self, hands: int) -> float:
        return round(_MARGIN + hands / self._most * (_WIDTH - 2 * _MARGIN), 1)

    def _y(self, score: float) -> float:
        share = (score - self._low) / (self._high - self._low)
        return round(_HEIGHT - _MARGIN - share * (_HEIGHT - 2 * _MARGIN + 10), 1)
