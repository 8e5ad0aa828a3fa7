// The officer's queue of held tickets, and the decision on each.
import { failed, nameOf, sourceLink, when } from "./parts.js";
import { ended } from "./pipeline.js";
import { $, announce, api, count, el, fill, moment, newestOnly, signedIn } from "./shell.js";

const AT_A_TIME = 20;
const STATES = { open: "ainda aberto", absent: "já saiu da base" };
const ASKED = { release: "Liberação pedida", erase_ticket: "Eliminação pedida" };
const BARRED = "A auditoria reteve mais de 2% dos chamados de numeração próxima, e por isso nenhum deles entra nas buscas. "
  + "Mesmo liberado, este só volta quando sobrarem poucos retidos. Avise quem administra a base: pode faltar uma regra de limpeza.";
const FAILED = "A última decisão não pôde ser cumprida, e o chamado continua retido. Tente de novo; se repetir, avise quem administra a base.";

await signedIn();
const ask = newestOnly();
const rows = new Map(); // By ticket, those on the page that are still in the queue.

function finding({ place, written_at }, what, detail) {
  return el("li", {},
    el("div", {}, el("strong", {}, place ?? "Lugar não informado"), written_at && el("p", { class: "muted small" }, `de ${moment(written_at)}`)),
    el("div", {}, what, el("p", { class: "muted small" }, detail)));
}

function findingsOf({ reports, suspicions }) {
  const reported = (each) => finding(each, each.seen ?? "Tipo de dado não informado",
    each.by ? `Relatado por ${each.by} em ${moment(each.at)}` : "Relato recuperado ao restaurar uma cópia de segurança");
  const suspected = (each) => finding(each, each.looks_for, ["Suspeita da auditoria", each.shape && [", no formato ", el("code", {}, each.shape)]]);
  return el("ul", { class: "bare findings" }, reports.map(reported), suspicions.map(suspected));
}

function row(held, trouble) {
  const state = el("div", { class: "stack tight", tabindex: -1, hidden: true });
  const show = (...children) => (fill(state, children).hidden = false);
  const actions = el("div", { class: "row" },
    el("button", { onclick: () => decide("release", { version: held.version }) }, "Liberar"),
    el("button", { class: "danger", "aria-haspopup": "dialog", onclick: () => confirmErasure(held, () => decide("erasure", {})) }, "Eliminar…"));
  const barred = held.range_barred && el("p", { class: "notice" }, BARRED);
  const since = el("p", { class: "facts" }, el("span", {}, when("retido", held.held_since)), el("span", {}, moment(held.held_since)));
  const badges = el("div", { class: "row" },
    held.reports.length > 0 && el("span", { class: "badge bad" }, "vazamento relatado"),
    STATES[held.state] && el("span", { class: "badge" }, STATES[held.state]),
    barred && el("span", { class: "badge warn" }, "faixa bloqueada"));
  const footer = el("footer", { class: "row apart" }, sourceLink(held), actions);
  const card = el("article", { class: "card case stack", "aria-label": nameOf(held), tabindex: -1 },
    el("header", {}, el("div", {}, el("h2", {}, nameOf(held)), since), badges), findingsOf(held), barred, state, footer);

  async function decide(action, body) {
    actions.hidden = true;
    show(el("p", { class: "muted" }, "Enviando…"));
    state.focus();
    try {
      follow(await api(`/v1/privacy/held/${held.ticket}/${action}`, { body }));
    } catch (failure) {
      if ([404, 409].includes(failure.status)) return load(rows.size, { [held.ticket]: failure });
      show(failed(failure));
      actions.hidden = false;
    }
  }

  async function follow(request) {
    actions.hidden = true;
    const asked = `${ASKED[request.kind]} por ${request.by} em ${moment(request.asked_at)}.`;
    const waiting = el("p", { class: "notice" });
    show(waiting);
    try {
      request = await ended(request, (text) => fill(waiting, `${asked} ${text}`));
    } catch (failure) {
      return show(el("p", { class: "notice" }, `${asked} O pedido está guardado; use “Atualizar” para saber dele.`), failed(failure));
    }
    if (!card.isConnected) return;
    if (request.state === "failed" || request.result.still_held) {
      return load(rows.size, request.result ? { [held.ticket]: { message: "Chegou um relato ou uma suspeita depois da sua decisão, e o chamado continua retido." } } : {});
    }
    for (const each of [since, badges, footer]) each.remove();
    show(request.kind === "release" ? released(held) : receipt(request.result));
    announce(`${nameOf(held)}: ${state.firstChild.textContent}`);
    rows.delete(`${held.ticket}`);
    ask("/v1/privacy/held?limit=1").then(summarise, () => {}); // The count is not worth a warning.
  }

  if (held.request?.state === "waiting") follow(held.request);
  else if (trouble || held.request) show(failed(trouble ?? { message: FAILED }));
  rows.set(`${held.ticket}`, card);
  return el("li", {}, card);
}

