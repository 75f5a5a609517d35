"""Plays that make a bot look foolish. They are told apart here without any of the bots' code."""

from overtrick.rules import Play
from overtrick.rules.judging import legal
from overtrick.rules.scoring import contracts
from overtrick.rules.turns import trick_winner

TRUMPS_PARTNER = "trumped a trick that its partner had won"
TRUMPS_ACE = "trumped its partner's ace"
UNDERRUFFS = "wasted a spade under an opponent's higher one"
LEAVES_NIL = "left its partner's nil to win a trick"
THROWS_KING = "threw away a king or an ace, with a lower plain card to play"
BLUNDERS = (TRUMPS_PARTNER, TRUMPS_ACE, UNDERRUFFS, LEAVES_NIL, THROWS_KING)


def blunders(game, move):
    """Each that the seat had a chance of, and whether it made it."""
    hand = game.hand
    rules = game.rules
    if not isinstance(move, Play) or not hand.trick or rules.is_nil(hand.bids[move.seat]):
        return
    pack = rules.pack
    cards = legal(game, move.seat).cards
    winner = trick_winner(hand)
    is_partners = winner == rules.partner_of(move.seat)
    beaters = [c for c in cards if pack.winning_place([*hand.trick, c]) == len(hand.trick)]
    if is_partners and rules.is_nil(hand.bids[winner]) and not hand.tricks[winner]:
        if 0 < len(beaters) < len(cards):
            yield LEAVES_NIL, move.card not in beaters
    side = rules.side_of(move.seat)
    contract = contracts(rules, hand.dealer, hand.bids)[side] or 0
    is_short = sum(hand.tricks[seat] for seat in rules.sides[side]) < contract
    if not is_short or any(map(rules.is_nil, hand.bids)):
        return
    spades = [card for card in cards if pack.suit[card] == "S"]
    honours = [card for card in cards if card[0] in "KA" and card not in (*beaters, *spades)]
    if honours and any(card[0] not in "KA" and card not in spades for card in cards):
        yield THROWS_KING, move.card in honours
    if len(hand.trick) < rules.players - 1 or not 0 < len(spades) < len(cards):
        return
    if is_partners:
        yield TRUMPS_PARTNER, move.card in beaters
        if hand.trick[-2][0] == "A":
            yield TRUMPS_ACE, move.card in beaters
    elif any(card not in beaters for card in spades):
        yield UNDERRUFFS, move.card in spades and move.card not in beaters
