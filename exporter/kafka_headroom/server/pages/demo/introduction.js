// What a first visitor needs: the idea in one picture, and one thing to try.

import { link } from "../address.js";
import { h } from "../dom.js";
import { name } from "../parts/pieces.js";
import { control } from "./control.js";

export function introduction({ description, first_topic: firstTopic }, pairs) {
  return h("section.card.introduction", { key: "introduction" },
    h("",
      h("h2", "Kafka deletes records whether or not anyone has read them."),
      h("p", "kafka-headroom tells you how long each consumer group has left, and what it lost if time ran out. ",
        "This cluster is simulated, so break it. ", description),
      suggestion(pairs, pairs[0]?.topic ?? firstTopic)),
    picture());
}

/** The healthy group that would be overtaken soonest. */
function suggestion(pairs, topic) {
  const running = pairs.filter((pair) => pair.control?.state === "running");
  const healthy = running.filter((pair) => pair.risk === "ok" && pair.cause === "time");
  const [pair] = healthy.sort((a, b) => a.window - b.window || b.group.localeCompare(a.group));
  if (!pair) return topic && h("a.primary", { href: link("topic", { name: topic }) }, `Watch the log of ${topic}`);
  async function onclick() {
    const done = `${pair.group} is stopped. Watch its commit drift to the edge of retention.`;
    if (await control("stop-group", { group: pair.group }, done)) location.hash = link("topic", { name: pair.topic });
  }
  return h("button.primary", { onclick }, "Stop ", name(pair.group), " and watch");
}

function picture() {
  const described = "A log. Headroom is the distance from the edge of retention to a group's commit.";
  return h(".picture", { role: "img", "aria-label": described },
    h(".parts", h("span.deleted", "deleted"), h("span.read", "read"), h("span.waiting", "unread")),
    h("span.mark.limit", "edge of retention"),
    h("span.mark.reader", "the group"),
    h("span.between", h("b", "headroom")));
}
