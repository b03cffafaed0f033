// For an exporter with several clusters: choosing one, and how each is doing.

import { link } from "../address.js";
import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { heading, name } from "./pieces.js";

const LATE_SECONDS = 30;
const LISTS = { group: "groups", topic: "topics" };

export const isLate = (summary) => summary.age > 2 * summary.interval + LATE_SECONDS;

export function clusterSelect(view, { cluster_names: names, cluster }) {
  const onchange = (event) => location.assign(link(LISTS[view] ?? view, { cluster: event.target.value }));
  return names?.length > 1 && h("select.cluster", { "aria-label": "Cluster", "data-follows": true, onchange },
    h("option", { value: "" }, "All clusters"),
    names.map((each) => h("option", { value: each, selected: each === cluster }, each)));
}

/** Each leads to that cluster's `view`. */
export function clusterCards(clusters, view, query = {}) {
  return h(".clusters", { key: "clusters", role: "group", "aria-label": "Clusters" }, clusters.map((cluster) => {
    const [tone, words] = condition(cluster, view);
    const href = link(view, { ...query, cluster: cluster.name });
    return h("a.card", { key: cluster.name, href }, name(cluster.name), h(`span.pulse.${tone}`, words));
  }));
}

/** What every page but the first shows until a cluster is chosen. */
export function chooser({ summary }, view, query) {
  return [heading("Choose a cluster", "This page is about one at a time."), clusterCards(summary.clusters, view, query)];
}

function condition(cluster, view) {
  const { polls, up, risks, levels, losses, unknown } = cluster;
  if (view === "losses" && losses) return ["lost", plural(losses, "range")];
  if (!polls) return ["unknown", "Starting"];
  if (!up) return ["critical", "Down"];
  if (isLate(cluster)) return ["warning", "Poll is late"];
  if (view === "losses") return ["ok", "No loss recorded"];
  if (view === "findings") {
    if (!levels) return ["unknown", "Not audited yet"];
    const tone = levels.error ? "critical" : levels.warning ? "warning" : "ok";
    return [tone, `${plural(levels.error, "error")}, ${plural(levels.warning, "warning")}`];
  }
  const worst = ["lost", "critical", "warning", "unknown"].find((risk) => risks[risk]);
  if (worst) return [worst, `${count(risks[worst])} ${worst}`];
  if (unknown.some(({ kind }) => kind !== "size")) return ["unknown", "Partly unseen"];
  return risks.ok ? ["ok", `${count(risks.ok)} ok`] : ["unknown", "No groups"];
}
