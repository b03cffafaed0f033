// The first page: who is closest to losing records.

import { link } from "../address.js";
import { countdown } from "../countdown.js";
import { introduction } from "../demo/introduction.js";
import { timeline } from "../demo/timeline.js";
import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { pairsTable } from "../parts/pairs.js";
import { empty, groupLink, heading, search, tiles, topicLink } from "../parts/pieces.js";

const RISKS = [
  ["lost", "lost", "deleted before it was read"],
  ["critical", "critical", "loss is close"],
  ["warning", "warning", "little time or margin"],
  ["unknown", "unknown", "cannot be judged"],
  ["ok", "ok", "no loss in sight"],
];

export function groups({ summary, pairs, worst, demo }, query) {
  return [
    demo && introduction(demo, pairs.rows),
    worst ? [
      verdict(worst, summary),
      tiles("risk", query, summary.risks, RISKS),
      h("section.card", { key: "pairs" },
        h(".toolbar", search(query, "Search groups, topics and owners"),
          h("span.quiet", `${plural(pairs.total, "pair")} of group and topic`)),
        pairsTable(pairs, query, { withTopic: true, demo })),
    ] : nobody(summary, demo),
    demo && timeline(demo.timeline.filter((line) => !line.routine)),
  ];
}

function verdict(worst, { risks, up, unknown }) {
  const [group, topic] = [groupLink(worst.group), topicLink(worst.topic)];
  const others = risks.lost + risks.critical + risks.warning - 1;
  const more = others > 0
    ? `${count(others)} more ${others === 1 ? "pair is" : "pairs are"} at risk.`
    : "No other is known to be at risk.";
  if (worst.risk === "lost") {
    return heading([group, " has lost unread records on ", topic],
      `${more} `, h("a", { href: link("losses") }, "See what was lost"));
  }
  if (worst.risk === "critical" || worst.risk === "warning") {
    const what = worst.cause === "tombstones" ? " can miss deletions on " : " can lose unread records on ";
    if (typeof worst.time_to_loss !== "number") return heading([group, " has little headroom on ", topic], more);
    const when = h(`span.figure.${worst.risk}`, countdown(worst.time_to_loss));
    return heading([group, what, topic, worst.time_to_loss >= 1 ? " in " : " ", when], more);
  }
  if (!up || risks.unknown || unknown.some(({ kind }) => kind !== "size")) {
    return heading("Not every group can be judged", "None of those that can be seen is at risk.");
  }
  return heading("No group is about to lose records", "Headroom is how long each could stand still before it does.");
}

function nobody({ up, unknown }, demo) {
  if (!up || unknown.length) return empty("No consumer group can be seen");
  return empty("No consumer group has commits on the topics watched", demo
    ? h("a", { href: link("topics") }, "Look at the topics")
    : ["Kafka also answers so when rights are missing; ", h("code", "kafka-headroom doctor"), " checks them."]);
}
