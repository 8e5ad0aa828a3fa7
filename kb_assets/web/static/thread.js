// A solved case's cleaned thread, in a dialog. The browser keeps the focus inside it, and gives it back.
// The address names the open case, so that Back closes it and a colleague can open it.
import { showSolution } from "./editing.js";
import { leakButton } from "./leak.js";
import { caseAddress, caseLink, facts, failed, folded, handleOf, nameOf, sourceLink, tierOf, titleOf, toClipboard, withCommas } from "./parts.js";
import { retirementButton } from "./retirement.js";
import { $, admitted, day, el, fill, moment, newestOnly } from "./shell.js";

const ROLES = { client: "Cliente", agent: "Atendente", system: "Sistema", attachment: "Texto de um anexo" };
const RETIRED = "Solução aposentada: este caso não aparece nas buscas.";
const NO_SUCH = "Este caso não está na base. Ele pode ter sido retirado, ainda estar aberto ou não estar ao seu alcance.";
const LONGEST_WAY_BACK_MS = 1000;

const ask = newestOnly();
const addressed = () => new URLSearchParams(location.search).get("caso") || null;
let shown = null; // The open dialog, with its ticket and its reader.
let goingBack;

function addressWith(name) {
  const address = new URL(location);
  if (name === null) address.searchParams.delete("caso");
  else address.searchParams.set("caso", name);
  return address;
}

/** When the dialog closes, the document gets a `case-closed` event, which says whether a case was `retired` in it. */
export async function openThread(ticket, me) {
  await goingBack;
  // `depth` counts the steps back to the page beneath. A case that was reached by its address has none.
  const depth = addressed() ? history.state?.depth && history.state.depth + 1 : 1;
  if (`${history.state?.ticket}` !== `${ticket}`) history.pushState({ ...history.state, ticket, depth }, "", addressWith(ticket));
  return show(ticket, me);
}

async function drawThread() {
  const { dialog, title, body, ticket, me } = shown;
  const [outcome] = await Promise.allSettled([ask(`/v1/tickets/${encodeURIComponent(ticket)}`)]);
  if (!dialog.open) return;
  const found = outcome.value;
  dropFactsAndFooter(dialog);
  if (found?.messages) {
    const version = found.version && `versão ${found.version}`;
    // Replacing an entry for nothing could undo a Back or a Forward that is under way.
    if (addressed() !== handleOf(found) || `${history.state?.ticket}` !== `${found.ticket}`) {
      history.replaceState({ ...history.state, ticket: found.ticket }, "", addressWith(handleOf(found)));
    }
    fill(title, titleOf(found)).parentElement.append(
      facts(nameOf(found), found.client, found.module, version, found.nature, found.subject, `fechado em ${day(found.closed_at)}`));
    fill(body, el("ol", { class: "bare stack" }, turnsOf(found)));
    showSolution(body, found, me, turnsOf);
    body.append(...linksOf(found));
    dialog.append(footer(found, me));
  } else {
    fill(title, "Chamado");
    fill(body, failed(found || [404, 422].includes(outcome.reason.status) ? { message: NO_SUCH } : outcome.reason));
  }
  if (!dialog.contains(document.activeElement)) body.focus({ preventScroll: true });
}

function dropFactsAndFooter(dialog) {
  for (const each of dialog.querySelectorAll(":scope > header .facts, :scope > footer")) each.remove();
}

function showReported({ name, notice }) {
  const { dialog, title, body } = shown;
  dropFactsAndFooter(dialog);
  fill(title, name);
  fill(body, notice());
  dialog.querySelector("header button").focus();
}

function show(ticket, me) {
  shown = { ...(shown?.dialog.open ? shown : emptyDialog()), ticket, me };
  shown.dialog.querySelector(":scope > footer")?.remove(); // Its buttons act on the case before.
  fill(shown.body, el("p", { class: "muted" }, "Carregando…"));
  return drawThread();
}

function emptyDialog() {
  const title = el("h2", { id: "thread-title", "aria-live": "polite" }, "Chamado");
  const body = el("div", { class: "thread stack", tabindex: 0, role: "region", "aria-label": "Conversa" });
  const header = el("header", { class: "heading" }, title, el("button", { onclick: () => dialog.close() }, "Fechar"));
  const dialog = el("dialog", { "aria-labelledby": title.id, closedby: "any", onclose: () => closed(dialog) }, header, body);
  document.body.appendChild(dialog).showModal();
  return { dialog, title, body, retired: false };
}

async function closed(dialog) {
  dialog.remove();
  if (shown?.dialog !== dialog) return;
  const { retired } = shown;
  shown = null;
  if (document.activeElement === document.body) $("main").focus({ preventScroll: true });
  if (addressed()) await (goingBack = leaveAddress());
  document.dispatchEvent(new CustomEvent("case-closed", { detail: { retired } }));
}

function leaveAddress() {
  const { ticket, depth, ...beneath } = history.state ?? {};
  if (!depth) return history.pushState(beneath, "", addressWith(null));
  history.go(-depth);
  return new Promise((resolve) => {
    addEventListener("popstate", resolve, { once: true });
    setTimeout(resolve, LONGEST_WAY_BACK_MS); // A browser forgets its oldest steps.
  });
}

async function followAddress() {
  const me = await admitted;
  if (addressed()) show(history.state?.ticket ?? addressed(), me);
  else shown?.dialog.close();
}

function linksOf({ cites, cited_by }) {
  return [["Cita", cites], ["Citado por", cited_by]].filter(([, cases]) => cases.length).map(([label, cases]) =>
    el("p", { class: "small" }, el("span", { class: "label" }, label), " ", withCommas(cases.map((each) => caseLink(each)))));
}

function copyLinkButton(found) {
  const address = new URL(caseAddress(found), location).href;
  async function copy() {
    fill(button, (await toClipboard(address)) ? "Link copiado ✓" : "Copie o endereço da página").focus();
  }
  const button = el("button", { class: "quiet", "aria-live": "polite", onclick: copy }, "Copiar link");
  return button;
}

function turnsOf({ description, opened_at, messages, citations }) {
  const opening = description ? [{ label: "Abertura do chamado", text: description, created_at: opened_at }] : [];
  return [...opening, ...messages].map(({ label, role, text, created_at, is_solution }) =>
    el("li", { class: `turn stack tight ${role === "agent" ? "agent" : ""} ${is_solution ? "solves" : ""}` },
      el("div", { class: "row" },
        facts(label ?? ROLES[role] ?? "Participante", created_at && el("time", { datetime: created_at }, moment(created_at))),
        is_solution === true && el("span", { class: "badge good" }, "Solução")),
      folded(text, 3000, citations)));
}

function footer(found, me) {
  const state = el("p", { class: "notice", role: "status" }, found.retired && RETIRED);
  const report = (failure, retired) => fill(state, failure?.message ?? (retired && RETIRED));
  return el("footer", { class: "stack tight" }, state,
    el("div", { class: "row apart" },
      el("div", { class: "row" }, tierOf(found), sourceLink(found), copyLinkButton(found)),
      leakButton(found, me),
      me.lead && retirementButton(found.ticket, found.retired, report)));
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-case]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return; // With a modifier, the reader wants another tab.
  event.preventDefault();
  openThread(link.dataset.case, await admitted);
});
document.addEventListener("retirement", ({ detail }) => shown && (shown.retired = detail.retired));
document.addEventListener("leak", ({ detail }) => shown && showReported(detail));
addEventListener("popstate", followAddress);
followAddress();
