// Light or dark: the system's choice, unless the visitor made another.

import { h } from "../dom.js";

const KEY = "kafka-headroom-theme";
const root = document.documentElement;

function stored(use) {
  try {
    return use(localStorage);
  } catch {
    return null; // storage is switched off, so the choice lasts for this visit
  }
}

root.style.colorScheme = stored((storage) => storage.getItem(KEY)) ?? "";

function toggle() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
  root.style.colorScheme = next === system ? "" : next;
  stored((storage) => storage.setItem(KEY, root.style.colorScheme));
}

export function themeButton() {
  const label = "Switch between light and dark";
  return h("button.theme", { onclick: toggle, "aria-label": label, title: label });
}
