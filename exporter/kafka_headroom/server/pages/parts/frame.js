// What surrounds every view: the navigation, the state of the poll, and what cannot be seen.

import { link } from "../address.js";
import { demoBar } from "../demo/bar.js";
import { h } from "../dom.js";
import { count, duration, sentence } from "../format.js";
import { clusterSelect, isLate } from "./clusters.js";
import { empty } from "./pieces.js";
import { themeButton } from "./theme.js";

const UNSEEN = {
  partition: "Partitions", group: "Groups", config: "Topic settings", age: "Record ages", size: "Sizes",
};

export function frame(shown, content, unanswered) {
  const { summary, demo } = shown?.data ?? {};
  const toContent = () => document.querySelector("main").focus();
  return [
    h("button.skip", { onclick: toContent }, "Skip to the content"),
    h("header.top", h(".inner",
      h("a.brand", { href: link("groups", { cluster: null }) },
        h("img", { src: "ui/static/icon.svg", alt: "" }), "kafka-headroom"),
      summary && clusterSelect(shown.view, summary),
      navigation(shown?.view, summary),
      pulse(summary, unanswered),
      themeButton())),
    demo && demoBar(demo),
    h(".inner.notices", { key: "notices" }, unanswered ? serverDown(shown) : notices(summary)),
    h("main.inner", { key: shown?.page, tabindex: -1, "data-outdated": unanswered }, content || waiting(summary)),
    h("footer.inner",
      h("span", `kafka-headroom ${summary?.version ?? ""}`),
      summary?.cluster_id && h("span", `Cluster ${summary.cluster_id}`),
      routes(summary ?? {})),
  ];
}

function routes({ cluster, clusters }) {
  const paths = ["metrics", "api/v1/status", "api/v1/losses", ...(clusters ? [] : ["api/v1/findings"])];
  const query = cluster ? `?${new URLSearchParams({ cluster })}` : "";
  return paths.map((path) => h("a", { href: path + query }, `/${path}`));
}

function navigation(view, summary) {
  const { risks, levels, losses } = summary ?? {};
  const tab = (name, label, amount, tone) => {
    const current = view === name || `${view}s` === name;
    return h("a", { href: link(name), "aria-current": current && "page" },
      label, amount > 0 && h(`span.count.${tone}`, count(amount)));
  };
  return h("nav", { "aria-label": "Pages" },
    tab("groups", "Groups", risks && risks.lost + risks.critical, "critical"),
    tab("topics", "Topics"),
    tab("review", "Review"),
    tab("losses", "Losses", losses, "lost"),
    tab("findings", "Findings", levels && levels.error + levels.warning, levels?.error ? "critical" : "warning"));
}

function pulse(summary, unanswered) {
  if (unanswered) return h("span.pulse.critical", "No answer");
  if (!summary.polls) return h("span.pulse.unknown", "Starting");
  if (summary.clusters) {
    const live = summary.clusters.filter((each) => each.up && !isLate(each)).length;
    const tone = live === summary.clusters.length ? "ok" : "critical";
    return h(`span.pulse.${tone}`, `${count(live)} of ${count(summary.clusters.length)} live`);
  }
  if (!summary.up) return h("span.pulse.critical", "Cluster down");
  if (isLate(summary)) return h("span.pulse.warning", "Poll is late");
  return h("span.pulse.ok", { title: `Polls every ${duration(summary.interval)}` },
    summary.age < 5 ? "Live" : `Polled ${duration(summary.age)} ago`);
}

function notice(tone, title, ...lines) {
  return h(`.notice.${tone}`, { key: title },
    h("strong", { role: tone === "critical" ? "alert" : "status" }, title), lines.map((line) => h("p", line)));
}

function serverDown(shown) {
  const since = shown && `What you see is from ${new Date(shown.at).toLocaleTimeString()} and may be wrong by now. `;
  return notice("critical", "kafka-headroom does not answer", `${since ?? ""}This page keeps trying.`);
}

function notices(summary) {
  if (summary.clusters) {
    const absent = summary.no_such_cluster && notice("unknown", `There is no cluster ${summary.no_such_cluster}`);
    return [absent, summary.clusters.map(notices)];
  }
  const cluster = summary.name ? `cluster ${summary.name}` : "cluster";
  if (summary.polls && !summary.up) {
    const last = summary.success_age === null
      ? "No poll has reached it since the exporter started."
      : `The last poll that reached it was ${duration(summary.success_age)} ago.`;
    return notice("critical", `The ${cluster} does not answer`,
      sentence(summary.error ?? "the poll failed, and the exporter's log has the cause"),
      `${last} Known deadlines keep counting down, marked stale.`);
  }
  const unseen = (summary.unknown ?? []).map(({ kind, count: amount, reason }) =>
    `${UNSEEN[kind] ?? sentence(kind).slice(0, -1)} (${count(amount)}): ${reason}`);
  return [
    isLate(summary) && notice("warning", `The poll ${summary.name ? `of ${summary.name} ` : ""}is late`,
      `These figures are ${duration(summary.age)} old.`),
    unseen.length > 0 && notice("unknown", `Part of the ${cluster} cannot be seen`, ...unseen),
  ];
}

function waiting(summary) {
  return summary && !summary.polls && empty("Waiting for the first poll", "This page fills in as soon as it ends.");
}
