// One finding with its fix.

import { action, unsimulated } from "../demo/control.js";
import { h } from "../dom.js";
import { meaning } from "../format.js";
import { badge, command, name, topicLink } from "./pieces.js";

export const LEVEL_TONES = { error: "critical", warning: "warning", info: "unknown" };

export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

export const fixOf = (fix) => Object.entries(fix).map(([key, value]) => [
  h("code", value === null ? `remove ${key}` : `${key}=${value}`), h("span.quiet", meaning(key, value))]);

export function findingCard(finding, demo) {
  const { topic, location, fix } = finding;
  const changes = fixOf(fix);
  const applied = demo && `Applied to ${topic}. The finding goes when the settings are next read.${unsimulated(fix, demo)}`;
  return h("article.finding", { key: finding.fingerprint },
    h("header",
      badge(LEVEL_TONES[finding.level], finding.level),
      h("h3", topic === null ? "The cluster" : topicLink(topic)),
      h("code.quiet", finding.check),
      finding.owner && h("span.quiet", name(finding.owner)),
      location && h("span.quiet", name(`${location.path}:${location.line}`))),
    h("p", finding.message),
    finding.why && h("p.quiet", prose(finding.why)),
    changes.length > 0
      ? h(".fix", h("b", "Fix"), changes,
        demo && topic && action("Apply the fix", "alter-topic", { topic, settings: fix }, applied))
      : finding.advice && h("p", h("b", "Fix "), prose(finding.advice)),
    finding.command && [command(finding.command),
      h("small", "First see what it would delete, with ", h("code", "kafka-headroom plan"), ".")]);
}
