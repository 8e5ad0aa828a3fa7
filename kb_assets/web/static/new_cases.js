// The cases that customers confirmed in the chat, each with how far its delivery has come.
import form from "./form.js";
import { facts, failed, folded, sourceLink, when } from "./parts.js";
import { $, announce, count, el, fill, moment, newestOnly, signedIn } from "./shell.js";

const AT_A_TIME = 20;
const BY_HAND = "Se abrir o chamado à mão, passe o protocolo a quem administra a base, para que ele não seja aberto duas vezes.";
const CAUSES = {
  source_unreachable: "o helpdesk não respondeu",
  source_throttled: "o helpdesk está recebendo pedidos demais",
  source_failed: "o helpdesk respondeu com um erro",
  source_login_refused: "o helpdesk recusou a credencial da base",
  source_forbidden: "a conta da base não pode abrir este chamado",
  no_helpdesk: "o endereço do helpdesk não está configurado",
  other_helpdesk: "o helpdesk configurado não é aquele em que a abertura foi ligada",
  unknown_customer: "o helpdesk não conhece este cliente",
  unknown_queue: "o helpdesk não conhece a fila configurada",
  ticket_refused: "o helpdesk exige um campo ou uma permissão que falta",
  not_private: "o chamado ficaria visível para outros clientes",
  customer_erased: "os dados deste cliente foram eliminados",
  webhook_unreachable: "ele não respondeu",
  webhook_timeout: "ele demorou demais para responder",
  bad_setting: "há um erro na configuração da base",
};
const causeOf = ({ failure }) => CAUSES[failure] ?? (failure.startsWith("webhook_http") ? "ele a recusou" : "houve um erro inesperado");

const destination = ({ event }) => (event === "ticket.open" ? "abertura no helpdesk" : "entrega ao sistema que recebe os casos");
const nextTime = ({ next_attempt_at: at }) => (new Date(at) > Date.now() ? `em ${moment(at)}` : `na fila desde ${moment(at)}`);

// For each state: its badge, the badge's tone, and what it means for the reader.
const STATES = {
  no_destination: () => ["Sem destino", "warn", `Não há destino configurado para este caso, e ninguém o recebeu ainda. ${BY_HAND}`],
  waiting: (each) => ["Aguardando", "warn", `Aguarda a ${destination(each)}, que costuma levar segundos. Se demorar, avise quem administra a base.`],
  failed: (each) => ["Falhou", "bad", `A ${destination(each)} falhou: ${causeOf(each)}. Nova tentativa ${nextTime(each)}.`],
  undelivered: () => ["Não entregue", "bad",
    `O sistema que recebe os casos não confirmou que tem este, e não haverá nova tentativa automática. Peça o reenvio a quem administra a base. ${BY_HAND}`],
  maybe_opened: (each) => ["Talvez aberto", "warn",
    `Uma tentativa ficou sem resposta, e o chamado pode já existir. Procure o protocolo no helpdesk antes de abri-lo à mão. Nova conferência ${nextTime(each)}.`],
  opened: ({ ticket }) => ["Aberto", "good", `Aberto no helpdesk como chamado ${ticket}.`],
  delivered: () => ["Entregue", "good", "Entregue ao sistema que recebe os casos (webhook)."],
  taken: ({ ticket }) => ["Assumido", "good", `Alguém da equipe o abriu à mão${ticket ? `, como chamado ${ticket}` : ""}.`],
  received: () => ["Recebido", "good", "Já foi entregue ou aberto à mão."],
};

await signedIn();
const ask = newestOnly();
const listed = new Set();
let read = 0;

function fieldsOf({ fields, proposed, person }) {
  // Someone who asked for a person skipped the form, and never said that it "can wait".
  const isGiven = (name) => fields[name] && !(person && proposed.includes(name));
  const names = new Set([...Object.keys(form), ...Object.keys(fields)].filter(isGiven));
  return el("dl", { class: "fields" }, [...names].map((name) => {
    const { label = name, options = {} } = form[name] ?? {};
    const value = Object.hasOwn(options, fields[name]) ? options[fields[name]] : fields[name];
    return [el("dt", {}, label), el("dd", {}, folded(value, 400), proposed.includes(name) && el("span", { class: "muted small" }, "sugerido pelo chat"))];
  }));
}

function card(each) {
  const [name, tone, meaning] = STATES[each.state](each);
  return el("article", { class: "card case stack", "aria-label": `Protocolo ${each.protocol}`, tabindex: -1 },
    el("header", {}, el("h2", {}, "Protocolo ", el("span", { class: "protocol" }, each.protocol)), el("span", { class: `badge ${tone}` }, name),
      facts(each.client, each.whatsapp && `WhatsApp ${each.whatsapp}`, when("confirmado", each.confirmed_at))),
    el("div", { class: `notice row apart ${tone}` }, el("p", {}, meaning), each.url && el("span", { class: "source" }, sourceLink(each))),
    each.person && el("p", { class: "row" }, el("span", { class: "badge warn" }, "Pedido de atendente"),
      el("span", { class: "muted small" }, "O cliente quer falar com uma pessoa, e pulou o resto do formulário.")),
    fieldsOf(each));
}

async function list(offset = 0) {
  const protocol = $("protocol").validity.valid && $("protocol").value;
  const waiting = $("waiting").checked && !protocol;
  $("cases").ariaBusy = true;
  try {
    const found = await ask(`/v1/new-cases?${new URLSearchParams({ waiting, limit: AT_A_TIME + 1, offset, ...(protocol && { protocol }) })}`);
    if (!offset) fill($("cases")), listed.clear();
    read = offset + Math.min(found.length, AT_A_TIME);
    // A case confirmed meanwhile pushes one that is already listed on to this page.
    const cards = found.slice(0, AT_A_TIME).filter(({ id }) => !listed.has(id) && listed.add(id)).map(card);
    $("cases").append(...cards.map((each) => el("li", {}, each)));
    if (offset) cards[0]?.focus();
    fill($("state"), !listed.size && el("div", { class: "empty" },
      el("h2", {}, protocol ? "Nenhum caso tem esse protocolo" : waiting ? "Nenhum caso aguarda" : "Nenhum caso novo"),
      el("p", {}, "Quando um cliente confirma um chamado no chat, ele aparece aqui.")));
    $("more").hidden = found.length <= AT_A_TIME;
    announce(count(listed.size, "caso na lista", "casos na lista"));
  } catch (failure) {
    fill($("state"), failed(failure));
  }
  $("cases").ariaBusy = false;
}

$("waiting").onchange = $("refresh").onclick = () => list();
$("find").onsubmit = (event) => (event.preventDefault(), list());
$("protocol").oninput = () => $("protocol").value || list();
$("more").onclick = () => list(read);
list();
