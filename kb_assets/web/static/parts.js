// Small pieces that cases, threads and lists share.
import { ago, cleaned, el, fill, moment } from "./shell.js";
import words from "./words.js";

export const nameOf = ({ key, ticket }) => `Chamado ${key ?? ticket}`;
export const titleOf = ({ title }, matched) => (title ? cleaned(title, matched) : "Sem título");
export const when = (verb, iso) => el("time", { datetime: iso, title: moment(iso) }, `${verb} ${ago(iso)}`);
export const facts = (...all) => el("p", { class: "facts" }, all.filter(Boolean).map((each) => el("span", {}, each)));
export const failed = ({ message }) => el("p", { class: "notice bad", role: "alert" }, message);
export const tierOf = ({ tier }) => el("span", { class: `badge ${tier}`, title: words.tier_meanings[tier] }, `nível ${words.tiers[tier]}`);

export function sourceLink({ url }) {
  const attributes = { class: "button quiet", href: url, target: "_blank", rel: "noopener noreferrer" };
  return url && el("a", attributes, "Abrir no helpdesk", el("span", { "aria-hidden": "true" }, "↗"));
}

/** A key of digits alone could be another ticket's number, so it is no address. */
export const handleOf = ({ key, ticket }) => (/^[-+#\d\s]*$/.test(key ?? "") ? `${ticket}` : key);
export const caseAddress = (found) => `/?${new URLSearchParams({ caso: handleOf(found) })}`;

/** A link to a case. A plain click opens it in the dialog of thread.js, which the page must import. */
export const caseLink = (found, ...label) =>
  el("a", { href: caseAddress(found), "data-case": found.ticket, title: nameOf(found) }, label.length ? label : `${found.key ?? found.ticket}`);

export const withCommas = (items) => items.map((each, n) => [n > 0 && ", ", each]);

/** As `cleaned`, with the API's `citations` as links. */
export function cited(text, citations = [], matched = []) {
  if (!citations.length) return cleaned(text, matched);
  const byText = new Map(citations.map((each) => [each.text, each]));
  const either = [...byText.keys()].sort((a, b) => b.length - a.length).map((each) => each.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const citation = new RegExp(`(?<![\\w/.-])(${either.join("|")})(?![\\w-]|[.,/]\\d)`);
  return text.split(citation).map((part, n) => (n % 2 ? caseLink(byText.get(part), cleaned(part)) : cleaned(part, matched)));
}

/** A cleaned text. Of a long one, the start and a button for the rest. */
export function folded(text, limit, citations = []) {
  const paragraph = el("p", { class: "text", tabindex: -1 });
  if (text.length <= limit * 1.2) return fill(paragraph, cited(text, citations));
  const unfold = () => fill(paragraph, cited(text, citations)).focus({ preventScroll: true });
  const start = text.slice(0, limit).replace(/\s\S{0,40}$/, "");
  return fill(paragraph, cited(start, citations), " … ", el("button", { class: "link", onclick: unfold }, "Mostrar tudo"));
}

/** Waits until the open dialog, if there is one, has closed. */
export async function dialogClosed() {
  const dialog = document.querySelector("dialog[open]");
  if (dialog) await new Promise((resolve) => dialog.addEventListener("close", resolve));
}

export async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP beyond loopback has no Clipboard API.
    const place = document.querySelector("dialog[open]") ?? document.body; // All else is inert while a dialog is open.
    const area = place.appendChild(el("textarea", { class: "unseen", readonly: true }, text));
    area.select();
    const copied = document.execCommand("copy");
    area.remove();
    return copied;
  }
}
