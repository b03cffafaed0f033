// Topic settings that will hurt, each with its fix.

import { h } from "../dom.js";
import { count, plural } from "../format.js";
import { LEVEL_TONES, findingCard } from "../parts/finding.js";
import { empty, heading, noMatch, ownerFilter, pager, search, tiles } from "../parts/pieces.js";

const WORDS = { error: "will hurt", warning: "may hurt", info: "worth knowing" };
const LEVELS = Object.entries(WORDS).map(([level, words]) => [level, LEVEL_TONES[level], words]);

export function findings({ summary, findings: listing, owners, skipped, suppressed, demo }, query) {
  const title = heading("Findings", "Topic settings that will hurt, and how to fix them.");
  if (!listing) return [title, empty("Nothing has been checked yet", "The checks run once the cluster answers.")];
  const none = query.q || query.level || query.owner ? noMatch() : empty("The checks that ran found nothing");
  return [
    title,
    tiles("level", query, summary.levels, LEVELS),
    h("section.card",
      h(".toolbar", search(query, "Search topics, checks and owners"), ownerFilter(owners, query),
        h("span.quiet", plural(listing.total, "finding"), suppressed > 0 && `, and ${count(suppressed)} suppressed`)),
      listing.total ? listing.rows.map((finding) => findingCard(finding, demo)) : none,
      pager(listing)),
    skipped.length > 0 && h("section.card", { key: "skipped" },
      h(".toolbar", h("h2", "Not checked")),
      h("ul.lines", skipped.map((skip) => h("li", h("code", skip.check), `${skip.reason} (${count(skip.count)})`)))),
  ];
}
