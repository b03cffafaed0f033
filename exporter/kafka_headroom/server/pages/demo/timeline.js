// What the simulator did lately, latest first.

import { h } from "../dom.js";
import { duration } from "../format.js";

const LINES = 8;

export const bearsOn = (topic) => (line) => line.topics === null || line.topics.includes(topic);

export function timeline(lines) {
  return lines.length > 0 && h("section.card", { key: "timeline" },
    h(".toolbar", h("h2", "What happened"), h("span.quiet", "in simulated time")),
    h("ol.lines.timeline", lines.slice(-LINES).reverse().map((line) =>
      h("li", h("span.quiet", duration(line.at_seconds)), h("span", line.message)))));
}
