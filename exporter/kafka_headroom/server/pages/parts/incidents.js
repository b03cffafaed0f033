// The ledger's incidents: each is what one event took from a group on a topic, over all its partitions.

import { h } from "../dom.js";
import { UNKNOWN, count, duration } from "../format.js";
import { badge, cell, command, groupLink, name, table, topicLink } from "./pieces.js";

const HEADERS = ["Certainty", "Group", "Topic", "Offsets", "Records", "Why", "Last grew"];
const CAUSES = {
  time: "Older than retention.ms",
  size: "Over retention.bytes",
  offsets: "The group's commits expired",
  deleted: "Removed by DeleteRecords",
  skipped: "Jumped over by a reset",
  truncated: "The log lost its tail",
  topic_deleted: "The topic was deleted",
};
const STATUSES = {
  gone: "gone from the log", recoverable: "still in the log", rewound: "rewound to, not read yet", reread: "read again",
};

export function incidentsTable(incidents, watched, { withRewinds }) {
  return table("losses", "Losses", HEADERS, incidents.map((incident) => [
    row(incident, watched),
    incident.range_count > 1 && below(incident, "ranges", ranges(incident)),
    withRewinds && incident.rewinds.length > 0 && below(incident, "rewind",
      h("small", "If it did skip them (see below), stop the group's consumers and run this before retention takes them:"),
      command(incident.rewinds)),
  ]));
}

// In UTC, as the source that sends the records again will want them.
const moment = (text) => (text ? h("time", { datetime: text }, text) : UNKNOWN);
const span = ({ start_offset: start, end_offset: end }) => `${count(start)} to ${count(end - 1)}`;

function below({ id }, what, ...content) {
  return h("tr.rewind", { key: `${id} ${what}` }, h("td", { colspan: HEADERS.length }, content));
}

function row(incident, watched) {
  const { first_record_time: first, last_record_time: last, at_risk_since: atRisk } = incident;
  const earlier = watched && incident.cluster_id !== watched;
  return h("tr", { key: incident.id },
    cell("risk", null, badge(incident.certainty === "proven" ? "lost" : "warning", incident.certainty)),
    cell("group", null, groupLink(incident.group), incident.owner && h("small", name(incident.owner))),
    cell("topic", "Topic", topicLink(incident.topic), h("small", incident.partitions)),
    cell("offsets", "Offsets", h("b", count(incident.offsets)),
      incident.range_count === 1 && h("small", span(incident.ranges[0]))),
    cell("times", "Records", first || last
      ? [h("", "from ", moment(first)), h("", "to ", moment(last))] : h("span.quiet", "times unknown")),
    cell("why", "Why", CAUSES[incident.cause] ?? "Unknown",
      h("small", earlier ? "on an earlier cluster" : (STATUSES[incident.status] ?? incident.status))),
    cell("when", "Last grew", h("span", { title: incident.last_seen }, `${duration(incident.age_seconds)} ago`),
      atRisk && h("small", "at risk since ", moment(atRisk))));
}

function ranges({ ranges: shown, range_count: all }) {
  return h("details", h("summary", `${count(all)} ranges`),
    h("ul", shown.map((range) => h("li", `Partition ${range.partition}: ${span(range)}`,
      (range.first_record_time || range.last_record_time)
        && h("span.quiet", ", from ", moment(range.first_record_time), " to ", moment(range.last_record_time))))),
    all > shown.length && h("small", `and ${count(all - shown.length)} more, which the CSV has`));
}
