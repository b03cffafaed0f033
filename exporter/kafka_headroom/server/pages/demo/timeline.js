// What the simulator did lately, latest first.

import { h } from "../dom.js";
import { duration } from "../format.js";

const LINES = 8;

/** A line names a topic, or one of its partitions as orders-3. */
export const mentions = (topic) => (line) =>
  line.message.split(/[\s:,]+/).some((word) => word === topic || word.replace(/-\d+$/, "") === topic);

export function timeline(lines) {
  return lines.length > 0 && h("section.card", { key: "timeline" },
    h(".toolbar", h("h2", "What happened"), h("span.quiet", "in simulated time")),
    h("ol.lines.timeline", lines.slice(-LINES).reverse().map((line) =>
      h("li", h("span.quiet", duration(line.at_seconds)), h("span", line.message)))));
}
