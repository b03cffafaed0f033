// The ledger: which offsets went before a group had read them.

import { refine } from "../address.js";
import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { incidentsTable } from "../parts/incidents.js";
import { empty, heading, pager, search } from "../parts/pieces.js";

const FILTERS = { group: "Group", topic: "Topic", owner: "Owner", since: "Grew within" };
const PERIODS = ["1h", "6h", "1d", "7d", "30d"];

export function losses({ summary, losses: listing, offsets, choices, check_first: checkFirst, demo }, query) {
  const title = heading("Losses", "Offsets that were deleted or skipped before a group had committed them. ",
    "Suspected means that the polls point to a loss, but cannot prove it.");
  if (!summary.losses) {
    return [title, empty("No loss has been recorded", demo
      ? "Stop a group, and wait for retention to overtake it."
      : "The ledger holds only what was seen while the exporter could reach the cluster.")];
  }
  return [title, h("section.card",
    h(".toolbar", search(query, "Search groups, topics, owners and causes"),
      h("span.quiet", `${plural(offsets.proven, "offset")} proven lost, ${count(offsets.suspected)} suspected`)),
    h(".toolbar.filters", Object.keys(FILTERS).map((key) => filter(key, choices[key] ?? PERIODS, query[key])),
      h("a", { href: `ui/losses.csv?${new URLSearchParams(query)}`, download: "losses.csv" }, "Download CSV")),
    listing.total ? incidentsTable(listing.rows, summary.cluster_id, { withRewinds: true }) : nothing(),
    pager(listing)),
  listing.rows.some((each) => each.rewinds.length) && h("p.quiet", h("b", "Before a rewind: "), checkFirst)];
}

function filter(key, choices, chosen) {
  const all = [...new Set([...choices, ...(chosen ? [chosen] : [])])];
  const onchange = (event) => refine({ [key]: event.target.value, page: null });
  return all.length > 0 && h("label", { key }, FILTERS[key],
    h("select", { "data-follows": true, "aria-label": FILTERS[key], onchange },
      h("option", { value: "" }, key === "since" ? "Any time" : "All"),
      all.map((each) => h("option", { value: each, selected: each === chosen }, each))));
}

function nothing() {
  const clear = () => refine({ q: null, group: null, topic: null, owner: null, since: null, page: null });
  return empty("Nothing matches", h("button", { onclick: clear }, "Show all"));
}
