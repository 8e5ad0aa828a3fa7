// Open tickets, and the suggestions for the one that `?chamado=ID` names.
import { answerView, redrawIfChanged, summaryOf } from "./answer.js";
import { incidentBadge, incidentNotices, incidentSummary } from "./incidents.js";
import { caseLink, facts, failed, folded, handleOf, nameOf, sourceLink, titleOf, when } from "./parts.js";
import { $, announce, api, el, fill, newestOnly, signedIn } from "./shell.js";

const AT_A_TIME = 30;
const NO_SUCH = "Não há chamado aberto com esse número. Ele pode ter saído da base ou não estar ao seu alcance.";

const me = await signedIn();
const askForList = newestOnly();
const askForOne = newestOnly();
const chosenId = () => new URLSearchParams(location.search).get("chamado");
const askAbout = (id) => askForOne(`/v1/tickets/${encodeURIComponent(id)}/suggestions`);
let shown = {}; // The `id` in the address, and its `answer`.
const addressOf = (id) => (id === null ? location.pathname : `?${new URLSearchParams({ chamado: id })}`);

function go(id) {
  const left = $("tickets").querySelector("[aria-current]");
  history.pushState(null, "", addressOf(id));
  showChosen();
  if (id === null) return (left ?? $("number")).focus();
  $("chosen").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function linkTo(id, attributes, ...children) {
  function onclick(event) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return; // The reader wants another tab.
    event.preventDefault();
    go(id);
  }
  return el("a", { href: addressOf(id), onclick, ...attributes }, children);
}

function markChosen() {
  const chosen = `${shown.answer?.ticket.ticket}`;
  for (const link of $("tickets").querySelectorAll("a")) link.ariaCurrent = link.dataset.id === chosen ? "true" : null;
}

async function list(offset = 0) {
  const query = new URLSearchParams({ limit: AT_A_TIME + 1, offset, ...($("client").value && { client: $("client").value }) });
  if (!offset) fill($("tickets"));
  try {
    const found = await askForList(`/v1/open-tickets?${query}`);
    const links = found.slice(0, AT_A_TIME).map((each) =>
      linkTo(handleOf(each), { "data-id": each.ticket }, el("span", {}, titleOf(each)), facts(each.key ?? `${each.ticket}`, each.client, when("aberto", each.opened_at)), incidentBadge(each)));
    $("tickets").append(...links.map((link) => el("li", {}, link)));
    if (offset) links[0]?.focus();
    fill($("list-state"), "Nenhum chamado aberto.").hidden = offset + found.length > 0;
    fill($("more"), "Mostrar mais").hidden = found.length <= AT_A_TIME;
    markChosen();
  } catch (failure) {
    fill($("list-state"), failure.message).hidden = false;
    fill($("more"), "Tentar de novo").hidden = false;
  }
}

function ticketCard({ ticket, computed_at, citations }) {
  return el("div", { class: "card stack" },
    el("div", { class: "stack tight" },
      facts(nameOf(ticket), ticket.client, ticket.module, when("aberto", ticket.opened_at)), el("h2", {}, titleOf(ticket))),
    folded(ticket.description, 700, citations),
    el("div", { class: "row apart" }, el("span", { class: "muted small" }, when("Sugestões calculadas", computed_at)), el("span", { class: "source" }, sourceLink(ticket))));
}

function draw(...view) {
  fill($("chosen"), linkTo(null, { class: "back" }, "← Todos os chamados abertos"), view).ariaBusy = false;
  markChosen();
}

const drawAnswer = (answer) => draw(incidentNotices(answer), ticketCard(answer), answerView(answer, me));

/** A link may outlive its ticket's stay among the open ones, and then leads to the case. */
async function drawFailure(failure) {
  if (![404, 422].includes(failure.status)) return draw(failed(failure));
  const own = shown;
  const closed = own.id && (await api(`/v1/tickets/${encodeURIComponent(own.id)}`).catch(() => null));
  if (own !== shown) return;
  if (!closed?.messages) return draw(failed({ message: NO_SUCH }));
  draw(el("div", { class: "empty", role: "status" }, el("h2", {}, `${nameOf(closed)} já foi fechado`), el("p", {}, caseLink(closed, "Ver conversa"))));
}

async function showChosen() {
  const own = (shown = { id: chosenId() });
  $("views").classList.toggle("chosen", own.id !== null);
  if (own.id === null) {
    return draw(el("div", { class: "empty" }, el("h2", {}, "Escolha um chamado"), el("p", {}, "Os casos resolvidos mais parecidos com ele aparecem aqui.")));
  }
  $("chosen").ariaBusy = true;
  try {
    own.answer = await askAbout(own.id);
    if (own !== shown) return;
    drawAnswer(own.answer);
    announce(`${nameOf(own.answer.ticket)}: ${incidentSummary(own.answer)}${summaryOf(own.answer)}`);
  } catch (failure) {
    if (own === shown) drawFailure(failure);
  }
}

/** A case may have changed, or left, while its dialog was open. */
async function refresh() {
  const own = shown;
  if (!own.answer) return;
  try {
    const [before, after] = [own.answer, (own.answer = await askAbout(own.id))];
    if (own === shown) redrawIfChanged($("chosen"), before, after, () => drawAnswer(after));
  } catch (failure) {
    own.answer = null;
    if (own === shown) drawFailure(failure);
  }
}

$("jump").onsubmit = (event) => {
  event.preventDefault();
  go($("number").value.trim());
};
$("client").onchange = () => list();
$("more").onclick = () => list($("tickets").children.length);
addEventListener("popstate", () => chosenId() !== shown.id && showChosen());
document.addEventListener("case-closed", ({ detail }) => detail.retired || refresh());
document.addEventListener("leak", refresh); // Its article, a link to it or a draft may be here too.
showChosen();
await list();

if (me.client === null) {
  const clients = await api("/v1/open-tickets/clients").catch(() => []); // The list works without it.
  fill($("client"), $("client").firstElementChild, clients.map((value) => el("option", { value }, value)));
  $("client").parentElement.hidden = !clients.length;
}
