// Figures as people read them. What is unknown says so, and is never shown as zero.

export const UNKNOWN = "unknown";
export const INFINITE = "infinite";
const SECONDS_IN = { y: 31536000, d: 86400, h: 3600, m: 60, s: 1 };
const UNITS = Object.entries(SECONDS_IN);
const NUMBERS = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export const count = (value) => (value === null ? UNKNOWN : NUMBERS.format(value));
export const plural = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

/** The two largest units, rounded towards zero, as the command line prints them. */
export function duration(seconds, infinite = "no limit") {
  if (seconds === null) return UNKNOWN;
  if (seconds === INFINITE) return infinite;
  if (seconds <= -1) return `−${duration(-seconds)}`;
  const at = UNITS.findIndex(([, size]) => seconds >= size);
  if (at < 0) return "0s";
  const [[name, size], next] = UNITS.slice(at);
  const rest = next ? Math.floor((seconds % size) / next[1]) : 0;
  return `${Math.floor(seconds / size)}${name}${rest ? ` ${rest}${next[0]}` : ""}`;
}

export function bytes(value) {
  if (value === null) return UNKNOWN;
  if (value === INFINITE) return "no limit";
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, value)) / 10));
  return `${count(value / 1024 ** power)} ${units[power]}`;
}

/** What a setting's value amounts to, such as 7d for 604800000; empty if it speaks for itself. */
export function meaning(key, text) {
  if (!/\.(ms|bytes)$/.test(key) || !/^-?\d+$/.test(text)) return "";
  const value = Number(text);
  if (value < 0 || value >= 2 ** 62) return "no limit";
  if (key.endsWith(".bytes")) return bytes(value);
  return value < 1000 ? "" : duration(value / 1000);
}
