// Access and erasure requests. What is typed stays in the form and in memory: never in the address or in storage.
import { ended, UNATTENDED } from "./pipeline.js";
import { basis, described } from "./receipt.js";
import { $, api, count, el, fill, moment, signedIn } from "./shell.js";

const PATH = "/v1/privacy/requests";
const PAGE = 20;
const REFRESH_MS = 5000;
const KINDS = { access: "Acesso", erasure: "Eliminação" };
const LIMITS = "Cabem até 50 linhas, de até 200 caracteres.";
// Each field, and what is said when the server refuses it.
const FIELDS = {
  names: `Nome inválido: escreva um nome por linha, com letras. ${LIMITS}`,
  cpfs: "CPF inválido: são 11 dígitos, e os dois últimos precisam conferir. Escreva um por linha.",
  emails: "E-mail inválido: escreva um endereço inteiro por linha.",
  phones: "Telefone inválido: escreva um por linha, como (48) 99555-0142. Se for do exterior, comece com + e o código do país.",
  tickets: `Chamado inválido: escreva um número ou chave por linha. ${LIMITS}`,
};
const TICKETS = {
  access: "Opcional: chamados que você conferiu que são dessa pessoa, caso a prévia os deixe de fora.",
  erasure: "Atenção: um chamado informado aqui sai inteiro da base. Nos outros, só os dados da pessoa são apagados.",
};
const CAUSES = {
  no_identifier: "Informe nome, CPF, e-mail ou telefone. Para uma eliminação, bastam os chamados.",
  preview_needed: "A prévia vale por uma hora, e esta venceu. Peça outra.",
  not_as_previewed: "Os dados não são os mesmos da prévia, ou você entrou de novo depois dela. Peça outra.",
  unknown_ticket: "Um dos chamados informados não está na base, ou a chave dele se repete. Confira o campo Chamados.",
  name_too_common: "Esse nome pode ser de qualquer pessoa. Informe o nome completo ou um contato.",
  bad_identifier: "A base tem esse telefone em mais de um DDD. Informe-o com o DDD.",
  directory_changed: "O cadastro de pessoas mudou depois da prévia, e nada foi feito. Peça outra prévia.",
  choose_a_person: "A pessoa escolhida não está mais no cadastro, e nada foi feito. Peça outra prévia.",
  expired: "O pedido esperou demais sem ser atendido, e os dados digitados foram apagados. Faça-o de novo.",
  lost_in_restore: "O pedido se perdeu na restauração de uma cópia de segurança. Faça-o de novo.",
  erasure_key_missing: "Falta a chave das eliminações. Avise quem administra a base e depois faça o pedido de novo.",
};
const KEPT = "Pedido guardado, à espera de que o processamento seja ligado.";
const FAILED = "Não foi possível concluir o pedido. Faça-o de novo; se falhar outra vez, avise quem administra a base.";

let words, pages = 1, listed, refresh;
let turn = 0; // It goes up whenever what is on the screen stops being wanted.

const kind = () => $("request").elements.kind.value;
const lines = (id) => $(id).value.split(id === "names" ? /[\n;]/ : /[\n;,]/).map((each) => each.trim()).filter(Boolean);
const action = (label, onclick, look) => el("button", { type: "button", class: look, onclick }, label);

function show(title, facts, ...content) {
  fill($("outcome"), el("header", { class: "stack tight" },
    el("h2", { id: "outcome-title", tabindex: "-1" }, title), el("p", { class: "muted small" }, facts)), content);
  $("outcome").hidden = false;
  $("outcome-title").focus();
}

function clear() {
  turn += 1;
  fill($("outcome")).hidden = true;
  for (const id of ["progress", "trouble", ...Object.keys(FIELDS).map((field) => `${field}-error`)]) $(id).textContent = "";
  for (const field of Object.keys(FIELDS)) $(field).removeAttribute("aria-invalid");
  $("tickets-hint").textContent = TICKETS[kind()];
}

function refuse({ code, message }) {
  const field = `${code?.replace("bad_", "")}s`;
  $(field in FIELDS ? `${field}-error` : "trouble").textContent = FIELDS[field] ?? CAUSES[code] ?? message;
  if (field in FIELDS) $(field).setAttribute("aria-invalid", "true");
  $(field in FIELDS ? field : "preview").focus();
}

/** Sends a request, waits for it and shows what came of it, unless the reader has gone on to something else. */
async function send(body) {
  clear();
  const own = turn, isPreview = body.kind.startsWith("preview_");
  const tell = (text) => {
    const shown = text === UNATTENDED && $("unattended").textContent ? KEPT : text; // The page says why above.
    if (own === turn && $("progress").textContent !== shown) $("progress").textContent = shown;
  };
  try {
    tell("Enviando…");
    $("progress").focus();
    const sent = await api(PATH, { body });
    if (!isPreview) listPast();
    const request = await ended(sent, tell);
    await listPast();
    if (own !== turn) return;
    tell("");
    if (request.state === "failed") return refuse({ code: request.failure, message: FAILED });
    if (isPreview) return (request.result.outcome === "choose_a_person" ? offerNamesakes : offerPreview)(request, body);
    $("request").reset();
    showReceipt(request);
  } catch (failure) {
    tell("");
    if (own === turn) refuse(failure);
  }
}

const about = ({ role, login, email, tickets }) => [
  role.split(", ").map((each) => words.roles[each]).filter(Boolean).join(", "), login && `login ${login}`, email,
  `escreveu em ${count(tickets, "chamado", "chamados")}`,
].filter(Boolean).join(" · ");

