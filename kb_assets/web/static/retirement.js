// Retires a fix or puts it back, with the choice to take its twins along.
import { facts, folded, nameOf, titleOf } from "./parts.js";
import { announce, api, el, fill } from "./shell.js";

const RETIRING = {
  verb: "Aposentar",
  heading: "Aposentar também os casos iguais?",
  why: "Estes chamados têm o mesmo problema e a mesma solução. O que ficar na base toma o lugar deste nas buscas.",
  done: (n) => (n > 1 ? `${n} casos aposentados: não aparecem mais nas buscas.` : "Solução aposentada: não aparece mais nas buscas."),
};
const REINSTATING = {
  verb: "Reativar",
  heading: "Reativar também os casos iguais?",
  why: "Estes chamados foram aposentados junto com este.",
  done: (n) => (n > 1 ? `${n} casos reativados.` : "Solução reativada."),
};

function show(button, retired) {
  button.className = retired ? "quiet" : "quiet danger";
  button.value = retired;
  return fill(button, (retired ? REINSTATING : RETIRING).verb);
}

/** Gives the twins that the lead ticked, or null if the lead gave up. */
function choose(twins, { verb, heading, why }) {
  const boxes = twins.map(() => el("input", { type: "checkbox", checked: true }));
  const ticked = () => twins.filter((_, n) => boxes[n].checked).map(({ ticket }) => ticket);
  const all = el("button", { class: "primary", autofocus: true, onclick: () => dialog.close("ticked") });
  const recount = () => fill(all, ticked().length ? `${verb} os ${ticked().length + 1} casos` : `${verb} o caso`);
  const rows = twins.map((twin, n) =>
    el("li", {},
      el("label", { class: "choice" }, boxes[n], el("span", {}, titleOf(twin), el("span", { class: "unseen" }, `, ${nameOf(twin)}`))),
      el("div", { class: "small muted" }, facts(nameOf(twin), twin.client), twin.solution && folded(twin.solution, 140))));
  const dialog = el("dialog", { "aria-labelledby": "twins-title", "aria-describedby": "twins-why", closedby: "any", onchange: recount },
    el("header", { class: "stack tight" }, el("h2", { id: "twins-title" }, heading), el("p", { id: "twins-why", class: "muted small" }, why)),
    el("div", { class: "thread" }, el("ul", { class: "bare stack twins" }, rows)),
    el("footer", { class: "row" }, recount(),
      el("button", { onclick: () => dialog.close("alone") }, `${verb} só este`),
      el("button", { class: "quiet", onclick: () => dialog.close() }, "Cancelar")));
  document.body.appendChild(dialog).showModal();
  addEventListener("popstate", () => dialog.close(), { once: true });
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve({ ticked: ticked(), alone: [] }[dialog.returnValue] ?? null);
  }));
}

export function twinsOf(ticket) {
  // Folding depends on the question, so the server is told what the answer on the screen folded.
  const seen = document.querySelector(`[data-twins~="${ticket}"]`)?.dataset.twins.split(" ") ?? [];
  return api(`/v1/tickets/${ticket}/twins?${new URLSearchParams(seen.map((each) => ["seen", each]))}`);
}

async function toggle(ticket, retiring) {
  const words = retiring ? RETIRING : REINSTATING;
  const offered = await twinsOf(ticket);
  const twins = offered.length ? await choose(offered, words) : [];
  if (!twins) return;
  await api(`/v1/tickets/${ticket}/retirement`, { method: retiring ? "PUT" : "DELETE", body: { twins } });
  const tickets = [ticket, ...twins];
  for (const each of tickets) for (const button of document.querySelectorAll(`[data-retires="${each}"]`)) show(button, retiring);
  announce(words.done(tickets.length));
  document.dispatchEvent(new CustomEvent("retirement", { detail: { tickets, retired: retiring } }));
}

/** `report` gets the failure or null, and whether the case is now retired. The document gets a `retirement` event. */
export function retirementButton(ticket, retired, report) {
  const button = el("button", { "data-retires": ticket, onclick });
  async function onclick() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = true;
    const failure = await toggle(ticket, button.value !== "true").then(() => null, (error) => error);
    button.ariaDisabled = null;
    report(failure, button.value === "true");
  }
  return show(button, retired);
}
