// A link cannot carry the key, so a page fetches a file and then hands it to the browser.
import { el } from "./shell.js";

const KEPT_MS = 60_000;

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
