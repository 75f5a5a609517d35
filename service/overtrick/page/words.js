// Putting the API's answers into words.

const RANKS = { T: "10", J: "jack", Q: "queen", K: "king", A: "ace" };
const SUITS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const JOKERS = { BJ: "big joker", LJ: "little joker" };
const ACTORS = { seat: "player", platform: "platform", bot: "bot", timeout: "timeout", referee: "referee" };

export const cardName = (card) => JOKERS[card] ?? `${RANKS[card[0]] ?? card[0]} of ${SUITS[card[1]]}`;
export const title = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const signed = (points) => (points > 0 ? `+${points}` : String(points).replace("-", "−"));
export const actorName = (actor) => ACTORS[actor] ?? actor;
export const seatName = (seat) => seat.player ?? (seat.bot ? `Bot ${seat.seat}` : `Seat ${seat.seat}`);
export const sideNames = (game) =>
  game.sides.map((side) => side.seats.map((n) => seatName(game.seats[n])).join(" & "));

export const bidName = (tricks, blind, zero = "nil") =>
  blind ? "blind nil" : tricks === 0 && zero === "nil" ? "nil" : String(tricks);

export function resultText(result, sides) {
  const reason = result.reason.replaceAll("_", " ");
  if (!result.winners.length) return `No winner (${reason})`;
  return `Won by ${result.winners.map((side) => sides[side]).join(" and ")} (${reason})`;
}

export function eventText({ type, data }, game) {
  const who = data.seat == null ? "" : seatName(game.seats[data.seat]);
  switch (type) {
    case "hand_dealt": return `Hand ${data.hand} is dealt`;
    case "entropy_added": return `${who} adds entropy to the shuffle`;
    case "card_drawn": return `${who} ${data.keep ? "keeps" : "discards"} the top card`;
    case "cards_seen": return `${who} sees their cards`;
    case "bid_made": return `${who} bids ${bidName(data.tricks, data.blind, game.rules.zero_bid)}`;
    case "cards_passed": return `${who} passes ${data.cards?.map(cardName).join(", ") ?? "cards"}`;
    case "card_played": return `${who} plays the ${cardName(data.card)}`;
    case "trick_won": return `${seatName(game.seats[data.winner])} wins trick ${data.trick}`;
    case "hand_scored": return `Hand ${data.hand} scores ${data.sides.map((s) => signed(s.points)).join(" / ")}`;
    case "controller_changed": return `Seat ${data.seat} goes to ${data.bot ? "a bot" : "its player"}`;
    case "game_ended": return resultText(data, sideNames(game));
    default: return title(type);
  }
}
