// A line that says what came of an action.

import { visible } from "../dom.js";

let timer;

export function toast(text, failed = false) {
  const element = document.getElementById("toast");
  element.textContent = visible(text);
  element.className = failed ? "failed" : "done";
  clearTimeout(timer);
  timer = setTimeout(() => element.replaceChildren(), failed ? 10000 : 4000);
}
