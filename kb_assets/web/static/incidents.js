// The known incidents that an open ticket or a search matches.
import { cleaned, el, moment } from "./shell.js";

export const incidentBadge = ({ incidents }) => incidents.length > 0 && el("span", { class: "row" }, el("span", { class: "badge warn" }, "Incidente conhecido"));

/** A pasted text has no labels to check, so its match is only `possible`. */
export function incidentNotices({ incidents }, possible = false) {
  return incidents.map(({ investigation, summary, approved_by, approved_at }) =>
    el("div", { class: "notice incident stack tight", role: "note" },
      el("p", {}, el("strong", {}, possible ? "Pode ser um incidente conhecido: " : "Incidente conhecido: "), cleaned(summary)),
      el("p", { class: "small" }, `Causa aprovada por ${approved_by} em ${moment(approved_at)}. `,
        investigation && el("a", { href: `/investigacoes#${investigation}` }, `Ver a investigação nº ${investigation}`))));
}

/** What a screen reader is told before the answer. */
export const incidentSummary = ({ incidents }) => (incidents.length ? "Há um incidente conhecido. " : "");
