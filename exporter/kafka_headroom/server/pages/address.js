// The view and its search, sort and page live after the #, so that any of them can be linked to behind any prefix.

export function here() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "groups", query: Object.fromEntries(new URLSearchParams(query)) };
}

/** It stays in the cluster that is chosen, unless `query` has another or none. */
export function link(view, query = {}) {
  const whole = { ...query, cluster: query.cluster === undefined ? here().query.cluster : query.cluster };
  const given = new URLSearchParams(Object.entries(whole).filter(([, value]) => value)).toString();
  return `#/${view}${given && "?"}${given}`;
}

/** Changes part of the query in place, so that Back leaves the view rather than undoing each keystroke. */
export function refine(changes) {
  const { view, query } = here();
  history.replaceState(null, "", link(view, { ...query, ...changes }));
  dispatchEvent(new Event("outdated"));
}
