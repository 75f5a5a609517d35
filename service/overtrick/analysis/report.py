"""A screening as one HTML page with plots, and the table of players that the terminal shows too."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import accumulate

from overtrick.aliases import Json
from overtrick.analysis.screening import PairScore

HEADINGS = (
    "Player",
    "Hands",
    "Bid",
    "Took",
    "Nils made",
    "Lost a hand",
    "By bots",
    "By timeouts",
    "Cards dealt",
)
_WIDTH, _HEIGHT, _MARGIN = 640, 240, 40
_STYLE = """
body { max-width: 60rem; margin: 0 auto; padding: 1rem; font: 16px/1.45 system-ui, sans-serif;
       color: #1b2420; overflow-wrap: anywhere; }
table { border-collapse: collapse; font-size: .9rem; overflow-wrap: normal; }
td:first-child { min-width: 8rem; overflow-wrap: anywhere; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid #dcd8ce; text-align: left; }
svg { display: block; width: 100%; max-width: 640px; }
text { font-size: 12px; fill: #5b665f; }
.caution { padding: .6rem; background: #fdf5d9; }
.axis { stroke: #8b948e; fill: none; }
.limit { stroke: #a8231a; stroke-dasharray: 5 4; }
circle { fill: #1f6fb5; fill-opacity: .6; }
circle.beyond { fill: #a8231a; fill-opacity: 1; }
polyline { fill: none; stroke: #1f6fb5; stroke-width: 2; }
"""


def player_cells(player: Json) -> list[str]:
    def shown(name: str, form: str = "") -> str:
        return "-" if player[name] is None else format(player[name], form)

    dealt = player["cards_dealt"]
    spades = (
        f"{dealt['spades']['dealt']} spades for {dealt['spades']['expected']:g}" if dealt else "-"
    )
    verdict = ": UNUSUAL" if player["deals_are_unusual"] else ": as by chance" * bool(dealt)
    return [
        *(player["player"], shown("hands"), shown("mean_bid", ".2f"), shown("mean_tricks", ".2f")),
        *(f"{player['nils_made']} of {player['nils']}", shown("points_lost_a_hand", ".1f")),
        *(shown("share_by_bots", ".0%"), shown("share_by_timeouts", ".0%"), spades + verdict),
    ]


def hands_to_look_at(lead: Json) -> list[str]:
    return [f"{each['game']}, hand {each['hand']}" for each in lead["look_at"]]


def to_html(report: Json, pairs: Sequence[PairScore]) -> str:
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Screening report</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
    )
    return "\n".join([head, f"<style>{_STYLE}</style>", *_body(report, pairs), "</html>\n"])


def _body(report: Json, pairs: Sequence[PairScore]) -> Iterator[str]:
    limit, by_players = report["threshold"], {pair.players: pair for pair in pairs}
    yield f'<h1>Screening report</h1><p class="caution">{escape(report["note"])}</p>'
    yield f"<p>Games: {report['games']}. Pairs with enough hands: {report['pairs']}.</p>"
    yield "<h2>Leads</h2>" + "<p>There are none.</p>" * (not report["leads"])
    for lead in report["leads"]:
        yield f"<h3>{escape(' and '.join(lead['players']))}</h3><p>{escape(lead['detail'])}</p>"
        if pair := by_players.get(tuple(lead["players"])):
            so_far = list(enumerate(accumulate(pair.by_hand, initial=0.0)))
            yield _plot(
                "The evidence, hand by hand",
                "hands",
                [(*each, "") for each in so_far],
                [limit],
                True,
            )
        yield "<p>The hands that weigh most:</p><ul>"
        yield from (*(f"<li>{escape(each)}</li>" for each in hands_to_look_at(lead)), "</ul>")
    yield "<h2>All pairs</h2><p>Each dot is a pair's strongest sign. A lead is above the line.</p>"
    dots = [(pair.hands, pair.scores[pair.sign], " and ".join(pair.players)) for pair in pairs]
    yield _plot("Standard deviations", "hands together", dots, [limit])
    yield "<h2>The deals</h2>"
    yield "<p>Each dot is a player's count of spades, aces or high cards, against chance.</p>"
    dots = [
        (player["hands"], figures["deviations"], f"{player['player']}: {kind.replace('_', ' ')}")
        for player in report["players"]
        for kind, figures in player["cards_dealt"].items()
    ]
    yield _plot("Standard deviations", "hands", dots, [])
    yield f"<h2>Players</h2><table>{_row('th', HEADINGS)}"
    yield from (*(_row("td", player_cells(player)) for player in report["players"]), "</table>")


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"


def _plot(
    name: str,
    across: str,
    dots: Sequence[tuple[int, float, str]],
    limits: list[float],
    is_line: bool = False,
) -> str:
    heights = [-3, 3, *limits, *(height for _, height, _ in dots)]
    low, high, most = min(heights), max(heights), max([1, *(count for count, _, _ in dots)])

    def x(count: float) -> float:
        return round(_MARGIN + count / most * (_WIDTH - 2 * _MARGIN), 1)

    def y(height: float) -> float:
        return round(
            _HEIGHT - _MARGIN - (height - low) / (high - low) * (_HEIGHT - 2 * _MARGIN + 10), 1
        )

    parts = [f'<text x="0" y="14">{name}</text><path class="axis" d="M{x(0)} {y(high)}V{y(low)}"/>']
    for mark in {0, round(low + 0.5), round(high - 0.5), *limits}:
        kind = "limit" if mark in limits else "axis" if not mark else ""
        parts += [f'<path class="{kind}" d="M{x(0)} {y(mark)}H{x(most)}"/>'] * bool(kind)
        side = f'x="{x(most) + 4}"' if kind == "limit" else f'x="{x(0) - 6}" text-anchor="end"'
        parts.append(f'<text {side} y="{y(mark) + 4}">{mark:g}</text>')
    for count, label in ((0, "0"), (most, f"{most} {across}")):
        anchor = "end" if count else "middle"
        parts.append(
            f'<text x="{x(count)}" y="{y(low) + 18}" text-anchor="{anchor}">{label}</text>'
        )
    if is_line:
        points = " ".join(f"{x(count)},{y(height)}" for count, height, _ in dots)
        parts.append(f'<polyline points="{points}"/>')
    for count, height, label in () if is_line else dots:
        kind = "beyond" if any(height > limit for limit in limits) else ""
        parts.append(f'<circle class="{kind}" cx="{x(count)}" cy="{y(height)}" r="4">')
        parts.append(f"<title>{escape(label)}</title></circle>")
    drawn = "".join(parts)
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{name}">{drawn}</svg>'
