// A lead's decision on a cause: what stands, its history, and the buttons that change it, each after a confirmation.
import { cleaned, el, fill, moment } from "./shell.js";

const LONGEST_REASON = 1000;
const ACTS = { approve: "Aprovada", reject: "Rejeitada", reopen: "Reaberta", close: "Incidente encerrado" };
const TWINS = "Vale para todas as investigações desta mesma causa, e um líder pode reabrir a decisão.";
const INCIDENTS = {
  open: "Incidente aberto: a equipe vê este aviso nos chamados abertos que combinam com a causa, até um líder encerrá-lo.",
  closed: "Incidente encerrado. A causa continua valendo como precedente.",
};

const choices = (shown) => [
  shown.can_decide && {
    label: "Aprovar a causa", look: "primary", title: "Aprovar esta causa?", confirm: "Sim, aprovar", tail: "decision", body: { approved: true },
    effect: `Ela passa a valer como precedente${shown.weeks.length ? " e aparece como incidente conhecido nos chamados abertos que combinam com ela" : ""}. ${TWINS}`,
  },
  shown.can_decide && {
    label: "Rejeitar", look: "danger", title: "Rejeitar esta causa?", confirm: "Sim, rejeitar", tail: "decision", body: { approved: false },
    effect: `Ela fica registrada como errada. ${TWINS}`,
  },
  shown.can_close && {
    label: "Encerrar o incidente", look: "", title: "Encerrar este incidente?", confirm: "Sim, encerrar", tail: "closure",
    effect: "O aviso sai dos chamados abertos. A causa continua aprovada e vale como precedente.",
  },
  shown.can_reopen && {
    label: "Reabrir a decisão", look: "quiet", title: "Reabrir esta decisão?", confirm: "Reabrir", tail: "reopening", needsReason: true,
    effect: `A causa volta a aguardar uma decisão${shown.decision.approved ? " e deixa de ser precedente e incidente conhecido" : ""}.`,
  },
].filter(Boolean);

/** `send(tail, body, close)` carries a choice out. It closes the dialog, or gives what to say in it. */
export const decisionButtons = (shown, send) =>
  choices(shown).map((choice) =>
    el("button", { class: choice.look, type: "button", "aria-haspopup": "dialog", onclick: () => confirm(shown, choice, send) }, choice.label));

function confirm(shown, { title, effect, confirm: verb, tail, body, needsReason }, send) {
  const reason = needsReason && el("textarea", { rows: 3, maxlength: LONGEST_REASON, required: true, autofocus: true, "aria-describedby": "reason-hint" });
  const trouble = el("p", { class: "notice bad", role: "alert" });
  // The second click of a double click may land here, and is no confirmation.
  const yes = el("button", { class: "primary", onclick: (event) => event.detail > 1 && event.preventDefault() }, verb);
  const cancel = el("button", { type: "button", autofocus: !needsReason, onclick: (event) => event.detail > 1 || dialog.close() }, "Cancelar");
  const dialog = el("dialog", { class: "confirmation", "aria-labelledby": "decision-title", "aria-describedby": "decision-effect", onclose: () => dialog.remove() },
    el("header", {}, el("h2", { id: "decision-title" }, title)),
    el("form", { class: "thread stack", onsubmit },
      el("p", {}, el("strong", {}, cleaned(shown.cause.summary))),
      el("p", { id: "decision-effect" }, effect),
      reason && el("div", { class: "stack tight" }, el("label", {}, "Motivo", reason),
        el("p", { id: "reason-hint", class: "muted small" }, "Fica no histórico, para a equipe. Dados pessoais e senhas são mascarados.")),
      trouble,
      el("div", { class: "row" }, yes, cancel)));
  document.body.appendChild(dialog).showModal();
  addEventListener("popstate", () => dialog.close(), { once: true });

  async function onsubmit(event) {
    event.preventDefault();
    if (yes.ariaDisabled) return;
    yes.ariaDisabled = true;
    fill(trouble, await send(tail, reason ? { reason: reason.value } : body, () => dialog.close()));
    yes.ariaDisabled = null;
  }
}

function told(verb, { by, at, investigation, customers }, shown) {
  const elsewhere = investigation && investigation !== shown.id && [", na ", el("a", { href: `#${investigation}` }, `investigação nº ${investigation}`)];
  return [`${verb} por ${by} em ${moment(at)}`, elsewhere, customers && `, só para ${customers.join(", ")}`, "."];
}

export function decisionView(shown) {
  const { decision, incident, history } = shown;
  const lines = history.map((act) =>
    el("li", {}, told(ACTS[act.action], act, shown), act.reason && el("p", { class: "text" }, "Motivo: ", cleaned(act.reason))));
  return [
    decision && el("p", { class: "small" }, told(ACTS[decision.approved ? "approve" : "reject"], decision, shown)),
    incident && el("p", { class: incident === "open" ? "notice incident" : "small" }, INCIDENTS[incident]),
    lines.length > (decision ? 1 : 0) && el("div", { class: "stack tight" },
      el("h3", { id: "history-title", class: "label" }, "Histórico da decisão"),
      el("ol", { class: "bare stack tight small history", "aria-labelledby": "history-title" }, lines)),
  ];
}
