// Small things that several views use.

import { link, refine } from "../address.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { toast } from "./toast.js";

export const name = (text) => h("bdi.name", text === "" ? "(empty name)" : text);
export const groupLink = (group, cluster) => h("a", { href: link("group", { name: group, cluster }) }, name(group));
export const topicLink = (topic, cluster) => h("a", { href: link("topic", { name: topic, cluster }) }, name(topic));
export const badge = (tone, text = tone) => h(`span.badge.${tone}`, text);
export const empty = (title, ...text) => h(".empty", h("h2", title), h("p", text));
export const heading = (title, ...text) => h(".heading", h("h1", title), h("p", text));

/** A cell that, in a phone's stacked rows, says which column it is from. */
export const cell = (kind, label, ...content) => h(`td.${kind}`, { "data-label": label }, content);

export function table(kind, label, headers, rows) {
  const header = (each) => (each instanceof Node ? each : h("th", { scope: "col" }, each));
  return h(`table.${kind}`, { "aria-label": label }, h("thead", h("tr", headers.map(header))), h("tbody", rows));
}

export function search(query, label) {
  return h("input.search", {
    key: "search", type: "search", value: query.q ?? "", placeholder: label, "aria-label": label,
    "aria-keyshortcuts": "/", "data-follows": true, autocomplete: "off", spellcheck: "false", maxlength: 500,
    oninput: (event) => refine({ q: event.target.value, page: null }),
  });
}

export function ownerFilter(owners, query) {
  const all = [...new Set([...owners, query.owner ?? []].flat())];
  const onchange = (event) => refine({ owner: event.target.value, page: null });
  return all.length > 0 && h("select", { key: "owner", "data-follows": true, "aria-label": "Owner", onchange },
    h("option", { value: "" }, "All owners"),
    all.map((owner) => h("option", { value: owner, selected: owner === query.owner }, owner)));
}

export function noMatch() {
  const clear = () => refine({ q: null, owner: null, risk: null, level: null, verdict: null, page: null });
  return empty("Nothing matches", h("button", { onclick: clear }, "Show all"));
}

export function pager({ total, page, pages, size }, parameter = "page") {
  // aria-disabled, since a button that is really disabled drops the keyboard's focus.
  const turn = (label, to) => {
    const possible = to >= 1 && to <= pages;
    return h("button", { "aria-disabled": String(!possible), onclick: () => possible && refine({ [parameter]: to }) },
      label);
  };
  return pages > 1 && h(".pager", { key: "pager" },
    h("span", `${count((page - 1) * size + 1)}–${count(Math.min(total, page * size))} of ${count(total)}`),
    turn("Previous", page - 1), turn("Next", page + 1));
}

/** Counts that are also filters. `kinds` holds a value, its tone and a few words for each. */
export function tiles(parameter, query, counts, kinds) {
  return h(".tiles", { role: "group", "aria-label": `Filter by ${parameter}` }, kinds.map(([value, tone, words]) => {
    const chosen = query[parameter] === value;
    const onclick = () => refine({ [parameter]: chosen ? null : value, page: null });
    return h(`button.tile.${counts[value] ? tone : "none"}`, { "aria-pressed": String(chosen), onclick },
      h("b", count(counts[value])), h("span", value), h("small", words));
  }));
}

/** One command, or a list that is copied together. */
export function command(commands) {
  const lines = [commands].flat();
  async function copy(event) {
    getSelection().selectAllChildren(event.currentTarget.previousSibling);
    try {
      await navigator.clipboard.writeText(lines.join("\n"));
      toast("Copied.");
    } catch {
      toast("Selected. The browser lets only you copy it here."); // there is no clipboard over plain HTTP
    }
  }
  const words = (line) => line.split(" ").map((word, at) => [at > 0 && " ", h("span", word)]);
  return h(".command", h("code", lines.map((line, at) => [at > 0 && h("br"), words(line)])), h("button", { onclick: copy }, "Copy"));
}
