// "Relatar vazamento": a confirmation, the report, and then the case's text leaves the screen.
import { nameOf } from "./parts.js";
import { announce, api, el, fill, moment } from "./shell.js";

const KINDS = {
  name: "Nome de pessoa", document: "CPF ou outro documento", contact: "Telefone, e-mail ou endereço", secret: "Senha ou chave",
  financial: "Conta, cartão ou Pix", sensitive: "Saúde ou outro dado sensível", other: "Outro dado",
};
const PLACES = { title: "No título", opening: "Na abertura do chamado", solution: "Na solução" };
const AUTHORS = { client: "do cliente", agent: "do atendente", system: "do sistema" };
const DRAFT_DROPPED = " O rascunho foi descartado, porque podia repetir o dado relatado.";
// They may quote the case, and nothing is being typed there while it is open, so a reload loses nothing.
const READ_ONLY_PAGES = ["/painel", "/problemas", "/investigacoes", "/artigos"];

const options = (labels) => Object.entries(labels).map(([value, label]) => el("option", { value }, label));
const choice = (labels) => el("select", {}, options({ "": "Não informar", ...labels }));
const outcome = (found) => `${nameOf(found)}: vazamento relatado. Ele saiu das buscas e aguarda o encarregado de dados.`;

/** Nothing for a customer. After a report the document gets a `leak` event, for whatever else keeps that case. */
export function leakButton(found, me) {
  return me.client === null && el("button", { class: "quiet danger", "aria-haspopup": "dialog", onclick: () => confirm(found) }, "Relatar vazamento");
}

function confirm(found) {
  const [kind, place] = [choice(KINDS), choice(PLACES)];
  const trouble = el("p", { class: "notice bad", role: "alert" });
  const send = el("button", { class: "primary" }, "Relatar e tirar das buscas");
  const title = el("h2", { id: "leak-title" }, `Relatar vazamento no ${nameOf(found).replace("Chamado", "chamado")}`);
  const dialog = el("dialog", { "aria-labelledby": title.id, onclose: () => dialog.remove() },
    el("header", {}, title),
    el("form", { class: "thread stack", onsubmit },
      el("p", {}, "Ficou à vista um dado pessoal ou uma senha? O caso sai agora das buscas de todos, e só o encarregado de dados pode trazê-lo de volta."),
      el("label", {}, "Que tipo de dado? (opcional)", kind),
      el("label", {}, "Onde está? (opcional)", place),
      trouble,
      el("div", { class: "row" }, send, el("button", { type: "button", onclick: () => dialog.close() }, "Cancelar"))));
  document.body.appendChild(dialog).showModal();
  offerMessages(found, place);

  async function onsubmit(event) {
    event.preventDefault();
    if (send.ariaDisabled) return;
    send.ariaDisabled = true;
    const where = Number(place.value) ? { place: "message", message: Number(place.value) } : { place: place.value || null };
    try {
      await api(`/v1/tickets/${found.ticket}/leak-report`, { body: { kind: kind.value || null, ...where } });
      dialog.close();
      takeOffTheScreen(found);
    } catch (failure) {
      fill(trouble, `O vazamento não foi relatado. ${failure.message}`);
      send.ariaDisabled = null;
    }
  }
}

// A card has no messages. The report does not wait for them, and works without them.
async function offerMessages(found, place) {
  const { messages = [] } = found.messages ? found : await api(`/v1/tickets/${found.ticket}`).catch(() => ({}));
  place.append(...messages.map(({ role, created_at }, n) => {
    const what = role === "attachment" ? `No ${n + 1}º texto, de um anexo` : `Na ${n + 1}ª mensagem ${AUTHORS[role] ?? ""}`.trim();
    return el("option", { value: n + 1 }, [what, created_at && moment(created_at)].filter(Boolean).join(", "));
  }));
}

function takeOffTheScreen(found) {
  const card = document.querySelector(`article[data-ticket="${found.ticket}"]`);
  const draft = card && document.querySelector('section[aria-label="Rascunho de resposta"]:not([hidden])');
  const notice = () => el("p", { class: "notice good reported", tabindex: -1 }, outcome(found), draft && DRAFT_DROPPED);
  const told = notice();
  card?.replaceWith(told);
  draft?.remove();
  document.dispatchEvent(new CustomEvent("leak", { detail: { ticket: found.ticket, name: nameOf(found), notice } }));
  announce(outcome(found));
  const leave = () => (READ_ONLY_PAGES.includes(location.pathname) ? location.reload() : told.focus());
  // By this event the address no longer names the case.
  if (document.querySelector("dialog[open]")) document.addEventListener("case-closed", leave, { once: true });
  else leave();
}
