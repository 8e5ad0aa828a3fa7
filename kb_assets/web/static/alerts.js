// The chat's emergencies and requests for a person. The list follows the bar's count, with no reload.
import { checkAlerts } from "./alert_bar.js";
import { facts, failed, folded, when } from "./parts.js";
import { $, announce, api, el, fill, moment, newestOnly, signedIn } from "./shell.js";

const AT_A_TIME = 20;
const MOST = 180;
const SETTLING_MS = 700; // A click this soon after the cards moved was meant for another one.
const KINDS = { emergency: ["Emergência", "bad"], person: ["Pedido de atendente", "warn"] };

await signedIn();
const ask = newestOnly();
let drawn = new Map(); // Each item by its alert's JSON, so that an unchanged one keeps its focus and selection.
let limit = AT_A_TIME;
let movedAt = -Infinity;
let listedAs;

function saidIn({ conversation, said, said_more }) {
  if (!said.length) return el("p", { class: "muted" }, conversation ? "Não há mensagens guardadas." : "A conversa expirou, e as mensagens foram apagadas.");
  return el("div", { class: "stack tight" },
    el("h3", { class: "label" }, said_more ? "Últimas mensagens do cliente" : "O que o cliente disse"),
    el("ol", { class: "bare said" }, said.map(({ at, text }) => el("li", {}, el("time", { class: "muted small", datetime: at }, moment(at)), folded(text, 400)))));
}

function card(each) {
  const [kind, tone] = KINDS[each.kind];
  const badge = each.attended_at ? el("span", { class: "badge good" }, when("Atendido", each.attended_at)) : el("span", { class: `badge ${tone}` }, "Aguarda");
  return el("article", { class: "card case stack", "aria-label": `Alerta ${each.code}`, tabindex: -1 },
    el("header", {}, el("h2", {}, `${kind} · ${each.client}`), badge,
      facts(moment(each.raised_at), each.times_asked > 1 && `pediu ${each.times_asked} vezes, a última em ${moment(each.last_asked_at)}`, `alerta ${each.code}`)),
    each.whatsapp && el("p", {}, "WhatsApp ", el("strong", {}, each.whatsapp)),
    saidIn(each),
    each.conversation && el("dl", { class: "fields small" },
      el("dt", {}, "Protocolo"), el("dd", {}, each.protocol ? el("strong", { class: "protocol" }, each.protocol) : "Nenhum chamado confirmado depois do pedido"),
      el("dt", {}, "Conversa"), el("dd", {}, each.conversation)),
    !each.attended_at && el("div", { class: "row" }, el("button", { type: "button", onclick: ({ target }) => attend(each, target) }, "Marcar como atendido")));
}

async function attend(each, button) {
  if (performance.now() - movedAt < SETTLING_MS) return;
  const item = button.closest("li");
  button.disabled = true;
  try {
    await api(`/v1/alerts/${each.id}/attendance?kind=${each.kind}`, { method: "PUT" });
    fill(item, card({ ...each, attended_at: new Date().toISOString() })).firstChild.focus({ preventScroll: true });
    movedAt = performance.now();
    announce("Alerta marcado como atendido.");
    checkAlerts(true); // The card stays in its place until the next count.
  } catch (failure) {
    button.disabled = false;
    if (failure.code === "alert_changed") await list();
    fill($("state"), failed(failure)).scrollIntoView({ block: "center" });
  }
}

function draw(found) {
  drawn = new Map(found.map((each) => [JSON.stringify(each), drawn.get(JSON.stringify(each)) ?? el("li", {}, card(each))]));
  const [items, before] = [[...drawn.values()], [...$("alerts").children]];
  if (before.length && before.some((item, n) => item !== items[n])) movedAt = performance.now();
  for (const item of before) if (!items.includes(item)) item.remove();
  items.forEach((item, n) => $("alerts").children[n] === item || $("alerts").insertBefore(item, $("alerts").children[n] ?? null));
}

async function list() {
  try {
    const found = await ask(`/v1/alerts?${new URLSearchParams({ attended: $("attended").checked, limit: limit + 1 })}`);
    draw(found.slice(0, limit));
    fill($("state"), !found.length && el("div", { class: "empty" },
      el("h2", {}, "Nenhum alerta aguarda"),
      el("p", {}, "Quando um cliente avisa de uma emergência ou pede um atendente no chat, uma faixa aparece no alto de todas as páginas.")));
    $("more").hidden = found.length <= limit || limit >= MOST;
    $("beyond").hidden = found.length <= MOST;
  } catch (failure) {
    listedAs = null;
    fill($("state"), failed(failure));
  }
}

// Reading the list is logged, so it is read only when it has changed and is in sight.
document.addEventListener("alerts", ({ detail }) => document.hidden || detail === listedAs || ((listedAs = detail), list()));
$("attended").onchange = list;
$("more").onclick = () => ((limit += AT_A_TIME), list());
list();
