// Answers that cost the brokers something. They are asked for once, and not with every refresh of the page.

import { here } from "../address.js";
import { ask } from "../server.js";

const kept = new Map(); // by route: the last question, and its answer

/** Null until the answer has come. It is asked for again once it is `seconds` old. */
export function answerOf(route, query, seconds = Infinity) {
  const question = new URLSearchParams({ ...query, cluster: here().query.cluster ?? "" }).toString();
  let entry = kept.get(route);
  if (entry?.question !== question) kept.set(route, (entry = { question, answer: null, at: null }));
  if (!entry.pending && (entry.at === null || performance.now() - entry.at > seconds * 1000)) {
    entry.pending = true;
    ask(`${route}?${question}`).catch(() => ({ refused: "the exporter did not answer in time" })).then((answer) => {
      Object.assign(entry, { answer, at: performance.now(), pending: false });
      dispatchEvent(new Event("outdated"));
    });
  }
  return entry.answer;
}

export function askAgain(route) {
  kept.delete(route);
  dispatchEvent(new Event("outdated"));
}

addEventListener("hashchange", () => kept.clear());
