// One topic: its readers, its logs, its settings and its findings.

import { link, refine } from "../address.js";
import { settingsForm, writeForm } from "../demo/forms.js";
import { lessonOf } from "../demo/lesson.js";
import { bearsOn, timeline } from "../demo/timeline.js";
import { h } from "../dom.js";
import { bytes, meaning, plural } from "../format.js";
import { explanation } from "../parts/explanation.js";
import { findingCard } from "../parts/finding.js";
import { legend, partitionLog } from "../parts/log.js";
import { pairsTable } from "../parts/pairs.js";
import { empty, heading, name, pager, search } from "../parts/pieces.js";
import { previewForm } from "../parts/preview.js";
import { keeps, written } from "./topics.js";

const MAX_CELLS = 2000;
const SOURCES = { topic: "set on the topic", broker: "set on the broker", default: "default", assumed: "assumed" };

export function topic(data, query) {
  const { topic: facts, pairs, findings, demo } = data;
  return [
    heading(name(data.name), facts && [
      `Keeps ${keeps(facts)}`, plural(facts.partitions, "partition"), `size ${bytes(facts.size_bytes)}`,
      `written ${written(facts)}`].join(" · ")),
    lessonOf(data.name, demo),
    data.readers > 0 && h("section.card", { key: "pairs" },
      (data.readers > pairs.size || query.q) && h(".toolbar", search(query, "Search groups to draw")),
      pairsTable(pairs, query, { withTopic: false, demo })),
    facts ? logs(data, query) : absent(data.summary),
    facts && [explanation(data.name, query, demo), previewForm(data.name, data.settings, query)],
    facts && h(".columns", { key: "settings" },
      demo && data.settings ? settingsForm(data.name, data.settings, demo) : settings(data.settings),
      demo && h(".stack", writeForm(facts), timeline(demo.timeline.filter(bearsOn(data.name))))),
    findings.total > 0 && h("section.card", { key: "findings" },
      h(".toolbar", h("h2", "Findings")), findings.rows.map((finding) => findingCard(finding, demo))),
  ];
}

function absent({ up }) {
  if (!up) return empty("Its logs are unknown", "They show again when the cluster answers.");
  return empty("No such topic can be seen", "It does not exist, or filters or rights hide it. ",
    h("a", { href: link("topics") }, "See all topics"));
}

function logs({ partitions, behind, pairs, risks: others, demo }, query) {
  const risks = new Map([...pairs.rows.map((pair) => [pair.group, pair.risk]), ...Object.entries(others)]);
  return h("section.card", { key: "logs" },
    h(".toolbar", h("h2", "Logs"), legend(demo)),
    partitions.pages > 1 && overview(partitions, behind, query),
    partitions.rows.map((log) => partitionLog(log, risks)),
    pager(partitions, "from"));
}

/** A square for each partition, since only a few can be drawn in full. */
function overview(partitions, behind, query) {
  const drawn = new Set(partitions.rows.map((log) => log.partition));
  const square = ([share, group], at) => {
    const percent = `${Math.round(share * 100)}%`;
    const [tone, words] = share === null ? ["unseen", "unknown"]
      : share > 1 ? ["lost", `the commit of ${group} is before its start`]
        : ["share", group === null ? "no commit is behind" : `${percent} unread by ${group}`];
    return h(`i.${tone}`, {
      style: `--share: ${percent}`, title: `Partition ${at}: ${words}`, "data-drawn": drawn.has(at),
      onclick: () => refine({ by: null, from: Math.floor(at / partitions.size) + 1 }),
    });
  };
  const byLag = query.by === "behind";
  const onclick = () => refine({ by: byLag ? null : "behind", from: null });
  return h(".overview", { key: "overview" },
    h(".squares", { role: "img", "aria-label": "How much of each partition is unread" },
      behind.slice(0, MAX_CELLS).map(square)),
    h("p",
      h("span.quiet", behind.length > MAX_CELLS ? `The first ${plural(MAX_CELLS, "partition")}. ` : "",
        "The stronger a square, the more of that partition some group has yet to read. Choose one to draw it."),
      h("button", { "aria-pressed": String(byLag), onclick }, "Furthest behind first")));
}

function settings(rows) {
  return h("section.card", h(".toolbar", h("h2", "Settings")), rows
    ? h("dl.settings", rows.map(({ key, value, source }) => h("",
      h("dt", h("code", key)),
      h("dd", h("code", value)),
      h("dd.quiet", [meaning(key, value), SOURCES[source]].filter(Boolean).join(" · ")))))
    : empty("Its settings are unknown", h("code", "kafka-headroom doctor"), " shows whether a right is missing."));
}
