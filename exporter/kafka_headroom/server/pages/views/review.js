// Every topic against one outage, by owner: what its readers survive, and what would cover it.

import { refine } from "../address.js";
import { h } from "../dom.js";
import { UNKNOWN, bytes, count, duration, meaning, sentence } from "../format.js";
import {
  badge, cell, empty, groupLink, heading, name, noMatch, pager, search, table, tiles, topicLink,
} from "../parts/pieces.js";

const HEADERS = ["Verdict", "Topic", "Survives", "Readers", "Size", "Needs", "Extra disk"];
const TONES = { "too-short": "critical", unknown: "unknown", ok: "ok", unread: "warning", idle: "none" };
const LIMITS = {
  time: "retention.ms", size: "retention.bytes", tombstones: "delete.retention.ms", offsets: "expiring commits",
};

export function review({ review: result, owners, refused }, query) {
  const top = [
    heading("Review", "If every reader stopped now, how long could it stay down and lose nothing?"),
    question(query, owners),
  ];
  if (refused) return [top, empty("That cannot be reviewed", sentence(refused))];
  if (!result) return [top, empty("Topics are unknown", "They show again when the cluster answers.")];
  const { topics: listing, held } = result;
  const outage = duration(result.downtime_seconds);
  const none = query.q || query.verdict ? noMatch() : empty("No topic to review", "There is none, or it is hidden.");
  return [top,
    tiles("verdict", query, result.verdicts, [
      ["too-short", TONES["too-short"], `loses records within ${outage}`],
      ["unknown", TONES.unknown, "cannot be judged"],
      ["ok", TONES.ok, `survives ${outage}`],
      ["unread", TONES.unread, `no known reader, ${total(held.unread)}`],
      ["idle", "unknown", `not written, ${total(held.idle)}`],
    ]),
    h(`.notice.${result.would_fill ? "critical" : "none"}`, { key: "disks" },
      h("strong", `Extra disk for all that is needed: ${total(result.extra_disk)}`),
      [result.room, ...result.notes].map((line) => h("p", line))),
    h("section.card", { key: "topics" },
      h(".toolbar", search(query, "Search topics, owners and groups")),
      listing.total ? table("review", "Review", HEADERS, rows(listing.rows, owners.length > 0)) : none,
      pager(listing))];
}

function question(query, owners) {
  const set = (key) => (event) => refine({ [key]: event.target.value.trim(), page: null });
  return h(".question", { key: "question" },
    h("label", "Outage", h("input", {
      value: query.downtime ?? "3d", "data-follows": true, autocomplete: "off", maxlength: 40, onchange: set("downtime"),
    })),
    owners.length > 0 && h("label", "Owner", h("select", { "data-follows": true, onchange: set("owner") },
      h("option", { value: "" }, "All"),
      owners.map((owner) => h("option", { value: owner, selected: owner === query.owner }, owner)))));
}

function total({ bytes: known, whole }) {
  if (whole) return bytes(known);
  return known ? `at least ${bytes(known)}` : UNKNOWN;
}

function rows(topics, byOwner) {
  return topics.map((topic, at) => [
    byOwner && (at === 0 || topics[at - 1].owner !== topic.owner) && h("tr.owner", { key: `owner ${topic.owner}` },
      h("th", { colspan: HEADERS.length, scope: "colgroup" }, topic.owner === null ? "No owner" : name(topic.owner))),
    row(topic),
  ]);
}

function survives(topic) {
  if (topic.survives_seconds !== null) {
    return [h("b", duration(topic.survives_seconds)), h("small", groupLink(topic.group), `, by ${LIMITS[topic.limited_by]}`)];
  }
  if (topic.verdict === "unknown") return UNKNOWN;
  return topic.readers ? "no limit" : h("span.quiet", "no reader");
}

function row(topic) {
  const needs = Object.entries(topic.recommended).map(([key, value]) =>
    h("", h("code", `${key}=${value}`), " ", h("span.quiet", meaning(key, value))));
  const nothing = () => h("span.quiet", "none");
  return h("tr", { key: topic.topic },
    cell("risk", null, badge(TONES[topic.verdict], topic.verdict)),
    cell("group", null, topicLink(topic.topic)),
    cell("survives", "Survives", survives(topic), topic.why_unknown && h("small", topic.why_unknown)),
    cell("readers", "Readers", count(topic.readers)),
    cell("size", "Size", bytes(topic.size_bytes)),
    cell("needs", "Needs", needs.length ? needs : h("span.quiet", topic.verdict === "ok" ? "nothing" : "\u2013")),
    cell("extra", "Extra disk", needs.length ? bytes(topic.extra_disk_bytes) : nothing()));
}
