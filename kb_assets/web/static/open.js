// Open tickets, and the suggestions for the one that `?chamado=ID` names.
import { answerView, summaryOf } from "./answer.js";
import { facts, failed, folded, nameOf, sourceLink, titleOf, when } from "./parts.js";
import { $, announce, api, el, fill, newestOnly, signedIn } from "./shell.js";

const AT_A_TIME = 30;
const NO_SUCH = "Não há chamado aberto com esse número. Ele pode ter sido fechado ou não estar ao alcance da sua chave.";

const me = await signedIn();
const askForList = newestOnly();
const askForOne = newestOnly();
const chosenId = () => new URLSearchParams(location.search).get("chamado");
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
  for (const link of $("tickets").querySelectorAll("a")) link.ariaCurrent = link.dataset.id === chosenId() ? "true" : null;
}

async function list(offset = 0) {
  const query = new URLSearchParams({ limit: AT_A_TIME + 1, offset, ...($("client").value && { client: $("client").value }) });
  if (!offset) fill($("tickets"));
  try {
    const found = await askForList(`/v1/open-tickets?${query}`);
    const links = found.slice(0, AT_A_TIME).map((each) =>
      linkTo(each.ticket, { "data-id": each.ticket }, el("span", {}, titleOf(each)), facts(each.key ?? `${each.ticket}`, each.client, when("aberto", each.opened_at))));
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

function ticketCard({ ticket, computed_at }) {
  return el("div", { class: "card stack" },
    el("div", { class: "stack tight" },
      facts(nameOf(ticket), ticket.client, ticket.module, when("aberto", ticket.opened_at)), el("h2", {}, titleOf(ticket))),
    folded(ticket.description, 700),
    el("div", { class: "row apart" }, el("span", { class: "muted small" }, when("Sugestões calculadas", computed_at)), el("span", { class: "source" }, sourceLink(ticket))));
}

async function viewOf(id) {
  if (id === null) {
    return el("div", { class: "empty" }, el("h2", {}, "Escolha um chamado"), el("p", {}, "Os casos resolvidos mais parecidos com ele aparecem aqui."));
  }
  try {
    const answer = await askForOne(`/v1/tickets/${encodeURIComponent(id)}/suggestions`);
    announce(`${nameOf(answer.ticket)}: ${summaryOf(answer)}`);
    return [ticketCard(answer), answerView(answer, me)];
  } catch (failure) {
    return failed([404, 422].includes(failure.status) ? { message: NO_SUCH } : failure);
  }
}

async function showChosen() {
  const id = chosenId();
  markChosen();
  $("views").classList.toggle("chosen", id !== null);
  $("chosen").ariaBusy = true;
  const view = await viewOf(id);
  if (id !== chosenId()) return;
  fill($("chosen"), linkTo(null, { class: "back" }, "← Todos os chamados abertos"), view).ariaBusy = false;
}

$("jump").onsubmit = (event) => {
  event.preventDefault();
  go($("number").value.trim());
};
$("client").onchange = () => list();
$("more").onclick = () => list($("tickets").children.length);
addEventListener("popstate", showChosen);
showChosen();
await list();

if (me.client === null) {
  const { client } = await api("/v1/filters").catch(() => ({ client: [] })); // The list works without it.
  $("client").append(...client.map((value) => el("option", { value }, value)));
  $("client").parentElement.hidden = !client.length;
}
