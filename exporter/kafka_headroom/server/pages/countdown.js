// Deadlines that keep running between polls.

import { h } from "./dom.js";
import { duration } from "./format.js";

let polledAt = null;

/** The last poll was `age` seconds ago. Null stops the clock: the demo's time moves only with its polls. */
export function setClock(age) {
  polledAt = age === null ? null : performance.now() - age * 1000;
}

function remaining(seconds) {
  const left = seconds - (polledAt === null ? 0 : (performance.now() - polledAt) / 1000);
  return left < 1 ? "any moment" : duration(left);
}

/** `age` is for a figure that is older than the clock's poll, as when several clusters share a table. */
export function countdown(seconds, age = 0) {
  return h("span.countdown", { "data-seconds": seconds - age }, remaining(seconds - age));
}

export function tick() {
  for (const element of document.querySelectorAll(".countdown")) {
    const text = remaining(Number(element.dataset.seconds));
    if (element.firstChild.data !== text) element.firstChild.data = text;
  }
}
