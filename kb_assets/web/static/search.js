// The search page: a problem and its filters in, an answer out.
// Each search is a step of the browser's history. The tab keeps its masked text and filters, and never its cases,
// so that Back cannot show what has since been withdrawn or corrected.
import { answerView, redrawIfChanged, summaryOf } from "./answer.js";
import { incidentNotices, incidentSummary } from "./incidents.js";
import { failed, folded } from "./parts.js";
import { $, announce, api, count, el, fill, markersIn, newestOnly, SEARCHES, signedIn } from "./shell.js";

const SEARCHES_KEPT = 30;

const me = await signedIn();
const ask = newestOnly();
const filters = [...$("filters").querySelectorAll("[name]")];
const chosen = () => filters.filter((each) => each.value);
const welcome = [...$("answer").children];
const addressed = () => history.state?.question ?? null;
const kept = () => JSON.parse(sessionStorage.getItem(SEARCHES)) ?? {};
let shown = { id: null }; // The question on the screen: its `id`, what was `asked`, and its `answer`.

function keep(id, asked) {
  const newest = Object.entries({ ...kept(), [id]: asked }).slice(-SEARCHES_KEPT);
  sessionStorage.setItem(SEARCHES, JSON.stringify(Object.fromEntries(newest)));
}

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

function draw({ answer, asked: { filtersUsed } }) {
  const widen = filtersUsed && el("button", { onclick: () => (clearFilters(), $("answer").focus(), search()) }, "Buscar sem filtros");
  fill($("answer"), !answer.needs_detail && searched(answer.question, filtersUsed), incidentNotices(answer, true), answerView(answer, me, widen || null)).ariaBusy = false;
  announce(incidentSummary(answer) + summaryOf(answer));
}

function drawFailure(failure) {
  shown = {};
  fill($("answer"), failed(failure)).ariaBusy = false;
  announce("");
}

async function search() {
  const values = Object.fromEntries(chosen().map((each) => [each.name, each.value]));
  const filtersUsed = chosen().map(inWords).join(", ");
  $("answer").ariaBusy = true;
  announce("Buscando…");
  try {
    const answer = await ask("/v1/suggestions", { body: { text: $("problem").value, ...values } });
    shown = { id: answer.question_id, asked: { text: answer.question, values, filtersUsed }, answer };
    draw(shown);
    history.pushState({ question: shown.id }, "", "/");
    if (answer.question) keep(shown.id, shown.asked);
  } catch (failure) {
    drawFailure(failure);
  }
  // On a phone the answer is below the form.
  if ($("answer").offsetTop > $("ask").offsetTop) $("answer").scrollIntoView();
}

const askAgain = ({ id, asked }) => ask(`/v1/suggestions/${id}`, { body: { text: asked.text, ...asked.values } });

/** Shows the search of this step of the history, as the base answers it now. */
async function restore() {
  const own = (shown = { id: addressed(), asked: kept()[addressed()] });
  $("problem").value = own.asked?.text ?? "";
  for (const each of filters) {
    const value = own.asked?.values[each.name] ?? "";
    if (each.options && ![...each.options].some((option) => option.value === value)) each.append(el("option", { value }, value));
    each.value = value;
  }
  countFilters();
  if (!own.asked) return void (fill($("answer"), welcome).ariaBusy = false);
  $("answer").ariaBusy = true;
  try {
    own.answer = await askAgain(own);
    if (own === shown) draw(own);
  } catch (failure) {
    if (own === shown) drawFailure(failure.status === 404 ? { message: "Esta busca expirou. Clique em Buscar para refazê-la." } : failure);
  }
}

/** A case may have changed, or left, while its dialog was open. */
async function refresh() {
  const own = shown;
  if (!own.answer || $("answer").ariaBusy === "true") return;
  try {
    const [before, after] = [own.answer, (own.answer = await askAgain(own))];
    if (own === shown) redrawIfChanged($("answer"), before, after, () => draw(own));
  } catch (failure) {
    if (own === shown) drawFailure(failure);
  }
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
// A filter does not search: every search is recorded, and half-set filters would skew the lead's figures.
$("filters").onchange = countFilters;
$("clear").onclick = clearFilters;
addEventListener("popstate", () => addressed() !== shown.id && restore());
document.addEventListener("case-closed", ({ detail }) => detail.retired || refresh());
document.addEventListener("leak", refresh); // Its article, a link to it or a draft may be here too.
$("problem").focus();
if (addressed()) restore();

try {
  for (const [name, values] of Object.entries(await api("/v1/filters"))) {
    const select = $("ask").elements[name];
    const restored = select.value;
    const offered = new Set(restored ? [...values, restored] : values);
    fill(select, select.firstElementChild, [...offered].map((value) => el("option", { value }, value))).value = restored;
    select.parentElement.hidden = !values.length || (name === "client" && me.client !== null);
  }
} catch (failure) {
  $("filters-error").textContent = `Alguns filtros não carregaram. ${failure.message}`;
}
