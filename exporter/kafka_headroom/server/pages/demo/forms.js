// Changing a simulated topic's settings, and writing to it.

import { h } from "../dom.js";
import { meaning } from "../format.js";
import { control, unsimulated } from "./control.js";

const POLICIES = ["delete", "compact", "compact,delete"];

export function settingsForm(topic, settings, demo) {
  async function onsubmit(event) {
    event.preventDefault();
    const form = event.target;
    const edited = [...form.querySelectorAll("input")].filter((input) => input.value !== input.defaultValue);
    const changes = edited.map(({ name, value }) => [name, value.trim() || null]);
    if (!changes.length) return;
    const body = { topic, settings: Object.fromEntries(changes) };
    const done = `The settings of ${topic} are changed.${unsimulated(body.settings, demo)}`;
    if (await control("alter-topic", body, done)) form.reset();
  }
  const field = ({ key, value, source }) => h("label", { key },
    h("code", key),
    h("input", {
      name: key, value: source === "topic" ? value : "", placeholder: value, "aria-label": key, maxlength: 200,
      list: key === "cleanup.policy" && "policies", autocomplete: "off", spellcheck: "false",
    }),
    h("span.quiet", demo.simulated.includes(key) ? meaning(key, value) : "not simulated"));
  return h("form.card", { key: "settings", onsubmit, "aria-label": "Settings" },
    h(".toolbar", h("h2", "Settings")),
    h(".settings", settings.map(field)),
    h("datalist", { id: "policies" }, POLICIES.map((value) => h("option", { value }))),
    h(".submit", h("button.primary", "Change settings"),
      h("small", "Write 15m, 1d12h or 500MB. Empty is the default.")));
}

export function writeForm({ name: topic, partitions }) {
  function onsubmit(event) {
    event.preventDefault();
    const given = new FormData(event.target);
    const tombstone = event.submitter?.name === "tombstone";
    const record = { key: given.get("key") || null, value: tombstone ? null : given.get("value") };
    control("write", { topic, partition: Number(given.get("partition")), ...record },
      `The ${tombstone ? "tombstone" : "record"} is written.`);
  }
  const field = (label, properties) => h("label", h("small", label),
    h("input", { name: label.toLowerCase(), autocomplete: "off", ...properties }));
  return h("form.card", { key: "write", onsubmit, "aria-label": "Write" },
    h(".toolbar", h("h2", "Write")),
    h(".fields",
      field("Key", { value: "order-1", maxlength: 200 }),
      field("Value", { value: "paid", maxlength: 200 }),
      field("Partition", { type: "number", value: "0", min: 0, max: partitions - 1, required: true })),
    h(".submit", h("button.primary", "Write a record"), h("button", { name: "tombstone" }, "Write a tombstone")));
}
