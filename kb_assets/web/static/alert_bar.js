// The bar that tells staff, on every page, of the chat's alerts that nobody has attended.
import { $, admitted, announce, count, moment, newestOnly, poll } from "./shell.js";

const POLL_MS = 10_000;
const FAILURES_BORNE = 2;
const title = document.title;
const ask = newestOnly(poll);
let last = { emergency: 0, person: 0 };
let failures = 0;
let timer;

const inWords = ({ emergency, person }) =>
  [emergency && count(emergency, "emergência", "emergências"), person && count(person, "pedido de atendente", "pedidos de atendente")]
    .filter(Boolean).join(" e ");

function draw() {
  const waiting = last.emergency + last.person;
  const isBlind = failures > FAILURES_BORNE; // No bar must mean no alert, so it says when it cannot tell.
  $("alert-bar").hidden = !waiting && !isBlind;
  $("alert-bar").classList.toggle("bad", last.emergency > 0);
  $("alert-count").textContent = waiting ? `${inWords(last)} no chat` : "";
  if (isBlind) $("alert-detail").textContent = "Não foi possível conferir o chat: pode haver alertas novos.";
  else $("alert-detail").textContent = waiting ? `desde ${moment(last.oldest_at)}` : "";
  document.title = waiting ? `(${waiting}) ${last.emergency ? "Emergência · " : ""}${title}` : title;
}

/** Asks now, and again every few seconds. The document's `alerts` event tells each answer but a `quiet` one. */
export async function checkAlerts(quiet = false) {
  clearTimeout(timer);
  try {
    const now = await ask("/v1/alerts/count");
    if (now.emergency > last.emergency || now.person > last.person) announce(`Alerta: ${inWords(now)} no chat.`);
    [last, failures] = [now, 0];
    if (!quiet) document.dispatchEvent(new CustomEvent("alerts", { detail: JSON.stringify(now) }));
  } catch {
    failures++;
  }
  draw();
  timer = setTimeout(checkAlerts, POLL_MS);
}

admitted.then(({ role }) => {
  if (role !== "agent" && role !== "lead") return;
  document.addEventListener("visibilitychange", () => document.hidden || checkAlerts()); // A hidden tab's timers lag.
  checkAlerts();
});
