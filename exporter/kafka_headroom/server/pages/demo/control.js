// Sending one of the demo's controls.

import { h } from "../dom.js";
import { toast } from "../parts/toast.js";
import { ask } from "../server.js";

/** Says `done`, or why it was refused, and resolves to whether it was done. */
export async function control(name, body, done) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const { refused } = await ask(`demo/${name}`, request).catch(() => ({ refused: "the demo does not answer" }));
  toast(refused ? `Refused: ${refused}` : done, Boolean(refused));
  dispatchEvent(new Event("outdated"));
  return !refused;
}

export function action(label, name, body, done, properties = {}) {
  return h("button", { onclick: () => control(name, body, done), ...properties }, label);
}

/** A sentence on those of these settings that the simulator only shows, or nothing. */
export function unsimulated(settings, demo) {
  const keys = Object.keys(settings).filter((key) => !demo.simulated.includes(key));
  return keys.length ? ` The effect of ${keys.join(" and ")} is not simulated.` : "";
}
