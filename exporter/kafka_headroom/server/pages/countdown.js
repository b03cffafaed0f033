// Deadlines that keep running between polls.

import { h } from "./dom.js";
import { duration } from "./format.js";

let polledAt = 0;
let speed = 0;
let longest = 0;

/** The last poll was `age` seconds ago. The demo's time runs faster, and moves only as far as its next poll. */
export function setClock(age, demo) {
  polledAt = performance.now() - age * 1000;
  speed = demo ? demo.speed : 1;
  longest = demo ? 1 : Infinity;
}

function remaining(seconds) {
  const left = seconds - Math.min(longest, (performance.now() - polledAt) / 1000) * speed;
  return left < 1 ? "any moment" : duration(left);
}

export const countdown = (seconds) => h("span.countdown", { "data-seconds": seconds }, remaining(seconds));

export function tick() {
  for (const element of document.querySelectorAll(".countdown")) {
    const text = remaining(Number(element.dataset.seconds));
    if (element.firstChild.data !== text) element.firstChild.data = text;
  }
}
