// Asks for the view that the address names, draws it, and asks again.

import { here } from "./address.js";
import { setClock, tick } from "./countdown.js";
import { h, update, visible } from "./dom.js";
import { chooser } from "./parts/clusters.js";
import { frame } from "./parts/frame.js";
import { ask } from "./server.js";
import { findings } from "./views/findings.js";
import { group } from "./views/group.js";
import { groups } from "./views/groups.js";
import { losses } from "./views/losses.js";
import { review } from "./views/review.js";
import { topic } from "./views/topic.js";
import { topics } from "./views/topics.js";

const VIEWS = { groups, group, topics, topic, review, losses, findings };
const SLOWEST_SECONDS = 5;

let shown = null; // the last answer, with the address that it was for
let asked = 0;
let timer;

async function refresh() {
  clearTimeout(timer);
  const turn = ++asked;
  const { view: named, query } = here();
  const view = Object.hasOwn(VIEWS, named) ? named : "groups";
  const data = await ask(`data/${view}?${new URLSearchParams(query)}`).catch(() => null);
  if (turn !== asked) return;
  const seconds = data?.summary.polls ? Math.min(data.summary.interval, SLOWEST_SECONDS) : 1;
  timer = setTimeout(() => document.hidden || refresh(), seconds * 1000);
  const before = shown;
  if (data) {
    shown = { view, query, data, page: `${view} ${query.name ?? ""} ${query.cluster ?? ""}`, at: Date.now() };
    setClock(data.demo ? null : (data.summary.age ?? 0));
  }
  draw(!data);
  if (before && before.page !== shown.page) {
    scrollTo(0, 0);
    document.querySelector("main").focus({ preventScroll: true });
  }
}

function draw(unanswered) {
  const mustChoose = shown?.data.summary.clusters && shown.view !== "groups";
  const content = mustChoose
    ? chooser(shown.data, shown.view, shown.query)
    : shown?.data.summary.risks && VIEWS[shown.view](shown.data, shown.query);
  update(document.getElementById("app"), h("", frame(shown, content, unanswered)));
  const subject = shown && (shown.query.name ?? shown.view[0].toUpperCase() + shown.view.slice(1));
  document.title = [subject, shown?.data.summary.cluster, "kafka-headroom"].filter(Boolean).map(visible).join(" · ");
}

addEventListener("hashchange", refresh);
addEventListener("outdated", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("keydown", (event) => {
  const search = document.querySelector("input[type=search]");
  if (event.key !== "/" || event.ctrlKey || event.metaKey || !search || event.target.matches("input, select")) return;
  event.preventDefault();
  search.focus();
});
setInterval(tick, 250);
refresh();
