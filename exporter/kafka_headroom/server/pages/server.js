// Requests to the exporter that served the page.

const TIMEOUT_MS = 15000;

export async function ask(path, options = {}) {
  // Not the document's own address, which may hold a user and password that fetch would refuse.
  const url = new URL(`ui/${path}`, location.origin + location.pathname);
  const response = await fetch(url, { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.headers.get("Content-Type") !== "application/json") throw new Error(`HTTP ${response.status}`);
  return response.json();
}
