// The ledger: which offsets went before a group had read them.

import { h } from "../dom.js";
import { count, duration, plural } from "../format.js";
import {
  badge, cell, command, empty, heading, name, noMatch, pager, search, table, topicLink,
} from "../parts/pieces.js";

const HEADERS = ["Certainty", "Group", "Topic", "Offsets", "Why", "Last grew"];
const CAUSES = {
  time: "Older than retention.ms",
  size: "Over retention.bytes",
  offsets: "The group's commits expired",
  deleted: "Removed by DeleteRecords",
  skipped: "Jumped over by a reset",
  truncated: "The log lost its tail",
  topic_deleted: "The topic was deleted",
};

export function losses({ summary, losses: listing, offsets, check_first: checkFirst, demo }, query) {
  const title = heading("Losses", "Offsets that were deleted or skipped before a group had committed them. ",
    "Suspected means that the polls point to a loss, but cannot prove it.");
  if (!summary.losses) {
    return [title, empty("No loss has been recorded", demo
      ? "Stop a group, and wait for retention to overtake it."
      : "The ledger holds only what was seen while the exporter could reach the cluster.")];
  }
  return [title, h("section.card",
    h(".toolbar", search(query, "Search groups, topics and causes"),
      h("span.quiet", `${plural(offsets.proven, "offset")} proven lost, ${count(offsets.suspected)} suspected`)),
    listing.total ? table("losses", "Losses", HEADERS, listing.rows.map((loss) => rows(loss, summary))) : noMatch(),
    pager(listing)),
  listing.rows.some((loss) => loss.rewind) && h("p.quiet", h("b", "Before a rewind: "), checkFirst)];
}

function whatIsLeft({ offsets_left: left, start_offset: start, end_offset: end, cluster_id: cluster }, watched) {
  if (watched && cluster !== watched) return "on an earlier cluster";
  if (!left) return "gone from the log";
  return left < end - start ? `${count(left)} still in the log` : "still in the log";
}

function rows(loss, summary) {
  return [
    h("tr", { key: loss.id },
      cell("risk", null, badge(loss.certainty === "proven" ? "lost" : "warning", loss.certainty)),
      cell("group", null, name(loss.group)),
      cell("topic", "Topic", topicLink(loss.topic), h("small", `partition ${loss.partition}`)),
      cell("offsets", "Offsets", h("b", count(loss.end_offset - loss.start_offset)),
        h("small", `${count(loss.start_offset)} to ${count(loss.end_offset - 1)}`)),
      cell("why", "Why", CAUSES[loss.cause] ?? "Unknown",
        h("small", whatIsLeft(loss, summary.cluster_id))),
      cell("when", "Last grew", `${duration(loss.age_seconds)} ago`,
        h("small", h("time", { datetime: loss.last_seen }, new Date(loss.last_seen).toLocaleString())))),
    loss.rewind && h("tr.rewind", { key: `${loss.id} rewind` }, h("td", { colspan: HEADERS.length },
      h("small", "If it did skip them (see below), stop the group's consumers and run this before retention takes them:"),
      command(loss.rewind))),
  ];
}
