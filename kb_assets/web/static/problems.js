// The problems that recur, by size or by trend, and the gaps in the base.
import { gapRow } from "./gaps.js";
import { caseLink, dialogClosed, facts, failed, folded, nameOf, tierOf, titleOf } from "./parts.js";
import { $, count, day, el, fill, newestOnly, signedIn } from "./shell.js";
import "./thread.js";

const PAGE = 10;
const MONTHS = 24;
const TRENDS = { rising: ["↑", "Em alta", "bad"], steady: ["→", "Estável", ""], falling: ["↓", "Em queda", "good"] };

const me = await signedIn();
const [askProblems, askGaps] = [newestOnly(), newestOnly()];
const tickets = (n) => count(n, "chamado", "chamados");
const opener = (found) => caseLink(found, nameOf(found));

function chart(months, until) {
  const [year, month] = until.split("-").map(Number);
  const all = Array.from({ length: MONTHS }, (_, n) => new Date(Date.UTC(year, month - MONTHS + n)).toISOString().slice(0, 7))
    .map((each) => ({ name: each.split("-").reverse().join("/"), size: months[each] ?? 0 }));
  const most = Math.max(...all.map(({ size }) => size));
  if (!most) return el("p", { class: "muted small" }, `Nenhum chamado desde ${all[0].name}.`);
  const told = ({ name, size }) => `${name}: ${tickets(size)}`;
  const bars = all.map((each) => {
    const bar = el("span", { title: told(each) });
    bar.style.height = `${(100 * each.size) / most}%`;
    return bar;
  });
  return el("div", { class: "months", role: "img", "aria-label": `Chamados por mês. ${all.filter(({ size }) => size).map(told).join("; ")}.` },
    el("div", { class: "bars" }, bars),
    el("div", { class: "row apart" }, [all[0].name, `até ${most} por mês`, all.at(-1).name].map((text) => el("span", {}, text))));
}

function trendOf({ trend, recent, earlier }) {
  const [arrow, name, tone] = TRENDS[trend] ?? ["", "Sem tendência clara", ""];
  return el("p", { class: "row" },
    el("span", { class: `badge ${tone}` }, el("span", { "aria-hidden": "true" }, `${arrow} `), name),
    el("span", { class: "muted small" }, `${recent.toLocaleString("pt-BR")} nos últimos 90 dias, ${earlier.toLocaleString("pt-BR")} nos 12 meses anteriores`));
}

function solutionOf(best) {
  if (!best) return el("p", { class: "solution none" }, "Nenhum destes chamados tem uma solução aproveitável.");
  return el("div", { class: "solution stack tight" },
    el("div", { class: "row small" }, el("span", { class: "label" }, "Melhor caso"), opener(best), tierOf(best)),
    folded(best.solution, 240));
}

function members({ size, tickets: newest }) {
  const rows = () => newest.map((each) =>
    el("li", { class: "small" }, opener(each), " ", titleOf(each), el("span", { class: "muted" }, ` · ${day(each.opened_at)}`)));
  const list = el("ul", { class: "bare members" });
  return el("details", { ontoggle: () => list.firstChild ?? fill(list, rows()) },
    el("summary", {}, newest.length < size ? `Ver os ${newest.length} chamados mais recentes` : `Ver os ${tickets(size)}`), list);
}

function articleLink({ article, best_case }) {
  if (article) return el("a", { class: "button", href: `/artigos?artigo=${article}` }, "Ver artigo");
  return el("a", { class: "button", href: best_case ? `/artigos?origem=${best_case.ticket}` : "/artigos?novo=1" }, "Escrever artigo");
}

function card(problem, until, place) {
  const id = `problem-${place}`;
  return el("article", { class: "card problem stack", "aria-labelledby": id },
    el("header", {},
      el("div", { class: "stack tight" },
        el("h3", { id, tabindex: -1 }, titleOf({ title: problem.name })),
        facts(tickets(problem.size), problem.customers > 0 && count(problem.customers, "cliente", "clientes")),
        trendOf(problem)),
      chart(problem.months, until)),
    solutionOf(problem.best_case),
    el("footer", { class: "row apart" }, members(problem), articleLink(problem)));
}

function about({ total, until, waiting }) {
  const grouped = total
    ? `${count(total, "problema", "problemas")} com 3 ou mais chamados resolvidos. Os 90 dias terminam em ${until.split("-").reverse().join("/")}, data do mais recente. A tendência leva em conta o volume total de chamados.`
    : "Nenhum problema aparece em 3 ou mais chamados resolvidos.";
  return [grouped, waiting > 0 && ` A próxima carga vai agrupar mais ${tickets(waiting)}.`];
}

async function loadProblems(offset = 0, limit = PAGE) {
  $("problems").ariaBusy = true;
  try {
    const found = await askProblems(`/v1/problems?sort=${$("sort").value}&offset=${offset}&limit=${limit}`);
    const cards = found.problems.map((each, n) => card(each, found.until, offset + n));
    fill($("problems"), [...$("problems").children].slice(0, offset), cards);
    fill($("problems-about"), about(found));
    fill($("problems-trouble"));
    $("more").hidden = offset + cards.length >= found.total;
    if (offset) cards[0]?.querySelector("h3").focus();
  } catch (failure) {
    if (!offset) [$("problems"), $("problems-about")].forEach((each) => fill(each));
    fill($("problems-trouble"), failure.message).scrollIntoView({ block: "nearest" });
  }
  $("problems").ariaBusy = false;
}

async function loadGaps() {
  $("gaps").ariaBusy = true;
  try {
    const gaps = await askGaps(`/v1/gaps?days=${$("days").value}`);
    fill($("gaps"), gaps.length ? el("ul", { class: "bare listing" }, gaps.map((gap) => gapRow(gap, me))) : el("p", { class: "muted" }, "Nenhuma pergunta sem resposta se repetiu neste período."));
  } catch (failure) {
    fill($("gaps"), failed(failure));
  }
  $("gaps").ariaBusy = false;
}

// A case may be retired or corrected in its dialog, so the list is drawn anew once that has closed.
async function followChange() {
  await dialogClosed();
  $("problems-title").focus({ preventScroll: true });
  loadProblems(0, Math.min(100, $("problems").children.length || PAGE));
}

for (const change of ["retirement", "solution"]) document.addEventListener(change, followChange);
$("sort").onchange = () => loadProblems();
$("more").onclick = () => loadProblems($("problems").children.length);
$("days").onchange = loadGaps;
loadProblems();
loadGaps();
