"""Writes a hand as Trickster Cards would, which the product reads and never writes."""

import json

from overtrick.rules.cards import JOKERS, RANKS

SEATS = "NESW"


def _card(card):
    return {"BJ": "JH", "LJ": "JL"}.get(card) or card[::-1]


def _holding(cards):
    suits = [[c[0] for c in cards if c[1] == suit] for suit in "SHDC"]
    groups = ["".join(sorted(ranks, key=RANKS.index, reverse=True)) for ranks in suits]
    jokers = "".join(_card(card)[1] for card in cards if card in JOKERS)
    return ".".join(groups + [jokers] * bool(jokers))


def to_ptn(hand, seats, options):
    """`hand` is in the JSON form, and `seats` has the player of each of its plays."""
    dealer = hand["dealer"]
    first = (dealer + 1) % 4
    lines = ["% PTN", f'[GameOptionsJson "{json.dumps(options)}"]', f'[Dealer "{SEATS[dealer]}"]']
    if "cards" in hand:
        lines.append(f'[Deal "N:{" ".join(map(_holding, hand["cards"]))}"]')
    bids = hand["bids"][first:] + hand["bids"][:first]
    lines += [f'[Auction "{SEATS[first]}"]', " ".join(map(str, bids)), f'[Play "{SEATS[first]}"]']
    for start in range(0, len(hand["plays"]), 4):
        by_seat = dict(zip(seats[start : start + 4], hand["plays"][start:], strict=False))
        lines.append(" ".join(_card(by_seat[(first + n) % 4]) for n in range(4)))
    return "\n".join(lines)
