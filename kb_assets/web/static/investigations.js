// Opens investigations, shows their trails, and takes a lead's decision.
import { decisionButtons, decisionView } from "./decisions.js";
import { caseLink, handleOf, withCommas } from "./parts.js";
import { confidenceChart, weeksChart } from "./plots.js";
import { $, announce, api, cleaned, count, el, fill, moment, newestOnly, percent, signedIn } from "./shell.js";
import "./thread.js";

const PATH = "/v1/investigations";
const A_PAGE = 20;
const LONGEST_PAGE = 100;
const TICKETS_SHOWN = 30;
const STATUSES = {
  concluded: ["Concluída", "good"],
  awaiting_confirmation: ["Aguarda confirmação", "warn"],
  inconclusive: ["Inconclusiva", ""],
};
const MODEL_FAILURES = {
  chat_declined: "o modelo se recusou a responder",
  chat_answer_cut: "a resposta do modelo foi cortada",
  chat_prompt_too_long: "o texto era longo demais para o modelo",
};
const FAILURES = {
  personal_topic: "Isso parece um nome ou outro dado pessoal, que fica mascarado nos chamados. Tente outro assunto.",
  unknown_topic: "Nenhum chamado dessa semana trata desse assunto. Tente um módulo, uma versão ou menos palavras.",
  cannot_decide: "Nada foi alterado: esta causa já foi decidida, ou a investigação mudou. Veja abaixo como ela está.",
  decided_otherwise: "Nada foi alterado: esta causa teve a decisão contrária para alguns destes clientes. É preciso reabrir essa decisão antes.",
  cannot_reopen: "Nada foi alterado: esta decisão já foi reaberta.",
  cannot_close: "Nada foi alterado: este incidente já não está aberto.",
  no_reason: "Escreva o motivo. Só dados mascarados não bastam.",
  still_loading: "Boa parte do histórico ainda está sendo carregada. Tente de novo quando a carga terminar.",
  cannot_resume: "Esta investigação não pode continuar. Abra uma nova.",
  trail_changed: "Outra pessoa acaba de mexer nesta investigação. Recarregue a página.",
  busy: "Há outra investigação em andamento. Tente de novo em instantes.",
};

const me = await signedIn();
const ask = newestOnly();
let listed = [];
let current;

function badge({ status, decision, incident }) {
  const [name, tone] = decision ? (decision.approved ? ["Aprovada", "good"] : ["Rejeitada", "bad"]) : STATUSES[status];
  return [el("span", { class: `badge ${tone}` }, name), incident === "open" && el("span", { class: "badge warn" }, "Incidente aberto")];
}

function showList() {
  const entries = listed.map((each) =>
    el("li", {}, el("a", { class: "entry", href: `#${each.id}`, "aria-current": each.id === current && "true" },
      el("span", {}, cleaned(each.question)),
      el("span", { class: "row" }, badge(each), el("span", { class: "muted small" }, `nº ${each.id} · ${moment(each.opened_at)}`)))));
  fill($("earlier"), entries.length ? entries : el("li", { class: "muted small" }, "Nenhuma ainda."));
}

/** A decision shows on the twins too, so the list is read again. */
async function relist() {
  const fresh = await api(`${PATH}?limit=${Math.min(Math.max(listed.length, A_PAGE), LONGEST_PAGE)}`);
  listed = [...fresh, ...listed.filter(({ id }) => id === current && !fresh.some((each) => each.id === id))];
  showList();
}

async function listMore() {
  const page = await api(`${PATH}?limit=${A_PAGE}&offset=${listed.length}`);
  listed = [...listed, ...page.filter((each) => !listed.some(({ id }) => id === each.id))];
  $("more").hidden = page.length < A_PAGE;
  showList();
}

function evidence(tickets, left, { keys, still_open }) {
  const linkTo = (found) => (still_open.includes(found.ticket)
    ? el("a", { href: `/abertos?${new URLSearchParams({ chamado: handleOf(found) })}` }, `${found.key ?? found.ticket}`)
    : caseLink(found));
  const links = tickets.map((ticket) => linkTo({ ticket, key: keys[ticket] }));
  const gone = left > 0 && `${count(left, "chamado citado já saiu", "chamados citados já saíram")} da base.`;
  const line = el("p", { class: "muted small evidence" });
  const draw = (some, more) => fill(line, some.length > 0 && ["Chamados: ", withCommas(some), more, ". "], gone);
  const unfold = () => (draw(links), links[TICKETS_SHOWN].focus());
  const rest = links.length > TICKETS_SHOWN && [" ", el("button", { class: "link", type: "button", onclick: unfold }, `e mais ${links.length - TICKETS_SHOWN}`)];
  return (links.length > 0 || gone) && draw(links.slice(0, TICKETS_SHOWN), rest);
}

/** When another lead came first, the dialog gives way to what now stands. */
async function act(id, tail, body, close) {
  let refusal;
  try {
    const changed = await api(`${PATH}/${id}/${tail}`, { method: "POST", body });
    close();
    show(changed);
    reveal();
    announce("Registrado.");
  } catch (failure) {
    refusal = FAILURES[failure.code] ?? failure.message;
    if (failure.status !== 409) return refusal;
    close();
    await run(`${PATH}/${id}`);
  }
  await reporting(relist);
  if (refusal) refuse(refusal);
}

