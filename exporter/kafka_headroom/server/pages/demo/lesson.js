// What the scenario has to teach on one topic.

import { link } from "../address.js";
import { h } from "../dom.js";
import { duration } from "../format.js";
import { topicLink } from "../parts/pieces.js";
import { action } from "./control.js";
import { bearsOn } from "./timeline.js";

const RECENT = 3;

export function lessonOf(topic, demo, { withLink = false } = {}) {
  const lesson = demo?.lessons.find((each) => each.topic === topic);
  if (!lesson) return null;
  const part = (title, ...content) => h("", h("h3", title), content);
  return h("section.card.lesson", { key: `lesson ${topic}`, "aria-label": `Lesson of ${topic}` },
    part("What to watch", h("p", lesson.watch),
      withLink && h("p", h("a", { href: link("topic", { name: topic }) }, `Watch the log of ${topic}`))),
    part("What just happened", happened(topic, demo)),
    part("Why", h("p", lesson.why)),
    part("What would have prevented it", h("p", lesson.prevent),
      lesson.fix && action(lesson.fix, "apply-fix", { topic }, `Done: ${lesson.fix}.`)));
}

/** On the first page: the only lesson, or the way to each. */
export function lessons(demo) {
  if (demo.lessons.length === 1) return lessonOf(demo.lessons[0].topic, demo, { withLink: true });
  return demo.lessons.length > 0 && h("section.card", { key: "lessons" }, h(".toolbar", h("h2", "What to watch")),
    h("ul.lines.lessons", demo.lessons.map(({ topic, watch }) => h("li", topicLink(topic), h("span", watch)))));
}

function happened(topic, { timeline, elapsed }) {
  const lines = timeline.filter(bearsOn(topic));
  const notable = lines.filter((line) => !line.routine);
  // The scenario's last note stays, however much has followed it. So does the last roll or pass, if that is news.
  const shown = new Set([notable.findLast((line) => line.note), ...notable.slice(-RECENT), lines.at(-1)]);
  const items = lines.filter((line) => shown.has(line)).reverse().map(({ at_seconds: at, message, note }) =>
    h("li", h("span.quiet", `${duration(elapsed - at)} ago `), note ? h("b", message) : message));
  return items.length ? h("ul", items) : h("p.quiet", "Nothing yet.");
}
