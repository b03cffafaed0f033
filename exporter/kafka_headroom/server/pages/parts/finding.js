// One finding with its fix.

import { action } from "../demo/control.js";
import { h } from "../dom.js";
import { meaning } from "../format.js";
import { badge, command, name, topicLink } from "./pieces.js";

export const LEVEL_TONES = { error: "critical", warning: "warning", info: "unknown" };

export function findingCard(finding, demo) {
  const { topic, location, fix } = finding;
  const changes = Object.entries(fix).map(([key, value]) => [
    h("code", value === null ? `remove ${key}` : `${key}=${value}`), h("span.quiet", meaning(key, value))]);
  const applied = `Applied to ${topic}. The finding goes when the settings are next read.`;
  return h("article.finding", { key: finding.fingerprint },
    h("header",
      badge(LEVEL_TONES[finding.level], finding.level),
      h("h3", topic === null ? "The cluster" : topicLink(topic)),
      h("code.quiet", finding.check),
      finding.owner && h("span.quiet", name(finding.owner)),
      location && h("span.quiet", name(`${location.path}:${location.line}`))),
    h("p", finding.message.split("`").map((part, at) => (at % 2 ? h("code", part) : part))),
    changes.length > 0 && h(".fix", h("b", "Fix"), changes,
      demo && topic && action("Apply the fix", "alter-topic", { topic, settings: fix }, applied)),
    finding.command && command(finding.command));
}
