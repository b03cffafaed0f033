// The table of groups, each on one topic.

import { link, refine } from "../address.js";
import { countdown } from "../countdown.js";
import { groupControls } from "../demo/group.js";
import { h } from "../dom.js";
import { INFINITE, UNKNOWN, count, duration } from "../format.js";
import { badge, cell, groupLink, name, noMatch, pager, table, topicLink } from "./pieces.js";

export const LIMITS = { time: "retention", size: "size limit", tombstones: "tombstone life", offsets: "commit life" };
const STATES = { active: "active, pace not known yet", stalled: "stalled: members, no progress" };
const RATES = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const COLUMNS = [
  ["risk", "Risk"],
  ["group", "Group"],
  ["topic", "Topic"],
  ["loss", "Loss in", "at its recent pace"],
  ["headroom", "Headroom", "if it stopped now"],
  ["lag", "Lag", "oldest unread"],
];

export function pairsTable(pairs, query, { withTopic, demo }) {
  if (!pairs.total) return noMatch();
  const headers = COLUMNS.filter(([key]) => withTopic || key !== "topic").map((column) => header(column, query));
  if (pairs.rows[0].cluster) headers.splice(1, 0, h("th.cluster", { scope: "col" }, "Cluster"));
  if (pairs.rows[0].speed) headers.push(h("th.speed", { scope: "col" }, "Caught up", h("small", "at its recent rates")));
  if (demo) headers.push(h("th.controls", { scope: "col" }, "Break it"));
  return [table("pairs", "Groups", headers, pairs.rows.map((pair) => row(pair, withTopic, demo))), pager(pairs)];
}

function header([key, label, hint], query) {
  const sorted = (query.sort ?? "risk") === key;
  const down = sorted ? query.order === "down" : key !== "lag"; // a first click puts the worst on top
  const onclick = () => refine({ sort: key, order: down ? null : "down", page: null });
  return h(`th.${key}`, { scope: "col", "aria-sort": sorted && (down ? "descending" : "ascending") },
    h("button", { onclick }, label), hint && h("small", hint));
}

function row(pair, withTopic, demo) {
  const state = pair.left_behind ? "no member reads this topic" : (STATES[pair.state] ?? pair.state.replace("_", " "));
  return h(`tr.${pair.risk}`, { key: JSON.stringify([pair.cluster, pair.group, pair.topic]) },
    cell("risk", null, badge(pair.risk)),
    pair.cluster && cell("cluster", "Cluster", h("a", { href: link("groups", { cluster: pair.cluster }) }, name(pair.cluster))),
    cell("group", null, groupLink(pair.group, pair.cluster),
      h("small", pair.stale ? badge("unknown", "stale") : state, pair.owner && [" · ", name(pair.owner)]),
      pair.risk === "unknown" && pair.why_unknown && h("small", pair.why_unknown)),
    withTopic && cell("topic", "Topic", topicLink(pair.topic, pair.cluster)),
    cell("loss", "Loss in", lossIn(pair)),
    cell("headroom", "Headroom", headroom(pair)),
    cell("lag", "Lag", duration(pair.lag_seconds),
      pair.lag_offsets !== null && h("small", `${count(pair.lag_offsets)}${pair.uncommitted_partitions ? "+" : ""} unread`)),
    pair.speed && cell("speed", "Caught up", speed(pair.speed)),
    demo && cell("controls", null, pair.control && groupControls(pair.group, pair.control)));
}

function speed({ read, written, caught_up_in: when }) {
  const rate = (value) => (value === null ? UNKNOWN : `${RATES.format(value)}/s`);
  return [when === "?" ? h("span.quiet", UNKNOWN) : when, h("small", `read ${rate(read)}`), h("small", `written ${rate(written)}`)];
}

function lossIn(pair) {
  const href = link("losses", { group: pair.group, topic: pair.topic, cluster: pair.cluster });
  if (pair.risk === "lost") {
    return h("a.figure", { href }, pair.lost_offsets ? `${count(pair.lost_offsets)} lost` : "lost");
  }
  if (pair.expired) return h("a.figure", { href }, "expired");
  if (pair.time_to_loss === null) return h("span.quiet", UNKNOWN);
  if (pair.time_to_loss === INFINITE) return h("span.quiet", "never");
  if (pair.far_off) return h("span.quiet", "not at this pace");
  return h("span.figure", countdown(pair.time_to_loss));
}

function headroom(pair) {
  const { headroom: seconds, window, used_ratio: used, lag_offsets: lag, cause, partition, risk, state, stale } = pair;
  if (seconds === null || seconds === INFINITE) return h("span.quiet", duration(seconds));
  const shrinking = stale || (state === "stopped" && lag > 0);
  const left = Math.min(1, Math.max(0, 1 - used));
  return h("",
    seconds < 0 ? `overdue by ${duration(-seconds)}` : shrinking ? countdown(seconds, pair.age) : duration(seconds),
    used !== null && h(".meter", h("i", { style: `width: ${(left * 100).toFixed(1)}%` })),
    h("small", window === null ? LIMITS[cause] : `of ${duration(window)} ${LIMITS[cause]}`),
    partition !== null && risk !== "ok" && h("small", `partition ${partition}`));
}
