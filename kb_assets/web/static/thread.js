// A solved case's cleaned thread, in a dialog. The browser keeps the focus inside it, and gives it back.
import { showSolution } from "./editing.js";
import { leakButton } from "./leak.js";
import { facts, failed, folded, nameOf, retirementButton, sourceLink, tierOf, titleOf } from "./parts.js";
import { api, day, el, fill, moment } from "./shell.js";

const ROLES = { client: "Cliente", agent: "Atendente", system: "Sistema", attachment: "Texto de um anexo" };
const RETIRED = "Solução aposentada: este caso não aparece nas buscas.";

export async function openThread(ticket, me) {
  const title = el("h2", { id: "thread-title" }, "Chamado");
  const body = el("div", { class: "thread stack", tabindex: 0, role: "region", "aria-label": "Conversa" },
    el("p", { class: "muted" }, "Carregando…"));
  const dialog = el("dialog", { "aria-labelledby": title.id, closedby: "any", onclose: () => dialog.remove() },
    el("header", { class: "heading" }, title, el("button", { onclick: () => dialog.close() }, "Fechar")), body);
  document.body.appendChild(dialog).showModal();
  try {
    const found = await api(`/v1/tickets/${ticket}`);
    const version = found.version && `versão ${found.version}`;
    fill(title, titleOf(found)).parentElement.append(
      facts(nameOf(found), found.client, found.module, version, found.nature, found.subject, `fechado em ${day(found.closed_at)}`));
    fill(body, el("ol", { class: "bare stack" }, turnsOf(found)));
    showSolution(body, found, me, turnsOf);
    dialog.append(footer(found, me));
  } catch (failure) {
    fill(body, failed(failure));
  }
}

function turnsOf({ description, opened_at, messages }) {
  const opening = description ? [{ label: "Abertura do chamado", text: description, created_at: opened_at }] : [];
  return [...opening, ...messages].map(({ label, role, text, created_at, is_solution }) =>
    el("li", { class: `turn stack tight ${role === "agent" ? "agent" : ""} ${is_solution ? "solves" : ""}` },
      el("div", { class: "row" },
        facts(label ?? ROLES[role] ?? "Participante", created_at && el("time", { datetime: created_at }, moment(created_at))),
        is_solution === true && el("span", { class: "badge good" }, "Solução")),
      folded(text, 3000)));
}

function footer(found, me) {
  const state = el("p", { class: "notice", role: "status" }, found.retired && RETIRED);
  const report = (failure, retired) => fill(state, failure?.message ?? (retired && RETIRED));
  return el("footer", { class: "stack tight" }, state,
    el("div", { class: "row apart" },
      el("div", { class: "row" }, tierOf(found), sourceLink(found)),
      leakButton(found, me),
      me.lead && retirementButton(found.ticket, found.retired, report)));
}
