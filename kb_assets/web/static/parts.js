// Small pieces that cases, threads and lists share.
import { ago, announce, api, cleaned, el, fill, moment } from "./shell.js";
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

/** A cleaned text. Of a long one, the start and a button for the rest. */
export function folded(text, limit, matched = []) {
  const paragraph = el("p", { class: "text", tabindex: -1 });
  if (text.length <= limit * 1.2) return fill(paragraph, cleaned(text, matched));
  const unfold = () => fill(paragraph, cleaned(text, matched)).focus({ preventScroll: true });
  const start = text.slice(0, limit).replace(/\s\S{0,40}$/, "");
  return fill(paragraph, cleaned(start, matched), " … ", el("button", { class: "link", onclick: unfold }, "Mostrar tudo"));
}

/** Retires a fix or puts it back. The document then gets a `retirement` event, for whatever else shows that case. */
export function retirementButton(ticket, retired, report) {
  const button = el("button", { onclick: toggle });
  function show() {
    button.className = retired ? "quiet" : "quiet danger";
    return fill(button, retired ? "Reativar" : "Aposentar");
  }
  async function toggle() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = true;
    try {
      await api(`/v1/tickets/${ticket}/retirement`, { method: retired ? "DELETE" : "PUT" });
      retired = !retired;
      show();
      report(null, retired);
      announce(retired ? "Solução aposentada: não aparece mais nas buscas." : "Solução reativada.");
      document.dispatchEvent(new CustomEvent("retirement", { detail: { ticket, retired } }));
    } catch (failure) {
      report(failure, retired);
    }
    button.ariaDisabled = null;
  }
  return show();
}

export async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Plain HTTP beyond loopback has no Clipboard API.
    const area = document.body.appendChild(el("textarea", { class: "unseen", readonly: true }, text));
    area.select();
    const copied = document.execCommand("copy");
    area.remove();
    return copied;
  }
}
