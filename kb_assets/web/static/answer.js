// An answer: its confidence and its cases, each with its solution and the agent's verdict.
import { articlesIn } from "./article.js";
import { followingEdits } from "./editing.js";
import { leakButton } from "./leak.js";
import { caseLink, cited, facts, failed, folded, nameOf, sourceLink, tierOf, titleOf, toClipboard, when, withCommas } from "./parts.js";
import { retirementButton } from "./retirement.js";
import { announce, api, count, el, fill, markersIn, percent } from "./shell.js";
import { openThread } from "./thread.js";
import words from "./words.js";
import { cardOf, drafting } from "./written.js";

const COPIED_MS = 2000;
const worded = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);

function headline({ suggestions, needs_detail, articles }) {
  if (articles.length && !suggestions.length) return words.only_articles;
  if (suggestions.length) return count(suggestions.length, "caso parecido", "casos parecidos");
  return needs_detail ? words.needs_detail : words.nothing_similar;
}

/** What a screen reader is told when an answer arrives. */
export function summaryOf(answer) {
  const more = answer.needs_detail ? words.detail_wanted : answer.weaker.length > 0 && words.weaker.offered;
  return more ? `${headline(answer).replace(/\.$/, "")}. ${more}` : headline(answer);
}

// These differ from one search to the next without anything new to read.
const UNSEEN = ["score", "chance", "computed_at", "verdicts", "question"];
const gist = (answer) => JSON.stringify(answer, (name, value) => (UNSEEN.includes(name) ? undefined : value));

/** Calls `draw` unless the answers read the same. The focus stays with its case, or else in `place`. */
export function redrawIfChanged(place, before, after, draw) {
  if (gist(before) === gist(after)) return;
  const focused = place.contains(document.activeElement) && document.activeElement;
  const ticket = focused && focused.closest("[data-ticket]")?.dataset.ticket;
  const reported = place.querySelectorAll(".reported"); // No answer tells of a leak that was reported here.
  draw();
  place.prepend(...reported);
  if (place.contains(focused || null)) focused.focus();
  else if (focused) (place.querySelector(`[data-ticket="${ticket}"]:not(.weaker *) footer button`) ?? place).focus({ preventScroll: true });
}

/** `wayOut` is offered when nothing is similar. */
export function answerView(answer, me, wayOut = null) {
  const code = answer.words_only;
  const notice = code && el("p", { class: "notice" }, worded(words.words_only, { cause: words.causes[code] ?? words.causes.other, code }));
  const list = (cases) => el("ol", { class: "bare stack" }, cases.map((each) => el("li", {}, caseCard(each, answer.question_id, me, answer.verdicts?.[each.ticket]))));
  const weaker = answer.weaker.length > 0 && el("details", { class: "weaker" },
    el("summary", {}, worded(words.weaker.open, { count: answer.weaker.length })),
    el("section", { class: "stack", "aria-label": words.weaker.heading }, el("p", { class: "muted small" }, words.weaker.warning), list(answer.weaker)));
  if (answer.articles.length && !answer.suggestions.length) return [notice, articlesIn(answer, me), wayOut, weaker];
  if (!answer.suggestions.length) {
    const why = answer.needs_detail ? words.detail_wanted : "Nenhum caso resolvido chega perto o bastante. Pode ser um problema novo.";
    return [notice, el("div", { class: "empty" }, el("h2", {}, headline(answer)), el("p", {}, why), !answer.needs_detail && wayOut), weaker];
  }
  const draft = me.drafts ? drafting(answer) : null;
  return [notice, articlesIn(answer, me), heading(answer, draft?.button), draft?.place, list(answer.suggestions), weaker];
}

function heading(answer, action) {
  const band = words.bands[answer.confidence];
  const sentence = band
    ? worded(answer.hit_rate === null ? words.estimated : words.confidence, { band, rate: percent(answer.hit_rate), questions: answer.measured_on })
    : words.uncalibrated;
  return el("div", { class: "stack tight" },
    el("div", { class: "row apart" },
      el("div", { class: "row" },
        el("h2", {}, headline(answer)),
        band && el("span", { class: `badge ${answer.confidence}`, "aria-hidden": "true" }, `confiança ${band}`)),
      action),
    el("p", { class: "muted small" }, sentence));
}