function actions(shown) {
  const resume = () => run(`${PATH}/${shown.id}/resumption`, { method: "POST" });
  const isMyScope = shown.client === me.client && JSON.stringify(shown.customers) === JSON.stringify(me.customers);
  const canResume = shown.can_resume && isMyScope && ["spike", "ticket"].includes(shown.kind);
  return el("div", { class: "row" },
    me.lead && decisionButtons(shown, (...choice) => act(shown.id, ...choice)),
    canResume && el("button", { class: "quiet", type: "button", onclick: resume }, "Continuar investigando"));
}

function conclusion(shown) {
  const { cause, advice, decision, cost } = shown;
  const scope = shown.client ?? shown.customers?.join(", ");
  const marks = shown.criteria.map((mark) =>
    el("li", {}, el("span", { class: `badge ${mark.met ? "good" : ""}` }, mark.met ? "tem" : "falta"), mark.text,
      el("span", { class: "muted" }, percent(mark.weight))));
  const spent = [count(cost.probes, "passo", "passos"), `${cost.seconds.toLocaleString("pt-BR")} s`, cost.tokens && count(cost.tokens, "token", "tokens")];
  const isPending = advice?.high_impact && !decision;
  return el("article", { class: "card stack" },
    el("div", { class: "row apart" }, el("h2", {}, cleaned(shown.question)), el("div", { class: "row" }, badge(shown))),
    el("div", { class: "stack tight" }, el("span", { class: "label" }, shown.status === "concluded" ? "Causa" : "Causa provável"),
      el("p", {}, cause ? cleaned(cause.summary) : "Nenhuma encontrada."), evidence(shown.tickets, shown.tickets_gone, shown)),
    marks.length > 0 && el("div", { class: "stack tight" },
      el("span", { class: "label" }, `Confiança de ${percent(shown.confidence)}; o limiar é ${percent(shown.threshold)}`),
      el("ul", { class: "bare stack tight criteria" }, marks)),
    advice && decision?.approved !== false && shown.incident !== "closed" && el("p", { class: `notice ${isPending ? "" : "good"}` }, cleaned(advice.text),
      isPending && " Isso depende da aprovação de um líder. Nada foi feito."),
    decisionView(shown),
    actions(shown),
    el("p", { class: "muted small" }, `${shown.stop_text} Aberta por ${shown.opened_by}${scope ? `, só com os chamados de ${scope}` : ""}. Custo: ${spent.filter(Boolean).join(", ")}.`));
}

function trail(shown) {
  const planners = { triage: " (triagem)", model: " (escolha do modelo)" };
  const items = shown.trail.map((step) =>
    el("li", {}, el("span", { class: "muted" }, `${step.step}.`),
      el("div", { class: "stack tight" },
        el("strong", {}, step.action_text, step.planner_failure ? ` (${MODEL_FAILURES[step.planner_failure] ?? "o modelo falhou"}; escolha padrão)` : planners[step.planner]),
        el("span", { class: "muted small" }, "Hipótese: ", cleaned(step.hypothesis)),
        el("p", {}, cleaned(step.observation)), evidence(step.tickets, shown.gone_by_step[step.step - 1], shown)),
      el("span", { class: "badge", title: "Confiança depois deste passo" }, percent(step.confidence))));
  return el("section", { class: "card stack" }, el("h3", {}, "Trilha"), el("ol", { class: "bare trail" }, items));
}

function show(shown) {
  current = shown.id;
  history.replaceState(history.state, "", `#${shown.id}`);
  listed = [shown, ...listed.filter(({ id }) => id !== shown.id)].sort((a, b) => b.id - a.id);
  showList();
  fill($("shown"), conclusion(shown),
    shown.weeks.length > 0 && weeksChart(shown.weeks, shown.has_subject),
    shown.trail.length > 1 && confidenceChart(shown.trail, shown.threshold),
    shown.trail.length > 0 && trail(shown));
}

/** The focus alone would scroll a phone to the middle of a long trail. */
function reveal() {
  const { top } = $("shown").getBoundingClientRect();
  $("shown").focus({ preventScroll: true });
  if (top < 0 || top > innerHeight / 2) $("shown").scrollIntoView();
}

async function reporting(work) {
  $("failure").textContent = "";
  try {
    await work();
  } catch (failure) {
    refuse(FAILURES[failure.code] ?? failure.message);
  }
}

/** On a phone the notice is under the whole list. */
const refuse = (why) => fill($("failure"), why).scrollIntoView({ block: "nearest" });

async function run(path, options) {
  if (options && $("shown").ariaBusy === "true") return; // A second click must not open a second one.
  $("shown").ariaBusy = "true";
  if (options) announce("Aguarde.");
  await reporting(async () => {
    show(await ask(path, { ...options, slow: true }));
    reveal();
  });
  $("shown").ariaBusy = "false";
}

function submitting(form, path, body) {
  $(form).onsubmit = (event) => {
    event.preventDefault();
    run(`${PATH}/${path}`, { body: body() });
  };
}

const asked = () => /^#\d+$/.test(location.hash) && location.hash.slice(1);

submitting("spike", "spike", () => ({ about: $("about").value.trim() || null, until: $("until").value || null }));
submitting("one", "ticket", () => ({ ticket: $("ticket").value }));
$("more").onclick = () => reporting(listMore);
addEventListener("hashchange", () => asked() && run(`${PATH}/${asked()}`));

await reporting(listMore);
if (asked()) await run(`${PATH}/${asked()}`);
else if (listed.length) show(listed[0]);
else fill($("shown"), el("div", { class: "empty" }, el("h2", {}, "Nenhuma investigação ainda"),
  el("p", {}, "Quando a busca não responde, a investigação compara a semana com as anteriores e mostra cada passo.")));
