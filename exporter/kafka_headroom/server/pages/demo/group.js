// Stopping, slowing and restarting a group.

import { h } from "../dom.js";
import { control } from "./control.js";

const SLOW = "0.25x";

export function groupControls(group, { state, speed }) {
  const running = state === "running";
  // aria-disabled, since a button that is really disabled drops the keyboard's focus.
  const button = (label, possible, name, body, done) => h("button", {
    "aria-label": `${label} ${group}`, "aria-disabled": String(!possible),
    onclick: () => possible && control(name, { group, ...body }, `${group} ${done}.`),
  }, label);
  return h(".joined",
    button("Stop", state !== "stopped", "stop-group", {}, "is stopped"),
    button("Slow", running && speed !== SLOW, "slow-group", { speed: SLOW }, "reads at a quarter of the write rate"),
    button("Restart", !running || speed !== "unlimited", "restart-group", {}, "runs at full speed"));
}
