// One group: what to do, its topics, each partition with its member, and what it has lost.

import { link } from "../address.js";
import { h } from "../dom.js";
import { UNKNOWN, count, duration, plural, sentence } from "../format.js";
import { incidentsTable } from "../parts/incidents.js";
import { LIMITS, pairsTable } from "../parts/pairs.js";
import { badge, cell, command, empty, heading, name, pager, table, topicLink } from "../parts/pieces.js";

const HEADERS = ["Partition", "Headroom", "Lag", "Commit", "Member"];

export function group(data, query) {
  const { pairs, partitions, losses, error, summary, demo } = data;
  if (data.refused) {
    return [heading(name(data.name)), empty(summary.up ? "No such group can be seen" : "The group is unknown",
      sentence(data.refused), " ", h("a", { href: link("groups") }, "See all groups"))];
  }
  return [
    heading(name(data.name), data.owner && ["Owner ", name(data.owner)], data.contact && [" · Contact ", contact(data.contact)]),
    error && h(".notice.unknown", { key: "error" },
      h("strong", partitions ? "Part of the group cannot be seen" : "Its partitions and members are not known"),
      h("p", sentence(error))),
    pairs.total > 0 && h("section.card", { key: "pairs" }, pairsTable(pairs, query, { withTopic: true, demo })),
    h("section.card", { key: "steps" }, h(".toolbar", h("h2", "What to do")),
      data.verdict ? h(".finding", h("p", data.verdict)) : data.steps.map(step)),
    partitions?.total > 0 && h("section.card", { key: "partitions" },
      h(".toolbar", h("h2", "Partitions"), h("span.quiet", "Nearest deadline first")),
      table("partitions", "Partitions", HEADERS, partitions.rows.map((each) => row(each, !error))),
      pager(partitions, "from")),
    losses.total > 0 && h("section.card", { key: "losses" },
      h(".toolbar", h("h2", "Losses"),
        h("a", { href: link("losses", { group: data.name }) }, `${plural(losses.total, "incident")} in the ledger`)),
      incidentsTable(losses.rows, summary.cluster_id, { withRewinds: false })),
  ];
}

function contact(text) {
  return /^https?:\/\/\S+$/.test(text) ? h("a", { href: text, rel: "noreferrer" }, text) : name(text);
}

function step({ title, topic, message, commands }, at) {
  return h("article.finding", { key: `${title} ${topic}` },
    h("h3", `${at + 1}. ${title} `, topicLink(topic)), h("p", message), commands.length > 0 && command(commands));
}

function row(partition, membersKnown) {
  const { headroom_seconds: headroom, lag_offsets: lag, committed_offset: commit, stalled, member } = partition;
  const nobody = h("span.quiet", membersKnown ? "none" : UNKNOWN);
  return h("tr", { key: `${partition.topic} ${partition.partition}` },
    cell("title", null, topicLink(partition.topic), `:${partition.partition} `,
      stalled && badge("critical", "stalled"), stalled === null && lag > 0 && badge("unknown", "may be stalled")),
    cell("headroom", "Headroom",
      headroom === null && lag === 0 ? h("span.quiet", "nothing unread")
        : headroom < 0 ? `overdue by ${duration(-headroom)}` : duration(headroom),
      partition.cause && h("small", LIMITS[partition.cause])),
    cell("lag", "Lag", duration(partition.lag_seconds), lag !== null && h("small", `${count(lag)} unread`)),
    cell("position", "Commit", commit === null ? h("span.quiet", "none seen") : String(commit),
      h("small", `log ${partition.start_offset ?? UNKNOWN} to ${partition.end_offset ?? UNKNOWN}`)),
    cell("member", "Member",
      member ? [h("span", { title: member.id }, name(member.client_id)), h("small", name(member.host))] : nobody));
}
