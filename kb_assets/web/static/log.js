// The officer's log. Its filters are in the address, so Back and a copied link keep them.
import { save } from "./download.js";
import { $, api, count, el, fill, newestOnly, signedIn } from "./shell.js";

const PATH = "/v1/privacy/log";
const TICKETS_SHOWN = 8;
const FIRST_DERIVED_ID = 2 ** 52; // From here on an id stands for a key, and means nothing to a person.
const TOO_MANY = "São registros demais para um arquivo: o limite é 50.000. Escolha um período menor.";
const form = $("wanted");
const newest = newestOnly();
let clock, next;

const chosen = () => new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim()));
const option = (value, text) => el("option", { value }, text);

function ticketLink({ ticket, key }) {
  const name = key ?? (ticket >= FIRST_DERIVED_ID ? "chamado fora da base" : `${ticket}`);
  return el("a", { href: `?${new URLSearchParams({ ticket: key ?? ticket })}`, title: "Ver o registro deste chamado" }, name);
}

function ticketList(tickets) {
  const list = el("p", { class: "row" });
  const lead = el("span", { class: "muted small" }, tickets.length === 1 ? "Chamado" : "Chamados");
  const unfold = () => fill(list, lead, tickets.map(ticketLink)).children[TICKETS_SHOWN + 1].focus();
  const rest = tickets.length - TICKETS_SHOWN;
  const more = rest > 0 && el("button", { class: "link", onclick: unfold }, `e mais ${rest.toLocaleString("pt-BR")}`);
  return fill(list, lead, tickets.slice(0, TICKETS_SHOWN).map(ticketLink), more);
}

function row({ at, by, role_text, action_text, tickets, detail }) {
  return el("li", { tabindex: -1 },
    el("time", { datetime: at }, clock.format(new Date(at))),
    el("p", {}, el("strong", {}, by), " ", el("span", { class: "badge" }, role_text)),
    el("p", {}, action_text),
    el("div", {}, detail && el("p", { class: "muted small" }, detail), tickets.length > 0 && ticketList(tickets)));
}

/** Lists what the address asks for, or adds the page after the entry `before`. */
async function list(before) {
  const query = new URLSearchParams(location.search);
  const isFiltered = chosen().size > 0;
  if (before) query.set("before", before);
  $("trouble").textContent = "";
  $("results").ariaBusy = true;
  try {
    const page = await newest(`${PATH}?${query}`);
    const rows = page.entries.map(row);
    if (before) $("entries").append(...rows);
    else fill($("entries"), rows);
    if (before) rows[0]?.focus();
    next = page.next;
    $("more").hidden = !next;
    const shown = $("entries").children.length;
    const none = isFiltered ? "Nenhum registro com estes filtros." : "Nada foi registrado ainda.";
    $("state").textContent = shown ? `${count(shown, "registro", "registros")}${next ? ", e há mais antigos" : ""}.` : none;
    $("results").hidden = false;
  } catch ({ message }) {
    $("trouble").textContent = message;
    $("results").hidden = !before; // The earlier rows do not answer these filters.
  }
  $("results").ariaBusy = null;
}

function followAddress() {
  const query = new URLSearchParams(location.search);
  const person = query.get("person");
  if (person && ![...form.person.options].some(({ value }) => value === person)) form.person.append(option(person, person));
  for (const field of form.querySelectorAll("[name]")) field.value = query.get(field.name) ?? "";
  list();
}

/** Puts the form's filters in the address and lists them. Gives false if they make no sense. */
function filter() {
  if (form.until.value && form.since.value > form.until.value) {
    $("trouble").textContent = "A data inicial vem depois da final. Troque uma delas.";
    return false;
  }
  const query = chosen().size ? `?${chosen()}` : "";
  if (query !== location.search) history.pushState(null, "", location.pathname + query);
  list();
  return true;
}

async function download() {
  if ($("download").ariaDisabled || !form.reportValidity() || !filter()) return;
  $("download").ariaDisabled = true;
  try {
    save(await api(`${PATH}.csv${location.search}`, { file: true }), "registro.csv");
  } catch ({ status, message }) {
    $("trouble").textContent = status === 413 ? TOO_MANY : message;
  }
  $("download").ariaDisabled = null;
}

await signedIn();
form.onsubmit = (event) => {
  event.preventDefault();
  filter();
};
$("clear").onclick = () => {
  form.reset();
  filter();
};
$("download").onclick = download;
$("more").onclick = () => list(next);
try {
  const { people, kinds, timezone, days_kept } = await api(`${PATH}/filters`);
  clock = new Intl.DateTimeFormat("pt-BR", { dateStyle: "short", timeStyle: "medium", timeZone: timezone });
  const zone = new Intl.DateTimeFormat("pt-BR", { timeZone: timezone, timeZoneName: "long" }).formatToParts().at(-1).value;
  $("terms").textContent = `Cada linha é apagada depois de ${count(days_kept, "dia", "dias")}. ${zone}.`;
  form.person.append(...people.map((name) => option(name, name)));
  form.elements.action.append(...kinds.map(({ kind, text, actions }) => el("optgroup", { label: text },
    option(kind, `${text}: tudo`), Object.entries(actions).map((action) => option(...action)))));
  addEventListener("popstate", followAddress);
  followAddress();
} catch ({ message }) {
  $("trouble").textContent = message;
  $("results").hidden = form.hidden = true;
}
