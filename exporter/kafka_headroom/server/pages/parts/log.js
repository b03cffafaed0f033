// One partition, drawn: its log from oldest to newest, the edge of retention, and under it each group's commit.

import { records, segments } from "../demo/segments.js";
import { h } from "../dom.js";
import { bytes, count, duration, plural } from "../format.js";
import { badge, groupLink } from "./pieces.js";
import { scaleOf } from "./scale.js";

export function partitionLog(log, risks) {
  const known = log.start !== null && log.end !== null;
  const facts = [
    log.leader !== null && `broker ${log.leader}`,
    log.size_bytes !== null && bytes(log.size_bytes),
    log.segments && plural(log.segments.reduce((sum, block) => sum + block.count, 0), "segment"),
    log.oldest_age !== null && `oldest record ${duration(log.oldest_age)} old`,
    known && log.edge && !scaleOf(log).showsEdge && "far from the edge of retention",
  ];
  return h("section.partition", { key: log.partition, "aria-label": `Partition ${log.partition}` },
    h("header", h("h3", `Partition ${log.partition}`), log.leader === null && badge("unknown", "no leader"),
      h("span.quiet", facts.filter(Boolean).join(" · "))),
    known ? drawing(log, risks) : h("p.unseen", "Its offsets are unknown: no broker answered for it."),
    log.records && records(log));
}

function drawing(log, risks) {
  const { start, end, edge } = log;
  const scale = scaleOf(log);
  const order = [...risks.keys()];
  const commits = log.commits.toSorted((a, b) => order.indexOf(a.group) - order.indexOf(b.group));
  const described = `Offsets ${count(start)} to ${count(end)}`;
  return h(".drawing", { "data-edge": scale.showsEdge },
    h(".bar", { role: "img", "aria-label": described },
      start === end && h("span.quiet", "empty"),
      log.segments ? segments(log, scale) : start < end && h(".segment.closed", { style: scale.span(start, end) }),
      edge?.offset > start && h(".overdue", { key: "overdue", style: scale.span(start, edge.offset) })),
    h(".ends", { style: `padding-left: min(${scale.at(start).toFixed(2)}%, 100% - 16em)` },
      h("span", `start ${count(start)}`), h("span", `end ${count(end)}`)),
    commits.map((commit) => lane(commit, log, scale, risks.get(commit.group))),
    scale.showsEdge && h(".edge",
      { key: "edge", style: scale.point(edge.offset), "data-late": scale.at(edge.offset) > 60 },
      h("span", `edge of retention${edge.cause === "size" ? " by size" : ""}`)));
}

function lane({ group, offset }, { start, end }, scale, risk) {
  const lost = offset < start;
  const unread = end - Math.max(offset, start);
  const words = lost ? `${count(start - offset)} gone, ${count(unread)} unread`
    : unread < 0 ? "committed past the end" : unread ? `${count(unread)} unread` : "up to date";
  const at = scale.at(Math.max(offset, start));
  const side = at > 50 && !lost
    ? `text-align: right; padding-right: ${100 - at}%`
    : `padding-left: ${Math.min(at, 50)}%`;
  const tone = lost ? "lost" : risk === "lost" ? "spared" : risk; // a pair's loss is not every partition's
  return h(`.lane.${tone}`, { key: group, title: `Committed offset ${count(offset)}` },
    h(".track",
      h("i.unread", { style: scale.span(Math.max(offset, start), end) }),
      h("i.commit", { style: scale.point(offset) }),
      lost && h("i.gone", { style: scale.span(offset, start) })),
    h("p", { style: side }, h("span", groupLink(group), " ", h("span.quiet", words))));
}

export function legend(demo) {
  const item = (kind, words) => h("li", h(`i.${kind}`), words);
  return h("ul.legend",
    demo
      ? [item("segment.closed", "closed segment"), item("segment.active", "active segment"),
        item("segment.cleaned", "compacted"), item("gap", "removed by the cleaner")]
      : item("segment.closed", "in the log"),
    item("overdue", demo ? "past retention" : "past retention (estimated)"),
    item("commit", "commit"));
}
