// What a chat model wrote: a case's card, and a draft reply. Both say so where they are shown.
import { caseLink, failed, nameOf, toClipboard } from "./parts.js";
import { announce, api, cleaned, el, fill } from "./shell.js";
import words from "./words.js";

export function cardOf({ card }) {
  if (!card) return null;
  const rows = ["symptom", "cause", "fix"].filter((name) => card[name]);
  return el("div", { class: "written stack tight" },
    el("span", { class: "label", title: card.model }, words.card.heading),
    el("dl", {}, rows.map((name) => [el("dt", {}, words.card[name]), el("dd", {}, cleaned(card[name]))])));
}

/** The button, and the place where its draft appears. */
export function drafting(answer) {
  const place = el("section", { class: "stack", "aria-label": "Rascunho de resposta", hidden: true });
  const button = el("button", { onclick: ask }, "Rascunho de resposta");
  async function ask() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = true;
    fill(place, el("p", { class: "muted" }, "Escrevendo… Pode levar até dois minutos.")).hidden = false;
    try {
      const draft = await api("/v1/drafts", { body: { question_id: answer.question_id }, slow: true });
      fill(place, draft.text ? draftView(draft, answer) : el("p", { class: "notice" }, draft.notice));
      announce(draft.notice);
    } catch (failure) {
      fill(place, failed(failure));
    }
    button.ariaDisabled = null;
  }
  return { button, place };
}

function draftView(draft, answer) {
  const area = el("textarea", { rows: 7, "aria-label": "Texto do rascunho" }, draft.text);
  const state = el("span", { class: "muted small", role: "status" });
  async function copy({ target }) {
    fill(state, (await toClipboard(area.value)) ? "Copiado ✓" : "O navegador não deixou copiar. Selecione o texto e copie-o.");
    target.focus();
  }
  const cited = answer.suggestions.filter(({ ticket }) => draft.cited.includes(ticket));
  return el("div", { class: "card stack" },
    el("p", { class: "notice", title: draft.model }, draft.notice),
    area,
    el("div", { class: "row apart" },
      el("div", { class: "row" }, el("span", { class: "label" }, "Cita"), cited.map((found) => caseLink(found, nameOf(found)))),
      el("div", { class: "row" }, state, el("button", { onclick: copy }, "Copiar rascunho"))));
}
