// The controls of the whole simulated cluster.

import { h } from "../dom.js";
import { count, duration } from "../format.js";
import { action, control } from "./control.js";

const SPEEDS = [0, 1, 10, 60, 300, 1800];

export function demoBar({ scenario, elapsed, speed, usual_speed: usual, brokers }) {
  const cleaning = brokers.some((broker) => broker.cleaner_running);
  const toggle = (on, label) => ({ class: "switch", role: "switch", "aria-checked": String(on), "aria-label": label });
  return h("section.demo-bar", { key: "demo", "aria-label": "Simulated cluster" }, h(".inner",
    h("p", h("b", "Simulated cluster"), h("span.clock", `${scenario}, ${duration(elapsed)} in`)),
    speedChoice(speed, usual),
    h(".switches",
      h("span.quiet", "Brokers"),
      brokers.map(({ id, up }) => action(id, "broker", { broker: id, up: !up },
        `Broker ${id} is ${up ? "stopped" : "back"}.`, toggle(up, `Broker ${id}`))),
      action("Cleaner", "cleaner", { running: !cleaning }, `The cleaner ${cleaning ? "is stopped" : "runs again"}.`,
        toggle(cleaning, "Cleaner"))),
    action("Start again", "start-again", {}, "The scenario starts again.")));
}

function speedChoice(speed, usual) {
  const speeds = [...new Set([...SPEEDS, usual, speed])].sort((a, b) => a - b);
  const onchange = ({ target }) => {
    const chosen = Number(target.value);
    control("speed", { speed: chosen }, chosen ? `A second is now ${duration(chosen)}.` : "Paused.");
  };
  return h("label", h("span.quiet", "Speed"), h("select", { onchange, "data-follows": true }, speeds.map((value) =>
    h("option", { key: value, value, selected: value === speed }, value ? `${count(value)}×` : "Paused"))));
}
