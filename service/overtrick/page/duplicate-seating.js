// @ts-check
// Seating a table of a duplicate event.

import { field, form, h } from "./dom.js";
import * as memory from "./memory.js";
import { FRIEND, SITTERS, clockAndPace, clockFields, seatField } from "./table-form.js";

/** @import { Client, Game, Schemas } from "./client/index.js" */
/** @typedef {{player?: string | null, bot?: string | null}} Sitter */

const ME = "me";

/**
 * A table of bots starts at once, and any other waits for its players.
 * @param {Client} client
 * @param {NonNullable<Schemas["NewGame"]["deal_set"]>} place
 * @param {Sitter[]} seats
 * @param {number} [ownSeat] The one that this browser takes.
 * @param {Schemas["NewGame"]} [settings]
 */
export async function seatTable(client, place, seats, ownSeat, settings) {
  const hasPeople = seats.some(({ bot }) => !bot);
  const fields = { deal_set: place, seats, ...(hasPeople && { ...settings, start: false, host_seat: ownSeat }) };
  const game = await client.createGame(/** @type {Schemas["NewGame"]} */ (fields));
  if (ownSeat !== undefined) memory.keepSeat(game.id, ownSeat, (await client.createToken(game.id, ownSeat)).token);
  return game;
}

/**
 * The same people are the same entry in every round. Each side of bots is a new one.
 * @param {Sitter[][]} sides
 * @param {Game[]} games
 */
function entriesFor(sides, games) {
  /** @param {Sitter[]} side */
  const people = (side) => side.flatMap(({ player }) => player ?? []).sort().join("\n");
  const known = games.flatMap((game) => game.sides.map(({ side, seats }) =>
    ({ entry: game.deal_set?.entries[side] ?? 0, people: people(seats.map((seat) => game.seats[seat])) })));
  let last = known.reduce((most, { entry }) => Math.max(most, entry), 0);
  return sides.map((side) => (people(side) && known.find((each) => each.people === people(side))?.entry) || ++last);
}

/**
 * @param {Client} client
 * @param {Schemas["DealSet"]} set
 * @param {() => Game[]} games Those seated so far.
 * @param {() => Promise<void>} onseated
 */
export function seatingForm(client, set, games, onseated) {
  const numbers = Array.from({ length: set.rules.players }, (_, seat) => seat);
  const fields = numbers.map((seat) => seatField(seat, [...SITTERS, [ME, "Me"]], {}));
  if (set.rules.partnerships) fields.forEach(({ label }, seat) => label.append(`, partner of seat ${(seat + 2) % 4}`));

  /** @param {Record<string, string>} values */
  async function seat(values) {
    const chosen = numbers.map((number) => values[`seat${number}`]);
    if (chosen.indexOf(ME) !== chosen.lastIndexOf(ME)) throw new Error("You can take only one seat.");
    const seats = chosen.map((sitter, number) => {
      if (![FRIEND, ME].includes(sitter)) return { bot: sitter };
      const player = values[`name${number}`].trim();
      if (!player) throw new Error(`Seat ${number} needs a name, so that nobody plays a board twice.`);
      return { player };
    });
    const sides = set.rules.partnerships ? [[seats[0], seats[2]], [seats[1], seats[3]]] : seats.map((each) => [each]);
    const [first, last] = [Number(values.first), Number(values.last)];
    if (last < first) throw new Error("The last board cannot come before the first.");
    const place = { id: set.id, entries: entriesFor(sides, games()), first_board: first, boards: last - first + 1 };
    await seatTable(client, place, seats, chosen.includes(ME) ? chosen.indexOf(ME) : undefined, clockAndPace(values));
    await onseated();
  }

  /**
   * @param {string} name
   * @param {number} value
   */
  const board = (name, value) => h("input", { name, value, type: "number", min: 1, max: set.boards, required: true });
  return form({}, seat,
    h("div", { class: "fields seats" }, fields.map(({ row }) => row)),
    h("div", { class: "fields seats" }, field("From board", board("first", 1)), field("To board", board("last", set.boards))),
    h("small", {}, "To play in rounds, seat the same names again on later boards. Their scores are added up."),
    clockFields({}), h("button", { class: "primary" }, "Seat this table"));
}
