// Every topic, those with the riskiest readers first.

import { h } from "../dom.js";
import { INFINITE, UNKNOWN, bytes, count, duration, plural } from "../format.js";
import { badge, cell, empty, heading, noMatch, pager, search, table, topicLink } from "../parts/pieces.js";

const HEADERS = ["Topic", "Groups", "Policy", "Keeps", "Partitions", "Size", "Written"];

export function topics({ topics: listing }, query) {
  const title = heading("Topics", "Open one to see each partition's log, and where its readers stand in it.");
  if (!listing) return [title, empty("Topics are unknown", "They show again when the cluster answers.")];
  const none = query.q ? noMatch() : empty("No topic can be seen", "There is none, or filters or rights hide them.");
  return [title, h("section.card",
    h(".toolbar", search(query, "Search topics"), h("span.quiet", plural(listing.total, "topic"))),
    listing.total ? table("topics", "Topics", HEADERS, listing.rows.map(row)) : none,
    pager(listing))];
}

export function keeps({ retention_seconds: seconds, retention_bytes: limit, policy }) {
  const limits = [];
  if (seconds !== INFINITE) limits.push(duration(seconds));
  if (limit !== INFINITE && limit !== null) limits.push(`${bytes(limit)} a partition`);
  return limits.join(" or ") || (policy?.includes("compact") ? "the latest of each key" : "everything");
}

export const written = ({ offsets_per_second: rate }) =>
  rate === null ? UNKNOWN : rate > 0 && rate < 0.1 ? "under 0.1/s" : `${count(rate)}/s`;

function row(topic) {
  return h("tr", { key: topic.name },
    cell("title", null, topicLink(topic.name)),
    cell("readers", "Groups", topic.risk ? [`${count(topic.readers)} `, badge(topic.risk)] : h("span.quiet", "none")),
    cell("policy", "Policy", topic.policy ?? UNKNOWN),
    cell("keeps", "Keeps", keeps(topic)),
    cell("partitions", "Partitions", count(topic.partitions)),
    cell("size", "Size", bytes(topic.size_bytes)),
    cell("written", "Written", written(topic)));
}
