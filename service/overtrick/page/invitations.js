// @ts-check
// An invitation is a link that holds a seat's token.

import { alertWith, button, h, oneAtATime, show } from "./dom.js";
import * as memory from "./memory.js";
import { seatName } from "./words.js";

/** @import { Client, Game } from "./client/index.js" */

const ONLY_THIS_MACHINE = /^(localhost|.*\.localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/**
 * They are made now and kept, because the key that can make them lasts only as long as its tab.
 * @param {Game} game
 * @param {number} hostSeat
 * @param {Client} platform
 */
export async function mintInvitations(game, hostSeat, platform) {
  for (const { seat, bot } of game.seats) {
    if (!bot && seat !== hostSeat) memory.keepInvitation(game.id, seat, (await platform.createToken(game.id, seat)).token);
  }
}

/**
 * A button, and the place where it shows the link.
 * @param {Game} game
 * @param {number} seat
 * @param {Client | null} platform Null if this tab has no key.
 */
export function invitation(game, seat, platform) {
  const shown = h("div", { class: "invitation" });
  const name = seatName(game.seats[seat]);
  const link = h("input", { readonly: true, "aria-label": `Invitation for ${name}` });
  const invite = oneAtATime(async () => {
    if (platform && !link.value) memory.keepInvitation(game.id, seat, (await platform.createToken(game.id, seat)).token);
    link.value = `${location.href.split("#")[0]}#key=${memory.invitation(game.id, seat)}`;
    show(shown, link, ONLY_THIS_MACHINE.test(location.hostname) && loopbackWarning());
    link.select();
    const copied = () => alertWith(`The invitation is copied. Whoever has it can play as ${name}.`);
    await navigator.clipboard?.writeText(link.value).then(copied, () => {});
  });
  return [button("Invitation link", invite, { "data-invites": seat }), shown];
}

const loopbackWarning = () =>
  h("p", { class: "warning", role: "note" },
    h("b", {}, "Only this machine can open that link. "),
    "For a friend on your network, restart the server with ", h("code", {}, "overtrick serve --host 0.0.0.0"),
    `. Then, in the link, put this machine's network address in place of ${location.hostname}.`);
