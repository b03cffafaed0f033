// Why a topic is not compacting or expiring, as `explain` says it.

import { action } from "../demo/control.js";
import { h } from "../dom.js";
import { sentence } from "../format.js";
import { answerOf, askAgain } from "./asked.js";
import { fixOf, prose } from "./finding.js";
import { badge } from "./pieces.js";
import { preview } from "./preview.js";

const DEMO_SECONDS = 3;

export function explanation(topic, query, demo) {
  const answer = answerOf("explain", { name: topic }, demo ? DEMO_SECONDS : Infinity);
  const line = (...text) => h(".finding", { key: "line" }, h("p", text));
  const title = "Compaction and expiry";
  return h("section.card", { key: "explanation", "aria-label": title },
    h(".toolbar", h("h2", title), !demo && h("button", { onclick: () => askAgain("explain") }, "Look again")),
    !answer ? line(h("span.quiet", "Looking at the logs."))
      : answer.refused ? line(badge("unknown"), " ", sentence(answer.refused))
        : answer.reasons.length ? answer.reasons.map((each) => reason(each, topic, query, demo))
          : line(prose(answer.all_clear)),
    answer?.unseen?.length > 0 && h("ul.lines", answer.unseen.map((text) => h("li.quiet", text))));
}

function reason({ name, certainty, evidence, remedy, fix }, topic, query, demo) {
  return h("article.finding", { key: name },
    h("header", badge(certainty === "proven" ? "warning" : "unknown", certainty), h("h3", h("code", name))),
    h("p", evidence),
    h("p.quiet", remedy),
    Object.keys(fix).length > 0 && h(".fix", h("b", "Fix"), fixOf(fix),
      h("button", { onclick: () => preview(fix, query) }, "Preview it"),
      demo && action("Apply the fix", "alter-topic", { topic, settings: fix }, `Applied to ${topic}.`)));
}
