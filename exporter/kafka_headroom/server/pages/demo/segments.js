// The inside of a simulated log: segments, the cleaner's gaps, and the records that were spelled out.

import { h } from "../dom.js";
import { bytes, count, plural } from "../format.js";
import { groupLink, name } from "../parts/pieces.js";

export function segments({ segments: blocks, gaps, records: spelled, start }, scale) {
  const block = (each) => h(`.segment.${each.kind}`, {
    key: each.start,
    style: scale.span(Math.max(each.start, start), each.end),
    title: `${plural(each.count, `${each.kind} segment`)} from offset ${count(each.start)}: `
      + `${plural(each.records, "record")}, ${bytes(each.size_bytes)}`,
  });
  const gap = ([low, high]) => h(".gap", {
    key: `gap ${low}`, style: scale.span(Math.max(low, start), high), title: `${plural(high - low, "offset")} removed`,
  }, scale.at(high) - scale.at(low) > 10 && h("span", `${count(high - low)} removed`));
  const mark = ({ offset }) => h(".record", { key: `record ${offset}`, style: scale.span(offset, offset + 1) },
    scale.at(offset + 1) - scale.at(offset) > 4 && h("span", count(offset)));
  return [blocks.map(block), gaps.map(gap), spelled.map(mark)];
}

export function records({ records: spelled, caches }) {
  const content = ({ key, value, marker }) => (marker ? h("em", "transaction marker") : [
    key === null ? h("em", "no key") : name(key), ": ", value === null ? h("em", "tombstone") : name(value)]);
  return [
    spelled.length > 0 && h("ul.records", { "aria-label": "Records" }, spelled.map((record) =>
      h("li", { key: record.offset }, h("span.quiet", count(record.offset)), " ", content(record)))),
    caches.map(({ group, entries }) => h("p.cache", groupLink(group), " believes ",
      entries.map(([key, value]) => h("code", name(key), ": ", name(value))))),
  ];
}