function caseCard(found, question, me, verdict) {
  const trouble = el("div", { hidden: true });
  const report = (failure) => (fill(trouble, failure && failed(failure)).hidden = !failure);
  const threadButton = (ticket, kind, label) =>
    el("button", { class: kind, "aria-haspopup": "dialog", onclick: () => openThread(ticket, me) }, label);
  const twins = [found.ticket, ...found.duplicates].join(" ");
  return el("article", { class: "card case stack", "aria-label": nameOf(found), "data-ticket": found.ticket, "data-twins": twins },
    el("header", {},
      facts(nameOf(found), found.client, when("fechado", found.closed_at)),
      el("div", { class: "row" }, el("span", { class: "badge bad retired", hidden: true }, "aposentada"), tierOf(found)),
      el("h3", {}, titleOf(found, found.matched))),
    found.duplicates.length > 0 && el("details", { class: "repeated" },
      el("summary", {}, worded(words.repeated[found.solution ? "solved" : "unsolved"], { count: found.duplicates.length + 1 })),
      el("div", { class: "row" },
        el("span", { class: "muted small" }, "Além deste:"),
        found.duplicates.map((ticket) => ({ ticket, key: found.duplicate_keys[ticket] })).map((twin) => caseLink(twin, nameOf(twin))))),
    followingEdits(found, (now) => solutionOf(now, report)),
    cardOf(found),
    found.excerpt !== "" && el("div", { class: "stack tight" },
      el("span", { class: "label" }, "Trecho mais parecido"),
      el("p", { class: "text excerpt" }, cited(found.excerpt, found.citations, found.matched))),
    found.why.length > 0 && el("ul", { class: "bare row reasons", "aria-label": "Por que apareceu" }, found.why.map((why) => reason(why, found.why_cases[why]))),
    trouble,
    el("footer", { class: "row apart" },
      el("div", { class: "row" }, threadButton(found.ticket, "quiet", "Ver conversa"), sourceLink(found), leakButton(found, me)),
      me.lead && retirementButton(found.ticket, false, report),
      verdictButtons(question, found.ticket, verdict, report)));
}

const reason = (why, cases) => el("li", {}, why, cases && [": ", withCommas(cases.map((each) => caseLink(each)))]);

function solutionOf({ solution, citations }, report) {
  if (!solution) return el("p", { class: "solution none" }, `Solução ${words.no_solution}`);
  const button = el("button", { class: "quiet", onclick: copy }, "Copiar solução");
  const warning = el("p", { class: "small muted" });
  async function copy() {
    if (!(await toClipboard(solution))) return report({ message: "O navegador não deixou copiar. Selecione o texto e copie-o." });
    button.focus();
    fill(button, "Copiada ✓");
    if (markersIn(solution).length) fill(warning, "Antes de enviar, troque o que está entre colchetes: são dados mascarados.");
    announce(`Solução copiada. ${warning.textContent}`);
    setTimeout(() => fill(button, "Copiar solução"), COPIED_MS);
  }
  return el("div", { class: "solution stack tight" },
    el("div", { class: "row apart" }, el("span", { class: "label" }, "Solução"), button), folded(solution, 700, citations), warning);
}

function verdictButtons(question, ticket, verdict, report) {
  let previous = Promise.resolve(); // One at a time, so that the last click is the one stored.
  const buttons = [true, false].map((helped) =>
    el("button", { "aria-pressed": `${helped === verdict}`, onclick: (event) => (previous = previous.then(() => send(helped, event.target))) },
      helped ? "Ajudou" : "Não ajudou"));
  async function send(helped, pressed) {
    try {
      await api("/v1/feedback", { body: { question_id: question, ticket, helped } });
      for (const each of buttons) each.ariaPressed = each === pressed;
      report(null);
      announce(`Opinião registrada: ${pressed.textContent.toLowerCase()}.`);
    } catch (failure) {
      report({ message: `A sua opinião não foi registrada. ${failure.message}` });
    }
  }
  return el("div", { class: "row verdict", role: "group", "aria-label": "Este caso ajudou?" }, buttons);
}

document.addEventListener("retirement", ({ detail }) => {
  for (const ticket of detail.tickets) {
    for (const badge of document.querySelectorAll(`[data-ticket="${ticket}"] .retired`)) badge.hidden = !detail.retired;
  }
});