function offerNamesakes({ id, result }, body) {
  if (!result.people) return refuse({ code: "directory_changed" });
  const box = (value, ...label) => el("label", { class: "choice" }, el("input", { type: "checkbox", value }), el("span", {}, label));
  const boxes = el("fieldset", { class: "stack tight" }, el("legend", { class: "unseen" }, "Pessoas do cadastro"),
    result.people.map((each) => box(each.person, each.name || "Sem nome", " ", el("span", { class: "muted" }, about(each)))),
    box(0, "Nenhuma destas"));
  const trouble = el("p", { class: "notice bad", role: "alert" });
  const go = () => {
    const persons = [...boxes.querySelectorAll(":checked")].map((each) => Number(each.value));
    if (persons.length === 1 || (persons.length && !persons.includes(0))) return send({ ...body, persons, preview: id });
    trouble.textContent = "Marque quem é a pessoa, ou só “Nenhuma destas”.";
  };
  show("Quem é a pessoa?", "O cadastro tem mais de uma possibilidade. Marque mais de uma só se forem a mesma pessoa.",
    boxes, trouble, el("div", { class: "row" }, action("Continuar", go, "primary"), action("Cancelar", cancel)));
}

function offerPreview({ id, result }, body) {
  const wanted = body.kind.replace("preview_", ""), erases = wanted === "erasure";
  const confirm = () => send({ ...body, kind: wanted, preview: id });
  show(erases ? "Prévia da eliminação" : "Prévia do acesso", "Nada foi alterado ainda. Esta prévia vale por uma hora.",
    result.people?.length > 0 && el("p", {}, "No cadastro: ", result.people.map((each) =>
      [el("strong", {}, each.name || "Sem nome"), ` (${about(each)}). `])),
    described(result, erases, words),
    erases && el("p", {}, el("strong", {}, "A eliminação não pode ser desfeita.")),
    el("div", { class: "row" },
      action(erases ? "Confirmar a eliminação" : "Gerar a cópia", confirm, erases ? "primary danger" : "primary"), action("Cancelar", cancel)));
}

function cancel() {
  clear();
  $("names").focus();
}

function showReceipt({ kind, by, asked_at, result }) {
  clear();
  const facts = `Base de conhecimento do suporte. Pedido em ${moment(asked_at)}${byWhom(by)} e atendido em ${moment(result.at)}. `
    + `Dados informados: ${basis(result.kinds, words)}.`;
  show(`Recibo de ${KINDS[kind].toLowerCase()} ${result.receipt}`, facts, described(result, kind === "erasure", words),
    el("div", { class: "row on-screen" }, action("Imprimir", () => print(), "primary"), action("Fechar", cancel)));
}

const byWhom = (by) => (!by ? "" : by.startsWith("kb ") ? " pela linha de comando" : ` por ${by}`);

async function open(past) {
  try {
    showReceipt({ ...past, result: past.id ? (await api(`${PATH}/${past.id}`)).result : past.summary });
  } catch ({ message }) {
    $("past-trouble").textContent = message;
  }
}

function pastItem(past) {
  const [tone, state] = past.state === "waiting" ? ["warn", "Aguardando"] : past.state === "failed" ? ["bad", "Não atendido"]
    : past.summary.counts.places_left ? ["warn", "Incompleto"] : ["good", "Atendido"];
  const receipt = past.summary?.receipt;
  return el("li", {},
    el("div", { class: "stack tight" },
      el("p", { class: "row" }, el("strong", {}, KINDS[past.kind]), el("span", { class: `badge ${tone}` }, state)),
      el("p", { class: "muted small" }, moment(past.asked_at), byWhom(past.by), receipt && ` · recibo ${receipt}`),
      past.failure && el("p", { class: "small" }, CAUSES[past.failure] ?? FAILED)),
    receipt && el("button", { type: "button", "aria-label": `Ver recibo ${receipt}`, onclick: () => open(past) }, "Ver recibo"));
}

async function listPast() {
  try {
    const found = await Promise.all(Array.from({ length: pages }, (_, n) => api(`${PATH}?limit=${PAGE}&offset=${n * PAGE}`)));
    const all = found.flatMap((page) => page.requests), last = found.at(-1);
    words = last.words;
    $("unattended").textContent = last.unattended ? UNATTENDED : "";
    $("past-trouble").textContent = "";
    $("more").hidden = !last.has_more;
    // Drawing an unchanged list again would drop the reader's focus.
    if (listed !== (listed = JSON.stringify(all))) {
      fill($("past"), all.length ? all.map(pastItem) : el("li", { class: "muted" }, "Nenhum pedido até agora."));
    }
    if (!last.unattended && !all.some((each) => each.state === "waiting")) return;
  } catch ({ message }) {
    $("past-trouble").textContent = message;
  }
  clearTimeout(refresh);
  refresh = setTimeout(listPast, REFRESH_MS);
}

await signedIn();
clear();
$("request").oninput = clear; // A preview is of what was typed then, so any change withdraws it.
$("request").onsubmit = (event) => {
  event.preventDefault();
  send({ kind: `preview_${kind()}`, ...Object.fromEntries(Object.keys(FIELDS).map((field) => [field, lines(field)])) });
};
$("more").onclick = () => {
  pages += 1;
  listPast();
};
await listPast();
