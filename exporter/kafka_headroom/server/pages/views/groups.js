// The first page: who is closest to losing records.

import { link } from "../address.js";
import { countdown } from "../countdown.js";
import { introduction } from "../demo/introduction.js";
import { lessons } from "../demo/lesson.js";
import { timeline } from "../demo/timeline.js";
import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { clusterCards, isLate } from "../parts/clusters.js";
import { pairsTable } from "../parts/pairs.js";
import { empty, groupLink, heading, name, ownerFilter, search, tiles, topicLink } from "../parts/pieces.js";

const RISKS = [
  ["lost", "lost", "deleted before it was read"],
  ["critical", "critical", "loss is close"],
  ["warning", "warning", "little time or margin"],
  ["unknown", "unknown", "cannot be judged"],
  ["ok", "ok", "no loss in sight"],
];

export function groups(data, query) {
  const { summary, pairs, risks, owners, worst, demo } = data;
  const cards = summary.clusters && clusterCards(summary.clusters, "groups");
  return [
    demo && introduction(demo, pairs.rows),
    worst || query.owner ? [
      worst ? verdict(data, query.owner) : heading(["No group of ", name(query.owner), " can be seen"]),
      cards,
      tiles("risk", query, risks, RISKS),
      h("section.card", { key: "pairs" },
        h(".toolbar", search(query, "Search groups, topics, owners and causes"), ownerFilter(owners, query),
          h("span.quiet", `${plural(pairs.total, "pair")} of group and topic`)),
        pairsTable(pairs, query, { withTopic: true, demo })),
    ] : [nobody(summary, demo), cards],
    demo && lessons(demo),
    demo && timeline(demo.timeline.filter((line) => !line.routine)),
  ];
}

function verdict({ worst, next, expired, risks, summary: { up, unknown, clusters } }, owner) {
  const others = risks.lost + risks.critical + risks.warning - 1;
  const more = others > 0
    ? `${count(others)} more ${others === 1 ? "pair is" : "pairs are"} at risk.`
    : "No other is known to be at risk.";
  const seeLosses = (query) => h("a", { href: link("losses", query) }, "See what was lost");
  if (worst.risk === "lost") {
    return heading(named(worst, " has lost unread records on "),
      `${more} `, next && ["Next: ", deadline(next), ". "], seeLosses({ owner, cluster: worst.cluster }));
  }
  if (next) return heading(deadline(next), more);
  if (expired) {
    return heading(["The commits of ", named(expired, " on "), " have expired"],
      "When it starts, it may skip records that are still in the log. ",
      seeLosses({ group: expired.group, cluster: expired.cluster }));
  }
  if (!up || clusters?.some(isLate) || risks.unknown || unknown.some(({ kind }) => kind !== "size")) {
    return heading("Not every group can be judged", "None of those that can be seen is at risk.");
  }
  return heading(["No group ", owner && ["of ", name(owner), " "], "is about to lose records"],
    "Headroom is how long each could stand still before it does.");
}

function named({ group, topic, cluster }, between) {
  return [groupLink(group, cluster), between, topicLink(topic, cluster), cluster && [" of ", name(cluster)]];
}

function deadline(pair) {
  const { cause, risk, time_to_loss: seconds, far_off: farOff } = pair;
  if (typeof seconds !== "number" || farOff) return named(pair, " has little headroom on ");
  const what = cause === "tombstones" ? " can miss deletions on " : " can lose unread records on ";
  return [named(pair, what), seconds >= 1 ? " in " : " ", h(`span.figure.${risk}`, countdown(seconds))];
}

function nobody({ up, unknown }, demo) {
  if (!up || unknown.length) return empty("No consumer group can be seen");
  return empty("No consumer group has commits on the topics watched", demo
    ? h("a", { href: link("topics") }, "Look at the topics")
    : ["Kafka also answers so when rights are missing; ", h("code", "kafka-headroom doctor"), " checks them."]);
}
