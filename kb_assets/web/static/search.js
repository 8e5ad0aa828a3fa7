// The search page: a problem and its filters in, an answer out.
import { answerView, summaryOf } from "./answer.js";
import { failed, folded } from "./parts.js";
import { $, announce, api, count, el, fill, markersIn, newestOnly, signedIn } from "./shell.js";

const me = await signedIn();
const ask = newestOnly();
const filters = [...$("filters").querySelectorAll("[name]")];
const chosen = () => filters.filter((each) => each.value);

function searched(question, filtersUsed) {
  const names = markersIn(question);
  const masked = names.length
    ? `${count(names.length, "dado mascarado", "dados mascarados")}: ${[...new Set(names)].join(", ")}.`
    : "Nenhum dado foi mascarado.";
  return el("div", { id: "asked", class: "asked stack tight" },
    el("h2", { class: "label" }, "O que foi buscado"),
    folded(question, 400),
    el("p", { class: "muted small" }, masked, filtersUsed && ` Filtros: ${filtersUsed}.`));
}

function inWords(filter) {
  const value = filter.selectedOptions?.[0].text ?? filter.value.split("-").reverse().join("/");
  return `${filter.previousElementSibling.textContent.toLowerCase()} ${value}`;
}

async function search() {
  const body = { text: $("problem").value, ...Object.fromEntries(chosen().map((each) => [each.name, each.value])) };
  const filtersUsed = chosen().map(inWords).join(", ");
  const widen = filtersUsed && el("button", { onclick: () => (clearFilters(), $("answer").focus(), search()) }, "Buscar sem filtros");
  $("answer").ariaBusy = true;
  announce("Buscando…");
  try {
    const answer = await ask("/v1/suggestions", { body });
    fill($("answer"), !answer.needs_detail && searched(answer.question, filtersUsed), answerView(answer, me, widen || null));
    announce(summaryOf(answer));
  } catch (failure) {
    fill($("answer"), failed(failure));
    announce("");
  }
  $("answer").ariaBusy = false;
  // On a phone the answer is below the form.
  if ($("answer").offsetTop > $("ask").offsetTop) $("answer").scrollIntoView();
}

function countFilters() {
  fill($("filters-on"), count(chosen().length, "ativo", "ativos")).hidden = !chosen().length;
}

function clearFilters() {
  for (const each of filters) each.value = "";
  countFilters();
}

$("ask").onsubmit = (event) => {
  event.preventDefault();
  search();
};
$("ask").onkeydown = (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  if (!event.repeat) $("ask").requestSubmit();
};
// A half-typed date stops the form, and the browser can only say so if the field is in sight.
$("filters").addEventListener("invalid", () => ($("filters").parentElement.open = true), true);
$("filters").onchange = countFilters;
$("clear").onclick = clearFilters;
$("problem").focus();
countFilters();

try {
  for (const [name, values] of Object.entries(await api("/v1/filters"))) {
    const select = $("ask").elements[name];
    select.append(...values.map((value) => el("option", { value }, value)));
    select.parentElement.hidden = !values.length || (name === "client" && me.client !== null);
  }
} catch (failure) {
  $("filters-error").textContent = `Alguns filtros não carregaram. ${failure.message}`;
}
