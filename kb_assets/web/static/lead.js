// What a lead sees: helpfulness by week, the cases that help and that do not, and the gaps in the base.
import { listFlagged } from "./flagged.js";
import { gapRow } from "./gaps.js";
import { caseLink, dialogClosed, facts, nameOf, titleOf, when } from "./parts.js";
import { retirementButton } from "./retirement.js";
import { $, count, el, fill, newestOnly, percent, signedIn } from "./shell.js";
import "./thread.js";

const DAY_MS = 86_400_000;
const FIRST_SHOWN = 5;
const LABELS_ON_A_NARROW_CHART = 5;

const me = await signedIn();
const ask = newestOnly();
const number = (n) => n.toLocaleString("pt-BR");
const share = (part, whole) => (whole ? percent(part / whole) : "—");
const dateOf = (iso) => iso.split("-").reverse();
const none = (text) => el("p", { class: "muted" }, text);

function figures(weeks, notes) {
  const [questions, judged, helped, nothing, weaker] = ["questions", "judged", "helped", "nothing_similar", "weaker_helped"].map((name) =>
    weeks.reduce((sum, week) => sum + week[name], 0));
  return [
    ["Perguntas", number(questions), "buscas, notas e chamados abertos vistos"],
    ["Avaliadas", share(judged, questions), `${number(judged)} de ${number(questions)}`],
    ["Alguma sugestão ajudou", share(helped, judged), `${number(helped)} de ${count(judged, "avaliada", "avaliadas")}`,
      weaker > 0 && `Um caso menos parecido ajudou em ${count(weaker, "pergunta", "perguntas")}.`],
    ["Nada parecido", share(nothing, questions), `${number(nothing)} de ${number(questions)}`],
    notes.posted > 0 && ["Notas usadas no helpdesk", share(notes.used, notes.posted),
      `${number(notes.used)} de ${count(notes.posted, "nota", "notas")}`, "O agente citou ou vinculou um caso sugerido."],
  ].filter(Boolean).map(([name, value, ...details]) =>
    el("li", { class: "card stack tight" }, el("span", { class: "label" }, name), el("strong", {}, value),
      details.filter(Boolean).map((detail) => el("span", { class: "muted small" }, detail))));
}

/** Every week of the period, so that one without questions leaves a gap. */
function everyWeek(weeks, days) {
  const known = new Map(weeks.map((each) => [each.week, each]));
  const first = Date.parse(weeks[0].week);
  const weeksSince = (time) => Math.floor((time - first) / (7 * DAY_MS));
  const from = Math.min(0, weeksSince(Date.now() - (days - 1) * DAY_MS));
  const to = Math.max(weeksSince(Date.parse(weeks.at(-1).week)), weeksSince(Date.now() - DAY_MS));
  return Array.from({ length: to - from + 1 }, (_, n) => new Date(first + (from + n) * 7 * DAY_MS).toISOString().slice(0, 10))
    .map((week) => known.get(week) ?? { week, judged: 0 });
}

function chart(weeks) {
  const step = Math.ceil(weeks.length / LABELS_ON_A_NARROW_CHART);
  const columns = weeks.map(({ week, helped, judged }, n) => {
    const label = dateOf(week).slice(0, 2).join("/");
    const bar = judged > 0 && el("div", { class: "bar", title: `Semana de ${label}: ${helped} de ${judged}` }, el("span", {}, share(helped, judged)));
    if (bar) bar.style.height = share(helped, judged);
    return el("div", { class: (weeks.length - 1 - n) % step ? "week" : "week named" }, el("div", { class: "track" }, bar), el("span", {}, label));
  });
  return el("div", { class: "chart", role: "img", "aria-label": "Gráfico da ajuda por semana. Os números estão na tabela a seguir." }, columns);
}

function table(weeks) {
  const cells = (tag, scope, values) => values.map((value) => el(tag, { class: "number", scope }, value));
  const rows = weeks.map((each) =>
    el("tr", {},
      el("th", { scope: "row" }, dateOf(each.week).join("/")),
      cells("td", null, [...[each.questions, each.nothing_similar, each.judged, each.helped].map(number), share(each.helped, each.judged)])));
  const head = el("tr", {}, el("th", { scope: "col" }, "Semana de"), cells("th", "col", ["Perguntas", "Nada parecido", "Avaliadas", "Ajudou", "Parte"]));
  return el("details", {}, el("summary", {}, "Ver como tabela"),
    el("div", { class: "scrolls", tabindex: 0, role: "region", "aria-label": "Tabela da ajuda por semana" },
      el("table", {}, el("thead", {}, head), el("tbody", {}, rows))));
}

function listing(items, whenEmpty) {
  const list = (some) => el("ul", { class: "bare listing" }, some);
  const rest = items.slice(FIRST_SHOWN);
  if (!items.length) return none(whenEmpty);
  return [list(items.slice(0, FIRST_SHOWN)), rest.length > 0 && el("details", {}, el("summary", {}, `Mais ${rest.length}`), list(rest))];
}

function caseRow(found, retired, ...details) {
  const report = (failure) => failure && fill($("trouble"), failure.message).scrollIntoView({ block: "nearest" });
  return el("li", { "data-ticket": found.ticket },
    el("div", { class: "stack tight" },
      caseLink(found, titleOf(found)),
      facts(nameOf(found), ...details)),
    retirementButton(found.ticket, retired, report));
}

function show({ weeks, most_reused, least_helpful, retired, unanswered, notes }, days) {
  const out = new Set(retired.map((each) => each.ticket));
  const judged = (each) => caseRow(each, out.has(each.ticket), `ajudou ${each.helped}×`, `não ajudou ${each.did_not_help}×`);
  fill($("figures"), figures(weeks, notes));
  fill($("weeks"),
    weeks.some((each) => each.judged) ? chart(everyWeek(weeks, days)) : none("Ninguém marcou “Ajudou” ou “Não ajudou” neste período."),
    weeks.length > 0 && table(weeks));
  fill($("most_reused"), listing(most_reused.map(judged), "Nenhum caso foi marcado como útil neste período."));
  fill($("least_helpful"), listing(least_helpful.map(judged), "Nenhum caso tem mais votos contra do que a favor."));
  fill($("retired"), listing(retired.map((each) => caseRow(each, true, `por ${each.by}`, when("aposentada", each.since))), "Nenhuma."));
  fill($("unanswered"), listing(unanswered.map((gap) => gapRow(gap, me)), "Nenhuma se repetiu neste período."));
}

async function load() {
  const days = Number($("days").value);
  $("insights").ariaBusy = true;
  try {
    show(await ask(`/v1/insights?days=${days}`), days);
    $("insights").hidden = false;
    fill($("trouble"));
  } catch (failure) {
    $("insights").hidden = true;
    fill($("trouble"), failure.message);
  }
  $("insights").ariaBusy = false;
}

// The lists are drawn anew, so the focus goes to the heading of the one that it was in.
document.addEventListener("retirement", async () => {
  await dialogClosed();
  document.activeElement.closest("section")?.querySelector("h2").focus({ preventScroll: true });
  load();
});
$("days").onchange = load;
listFlagged($("flagged"), me);
load();