function released({ state, range_barred }) {
  const next = state === "absent" ? "Se voltar à base, poderá aparecer nas buscas."
    : range_barred ? "Volta às buscas quando a faixa for desbloqueada."
    : `Volta ${state === "open" ? "à lista de chamados abertos" : "às buscas"} no próximo processamento.`;
  return el("p", { class: "notice good" }, `Liberado. ${next}`);
}

function receipt({ receipt, at, left, notes, recipients }) {
  const remark = (text) => el("p", { class: "small" }, text);
  return [
    el("p", { class: "notice good" }, "Eliminado desta base. Recibo ", el("strong", {}, receipt), `, de ${moment(at)}.`),
    left.length > 0 && failed({ message: "Uma segunda busca ainda achou algo deste chamado na base. Passe o recibo a quem a administra." }),
    notes.length > 0 && remark(`No helpdesk, há ${count(notes.length, "nota privada que o cita", "notas privadas que o citam")}. A remoção foi pedida.`),
    recipients.length > 0 && remark("O texto mascarado já tinha sido enviado a outros sistemas. O recibo diz quem deve ser avisado."),
    remark(["O chamado continua no helpdesk. O recibo completo fica em ", el("a", { href: "/pedidos" }, "Pedidos"), "."]),
  ];
}

function confirmErasure(held, erase) {
  const title = el("h2", { id: "erase-title" }, `Eliminar o ${nameOf(held).replace("Chamado", "chamado")}?`);
  const dialog = el("dialog", { "aria-labelledby": title.id, onclose: () => dialog.remove() },
    el("header", {}, title),
    el("div", { class: "thread stack" },
      el("p", {}, "O chamado inteiro sai desta base e não volta, nem com uma nova leitura do helpdesk. ", el("strong", {}, "Não há como desfazer."), " No helpdesk, ele continua como está."),
      el("p", { class: "muted" }, "Para eliminar só os dados de uma pessoa e manter o chamado, use ", el("a", { href: "/pedidos" }, "Pedidos"), ".")),
    el("footer", { class: "row" },
      el("button", { autofocus: true, onclick: () => dialog.close() }, "Cancelar"),
      el("button", { class: "danger", onclick: () => { dialog.close(); erase(); } }, "Eliminar para sempre")));
  document.body.appendChild(dialog).showModal();
}

function summarise({ total, reported }) {
  const ofThem = reported ? `, ${reported.toLocaleString("pt-BR")} por relato da equipe` : "";
  fill($("summary"), total ? `${count(total, "chamado retido", "chamados retidos")}${ofThem}.` : "Nada aguarda decisão.");
  $("more").hidden = total <= rows.size;
}

/** Reads the queue from its start, since decisions and reports move the pages. `troubles` are by ticket. */
async function load(wanted, troubles = {}) {
  const tickets = new Map();
  let page, offset = 0;
  try {
    do {
      page = await ask(`/v1/privacy/held?limit=${Math.min(200, Math.max(wanted - offset, AT_A_TIME))}&offset=${offset}`);
      for (const each of page.tickets) tickets.set(each.ticket, each);
      offset += page.tickets.length;
    } while (page.tickets.length && offset < Math.min(wanted, page.total));
  } catch (failure) {
    return fill($("trouble"), failure.message);
  }
  rows.clear();
  fill($("tickets"), [...tickets.values()].map((each) => row(each, troubles[each.ticket])));
  summarise(page);
  $("nothing").hidden = tickets.size > 0;
  const [troubled] = Object.keys(troubles);
  fill($("trouble"), troubled && !rows.has(troubled) && "Esse chamado já não estava retido. A lista foi atualizada.");
  if (troubled) (rows.get(troubled) ?? $("heading")).focus();
}

$("refresh").onclick = () => load(rows.size);
$("more").onclick = async () => {
  const shown = rows.size;
  await load(shown + AT_A_TIME);
  [...rows.values()][shown]?.focus();
};
load(AT_A_TIME);
