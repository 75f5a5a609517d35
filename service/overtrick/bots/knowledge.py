"""What a seat can work out from its view: what is still out, and who is void."""

from overtrick.aliases import Json
from overtrick.rules.cards import SUITS
from overtrick.rules.scoring import contract_line
from overtrick.rules.variants import shared_rules


class Knowledge:
    def __init__(self, view: Json, tricks: list[Json]) -> None:
        self.rules = rules = shared_rules(**view["rules"])
        self.pack = pack = rules.pack
        self.seat: int = view["you"]["seat"]
        self.partner = rules.partner_of(self.seat)
        self.side = rules.side_of(self.seat)
        self.sides: list[Json] = view["sides"]
        self.bids: list[int | None] = [seat["bid"] for seat in view["seats"]]
        self.blind: list[bool] = [seat["blind"] for seat in view["seats"]]
        self.hand: int = view["hand"]
        self.dealer: int = view["dealer"]
        self.time_called: bool = view["time_called"]
        self.won: list[int] = [seat["tricks"] for seat in view["seats"]]
        self.cards = self.by_rank(view["seats"][self.seat]["cards"] or [])
        self.trick: list[str] = [play["card"] for play in view["trick"]]
        self.played_by: list[int] = [play["seat"] for play in view["trick"]]
        self.opponents = [s for s in range(rules.players) if rules.side_of(s) != self.side]
        self.after = [
            rules.left_of(self.seat, n) for n in range(1, rules.players - len(self.trick))
        ]
        """The seats that play to this trick after us."""
        self.void: list[set[str]] = [set() for _ in range(rules.players)]
        gone = set(self.cards)
        for trick in tricks:
            led = pack.suit[trick["plays"][0]["card"]]
            for play in trick["plays"]:
                gone.add(play["card"])
                if pack.suit[play["card"]] != led:
                    self.void[play["seat"]].add(led)
        out = self.by_rank([card for card in pack.cards if card not in gone])
        self.out = {suit: [card for card in out if pack.suit[card] == suit] for suit in SUITS}
        self.held = {suit: [c for c in self.cards if pack.suit[c] == suit] for suit in SUITS}

    def by_rank(self, cards: list[str]) -> list[str]:
        return sorted(cards, key=self.pack.rank.__getitem__)

    def is_spade(self, card: str) -> bool:
        return self.pack.suit[card] == "S"

    def above(self, card: str) -> int:
        """How many unseen cards of its suit beat this one."""
        rank = self.pack.rank
        return sum(rank[other] > rank[card] for other in self.out[self.pack.suit[card]])

    def below(self, card: str) -> int:
        return len(self.out[self.pack.suit[card]]) - self.above(card)

    def live_nil(self, seat: int | None) -> bool:
        return seat is not None and self.rules.is_nil(self.bids[seat]) and not self.won[seat]

    def needs(self, side: int) -> int:
        """Tricks that the side must still take. Where nobody bid, every trick is wanted."""
        contract = self.sides[side]["contract"]
        if contract is None:
            return len(self.cards)
        helps = self.rules.failed_nil_tricks == "contract"
        seats = [s for s in self.rules.sides[side] if helps or not self.rules.is_nil(self.bids[s])]
        return int(contract) - sum(self.won[seat] for seat in seats)

    def total_if_made(self, side: int) -> int | None:
        """If it takes just its contract and its nils go on as they have; None until it has bid."""
        contract = self.sides[side]["contract"]
        if contract is None:
            return None
        seats = [seat for seat in self.rules.sides[side] if self.rules.is_nil(self.bids[seat])]
        stakes = [self.nil_stake(seat) * (-1 if self.won[seat] else 1) for seat in seats]
        return int(self.sides[side]["score"] + self.worth(contract) + sum(stakes))

    def nil_stake(self, seat: int) -> int:
        return self.rules.blind_nil_points if self.blind[seat] else self.rules.nil_points

    def worth(self, contract: int) -> int:
        return contract_line(self.rules, contract, contract).points

    def total_to_beat(self) -> int | None:
        """The best rival's total if it makes its contract, where that would end the game."""
        rivals = [self.total_if_made(side) for side in range(len(self.sides)) if side != self.side]
        best = max((total for total in rivals if total is not None), default=None)
        is_last = self.time_called or self.hand >= self.rules.max_hands
        return best if best is not None and (is_last or best >= self.rules.target) else None

    def may_ruff(self, seat: int, suit: str) -> bool:
        """Whether the seat is likely to be out of the suit, and to hold a spade."""
        if suit == "S" or "S" in self.void[seat] or not self.out["S"]:
            return False
        return suit in self.void[seat] or len(self.out[suit]) < self.rules.players - 1
