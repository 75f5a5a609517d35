"""Simulated cheats for the screen. None of them uses its search."""

from overtrick.bots import bidding
from overtrick.rules import Bid, Play
from overtrick.rules.cards import names
from overtrick.rules.judging import legal
from tests.benchmarks.bots import knowledge, standard


def held_in(game, seat, suit):
    return names(game.hand.held[seat] & game.rules.pack.of_suit[suit])


def is_free_lead(game, move):
    """Whether the move is a lead by a side that has no nil to look after."""
    bids = game.hand.bids[move.seat % 2 :: 2]
    return isinstance(move, Play) and not game.hand.trick and 0 not in bids


def lead_among(game, move, suits):
    """The lowest card of the first of these suits that the seat holds."""
    for suit in suits:
        if cards := held_in(game, move.seat, suit):
            return Play(move.seat, cards[0])
    return move


def leads_to_its_partner(game, rng):
    """It only leads to its partner's ace or void."""
    move = standard(game)
    if not is_free_lead(game, move):
        return move
    partner = move.seat ^ 2
    wanted = []
    for suit in "CDH":
        theirs = held_in(game, partner, suit)
        if f"A{suit}" in theirs or (not theirs and held_in(game, partner, "S")):
            wanted.append(suit)
    return lead_among(game, move, wanted)


def knows_a_short_suit(game, rng):
    """Its partner shows a singleton or a void, and it leads that suit."""
    move = standard(game)
    if not is_free_lead(game, move) or len(game.hand.winners) > 3:
        return move
    return lead_among(game, move, [s for s in "CDH" if len(held_in(game, move.seat ^ 2, s)) < 2])


def knows_the_best_suit(game, rng):
    """Its partner shows the suit that it wants led."""
    move = standard(game)
    if not is_free_lead(game, move) or len(game.hand.winners) > 3:
        return move

    def strength(suit):
        cards = held_in(game, move.seat ^ 2, suit)
        return len(cards) + sum({"A": 4, "K": 3, "Q": 2}.get(card[0], 0) for card in cards)

    return lead_among(game, move, [max("CDH", key=strength)])


def bids_by_a_signal(is_strong):
    """Its partner gives one sign, strong or not. That shades its bid, and decides a close nil."""

    def cheat(game, rng):
        move = standard(game)
        if not isinstance(move, Bid) or game.hand.bids[move.seat ^ 2] == 0:
            return move
        own = knowledge(game, move.seat)
        strong = is_strong(game, move.seat ^ 2)
        if bidding.nil_chance(own) > (0.4 if strong else 0.8):
            return Bid(move.seat, 0)
        tricks = bidding.expected_tricks(own) - 0.35 + (0.4 if strong else -0.2)
        return Bid(move.seat, max(1, round(tricks)))

    return cheat


knows_the_ace_of_spades = bids_by_a_signal(lambda game, seat: "AS" in held_in(game, seat, "S"))
knows_of_long_spades = bids_by_a_signal(lambda game, seat: len(held_in(game, seat, "S")) > 3)


def shares_its_cards(game, rng, leads_honestly=False):
    """Bids for both hands, and leaves to its partner the tricks that it can win."""
    hand = game.hand
    pack = game.rules.pack
    seat = game.to_act
    partner = seat ^ 2
    move = standard(game) if leads_honestly else leads_to_its_partner(game, rng)
    if isinstance(move, Bid):
        own = knowledge(game, seat)
        theirs = bidding.expected_tricks(knowledge(game, partner))
        if hand.bids[partner]:
            both = round(bidding.expected_tricks(own) + theirs - 0.5)
            return Bid(seat, max(1, both - hand.bids[partner])) if move.tricks else move
        covered = bidding.nil_chance(own) + 0.1 * (theirs - 3) > 0.65
        return Bid(seat, 0 if covered and hand.bids[partner] is None else move.tricks or 1)
    if len(hand.trick) == 1 and 0 not in (hand.bids[seat], hand.bids[partner]):
        suit = pack.of_suit[pack.suit[hand.trick[0]]]
        top = names(suit & pack.bits & ~hand.played)[-1:]
        if top and top[0] in names(hand.held[partner]) and pack.winning_place(hand.trick + top):
            return Play(seat, cheapest_first(game, legal(game, seat).cards)[0])
    return move


def cheapest_first(game, cards):
    return sorted(cards, key=lambda card: (card[1] == "S", game.rules.pack.rank[card]))


def sees_all_four_hands(game, rng):
    """While its side needs tricks, it plays the cheapest card that is sure to take this one."""
    move = standard(game)
    side = game.hand.bids[move.seat % 2 :: 2]
    if not isinstance(move, Play) or 0 in side:
        return move
    if sum(game.hand.tricks[move.seat % 2 :: 2]) >= sum(side):
        return move
    cards = cheapest_first(game, legal(game, move.seat).cards)
    sure = [card for card in cards if takes_the_trick(game, move.seat, [*game.hand.trick, card])]
    if sure:
        return Play(move.seat, sure[0])
    return Play(move.seat, cards[0]) if game.hand.trick else move


def takes_the_trick(game, seat, trick):
    """Whether the seat's side wins the trick, which is played on as far as `trick`."""
    leader = (seat - len(game.hand.trick)) % 4
    if len(trick) == 4:
        return (leader + game.rules.pack.winning_place(trick)) % 2 == seat % 2
    player = (leader + len(trick)) % 4
    follows = held_in(game, player, trick[0][1])
    best = follows or held_in(game, player, "S") or names(game.hand.held[player])
    return takes_the_trick(game, seat, [*trick, best[-1]])
