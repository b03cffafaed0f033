// What a change of a topic's settings would do, as `plan` says it. The change is in the address, so it can be shared.

import { refine } from "../address.js";
import { h } from "../dom.js";
import { meaning, sentence } from "../format.js";
import { answerOf, askAgain } from "./asked.js";
import { findingCard } from "./finding.js";
import { badge, command } from "./pieces.js";

const SET = "set.";
const ALWAYS = ["retention.ms", "retention.bytes"];

const asked = (query) => Object.entries(query).filter(([key]) => key.startsWith(SET));

export function preview(changes, query) {
  const cleared = asked(query).map(([key]) => [key, null]);
  refine(Object.fromEntries([...cleared, ...Object.entries(changes).map(([key, value]) => [SET + key, value])]));
  askAgain("plan");
  document.querySelector("form.preview")?.scrollIntoView({ block: "nearest" });
}

export function previewForm(topic, settings, query) {
  const changes = asked(query);
  const keys = new Set([...ALWAYS, ...changes.map(([key]) => key.slice(SET.length))]);
  function onsubmit(event) {
    event.preventDefault();
    preview(Object.fromEntries([...new FormData(event.target)].map(([key, value]) => [key, value.trim()])), query);
  }
  const field = (key) => {
    const now = settings?.find((setting) => setting.key === key)?.value ?? "";
    const value = query[SET + key] ?? "";
    return h("label", { key: `${key}=${value}` }, h("code", key),
      h("input", { name: key, value, placeholder: meaning(key, now) || now, autocomplete: "off", maxlength: 200 }));
  };
  return h("section.card", { key: "preview", "aria-label": "Preview" },
    h(".toolbar", h("h2", "Preview a change"), h("span.quiet", "Nothing is changed. Write 12h, 7d or 500MB.")),
    h("form.preview.question", { onsubmit }, [...keys].map(field), h("button.primary", "Preview")),
    changes.length > 0 && outcome(answerOf("plan", { name: topic, ...Object.fromEntries(changes) })));
}

function outcome(plan) {
  if (!plan) return h(".finding", h("p.quiet", "Asking the brokers."));
  if (plan.refused) return h(".finding", h("p", { role: "alert" }, sentence(plan.refused)));
  const part = (title, ...content) => h(".finding", { key: title }, h("h3", title), content);
  return [
    part("What retention could then delete at once",
      plan.impact.map(([text, risk]) => h("p", risk && [badge(risk), " "], text)),
      plan.missing.map((text) => h("p", badge("unknown"), " ", sentence(text)))),
    plan.findings.map((finding) => findingCard(finding)),
    part("The change", plan.change.map((text) => h("p", text)), plan.notes.map((text) => h("p.quiet", text))),
    plan.apply && part("To apply it", command(plan.apply),
      h("p.quiet", "To undo it (deleted records do not come back):"), command(plan.undo)),
  ];
}
