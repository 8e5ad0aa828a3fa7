// A case's solution in force: how everyone sees that it was revised, and how a lead corrects it.
import { addressOf } from "./article.js";
import { caseLink, facts, failed, folded, withCommas } from "./parts.js";
import { twinsOf } from "./retirement.js";
import { api, cleaned, day, el, fill, markersIn, moment } from "./shell.js";
import words from "./words.js";

const MAX_CHARACTERS = 20_000;
const HELD = "Solução em revisão. A resposta original foi corrigida, e a correção aguarda a conferência de um líder.";
const KINDS = { written: "texto escrito", chosen: "mensagem escolhida", source: "volta à solução original" };
export const FLAGS = {
  source_changed: "O chamado mudou no helpdesk depois da correção. Ela continua valendo: confira se ainda está certa.",
  message_gone: "A mensagem escolhida foi apagada, alterada ou ficou interna. O caso está sem solução.",
  suspect: "Um trecho parecia um dado pessoal ou uma senha e foi removido. O caso está sem solução até você conferir o texto.",
  reported: "Alguém relatou um vazamento neste caso, e o encarregado de dados não vê a correção. O caso está sem solução até você conferir o texto.",
  sensitive: "O texto parece falar de um dado sensível de alguém. O caso está sem solução até você reescrevê-lo.",
};

const drafts = new Map(); // By ticket, so that closing the dialog loses nothing that was typed.
const redrawers = new WeakMap();
const revisedBadge = () => el("span", { class: "badge good" }, "revisada");
export const canConfirm = ({ flag, text }) => text !== null && ["source_changed", "suspect", "reported"].includes(flag);

/** Sends one change, and tells whatever else shows that case by a `solution` event. */
export async function change(ticket, version, method, body = null) {
  const path = `/v1/tickets/${ticket}/solution${method === "POST" ? "/confirmation" : ""}`;
  const now = await (body ? api(path, { method, body: { ...body, expected_version: version } }) : api(`${path}?expected_version=${version}`, { method }));
  document.dispatchEvent(new CustomEvent("solution", { detail: now }));
  return now;
}

/** The solution on a card, as `draw` makes it. It is drawn again when a lead changes it. */
export function followingEdits(found, draw) {
  const view = found.revision === "held" ? el("p", { class: "solution none" }, HELD) : draw(found);
  const label = found.revision && view.querySelector(".label");
  if (label) label.replaceWith(el("span", { class: "row" }, label.cloneNode(true), revisedBadge()));
  redrawers.set(view, ({ solution, revision, citations }) => {
    // The model's summary and the excerpt may repeat the earlier answer.
    for (const stale of view.parentElement.querySelectorAll(".written, :has(> .excerpt)")) stale.remove();
    const twins = view.parentElement.querySelector(".repeated summary"); // They keep their own solution.
    if (twins) fill(twins, words.repeated.unsolved.replace("{count}", found.duplicates.length + 1));
    view.replaceWith(followingEdits(Object.assign(found, { solution, revision, citations, card: null, excerpt: "" }), draw));
  });
  return view;
}

document.addEventListener("solution", ({ detail }) => {
  for (const view of document.querySelectorAll(`[data-ticket="${detail.ticket}"] .solution`)) redrawers.get(view)?.(detail);
});
document.addEventListener("leak", ({ detail }) => drafts.delete(String(detail.ticket)));
addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/** Puts the solution in force above the thread in `body`. `turnsOf` draws a case's turns. */
export function showSolution(body, found, me, turnsOf) {
  if (me.lead || found.revision) new Panel(body, found, me.lead, turnsOf).start();
}

class Panel {
  place = el("div", { class: "stack" });
  state = el("div", { role: "status", tabindex: -1, hidden: true });
  versions = [];

  constructor(body, found, isLead, turnsOf) {
    Object.assign(this, { found, isLead, turnsOf, turns: body.querySelector("ol"), ticket: String(found.ticket) });
    body.prepend(el("section", { class: "stack", "aria-label": "Solução em vigor" }, this.state, this.place));
  }

  async start() {
    if (this.isLead && this.found.solution_version) await this.readVersions();
    this.draw();
  }

  async readVersions() {
    this.versions = await api(`/v1/tickets/${this.ticket}/solution/versions`).catch((failure) => this.tell(failed(failure)) ?? []);
  }

  tell(notice) {
    fill(this.state, notice).hidden = !notice;
    if (notice) this.state.focus();
  }

  /** Makes a change, and shows the case as it is afterwards, also when someone else came first. */
  async send(done, method, body) {
    if (this.place.ariaBusy) return;
    this.place.ariaBusy = true;
    let notice;
    try {
      // A corrected case leaves its fold, so its twins can be asked for only before.
      const twins = this.found.revision || this.found.retired ? [] : await twinsOf(this.ticket).catch(() => []);
      this.found = await change(this.ticket, this.found.solution_version, method, body);
      if (body?.text) drafts.delete(this.ticket);
      notice = el("p", { class: "notice good" }, done, body?.text && maskedIn(this.found.solution, body.text),
        twinsToCheck(twins), await articlesToCheck(this.ticket));
    } catch (failure) {
      notice = failed(failure);
      if (failure.status === 409) this.found = await api(`/v1/tickets/${this.ticket}`).catch(() => this.found);
    }
    await this.readVersions();
    this.place.ariaBusy = null;
    this.draw();
    this.tell(notice);
  }

  draw() {
    const isEditing = drafts.has(this.ticket) && this.isLead;
    const flag = FLAGS[this.versions[0]?.flag];
    fill(this.place,
      flag && el("p", { class: "notice" }, flag),
      solutionView(this.found, flag && this.versions[0].text),
      this.isLead && (isEditing ? this.editor() : this.actions()),
      this.versions.length > 0 && this.history());
    const turns = [...fill(this.turns, this.turnsOf(this.found)).children];
    this.found.messages.forEach((message, place, all) => this.mark(turns.at(place - all.length), message, place));
  }

  mark(turn, { is_solution, superseded }, message) {
    if (superseded) turn.firstElementChild.append(el("span", { class: "badge warn" }, "Resposta substituída"));
    if (!this.isLead || is_solution) return;
    const choose = () => this.send("A mensagem escolhida agora é a solução.", "PUT", { message, thread_version: this.found.thread_version });
    turn.append(el("div", {}, el("button", { class: "link small", onclick: choose }, "Usar como solução")));
  }

  actions() {
    const [newest] = this.versions;
    const edit = () => {
      drafts.set(this.ticket, this.found.solution ?? newest?.text ?? "");
      this.tell(null);
      this.draw();
      this.place.querySelector("textarea").focus();
    };
    return el("div", { class: "row" },
      el("button", { onclick: edit }, this.found.solution || newest?.text ? "Corrigir solução" : "Escrever solução"),
      newest && canConfirm(newest) && el("button", { onclick: () => this.send("Correção confirmada.", "POST") }, "Confirmar correção"),
      this.found.revision && el("button", { class: "quiet", onclick: () => this.send("A solução original voltou a valer.", "DELETE") }, "Voltar à original"));
  }

  editor() {
    const area = el("textarea", { rows: 6, required: true, "aria-describedby": "solution-hint", oninput: () => drafts.set(this.ticket, area.value) },
      drafts.get(this.ticket));
    const save = (event) => {
      event.preventDefault();
      const most = MAX_CHARACTERS.toLocaleString("pt-BR");
      if (area.value.length > MAX_CHARACTERS) return this.tell(failed({ message: `O texto passa de ${most} caracteres. Encurte-o.` }));
      this.send("Solução salva. Ela já vale nas buscas.", "PUT", { text: area.value });
    };
    const cancel = () => {
      drafts.delete(this.ticket);
      this.tell(null);
      this.draw();
      this.place.querySelector(":scope > .row button").focus();
    };
    return el("form", { class: "stack", onsubmit: save },
      el("div", { class: "stack tight" },
        el("label", {}, "Nova solução", area),
        el("p", { id: "solution-hint", class: "muted small" }, "Nomes, documentos e senhas são mascarados ao salvar. Quem vê o caso verá este texto, inclusive o cliente.")),
      el("div", { class: "row" }, el("button", { class: "primary" }, "Salvar solução"), el("button", { type: "button", class: "quiet", onclick: cancel }, "Cancelar")));
  }

  history() {
    const row = ({ version, kind, text, by, at }, place) => {
      const isGone = text === null && kind !== "source";
      const restore = () => this.send(`A versão ${version} voltou a valer.`, "PUT", { restore: version });
      return el("li", {},
        el("div", { class: "stack tight" },
          facts(`Versão ${version}`, KINDS[kind], `por ${by}`, el("time", { datetime: at }, moment(at))),
          text && folded(text, 200),
          isGone && el("p", { class: "muted" }, "O texto já não está na base.")),
        place === 0
          ? el("span", { class: "badge" }, "atual")
          : !isGone && el("button", { class: "quiet", "aria-label": `Restaurar a versão ${version}`, onclick: restore }, "Restaurar"));
    };
    return el("details", {}, el("summary", {}, `Histórico (${this.versions.length})`), el("ul", { class: "bare listing" }, this.versions.map(row)));
  }
}

/** `waiting` is the text of a correction that is held back, which only a lead is given. */
function solutionView({ solution, revision, revised_at }, waiting) {
  if (revision === "held" && waiting) {
    return el("div", { class: "solution none stack tight" }, el("span", { class: "label" }, "Correção retida"), folded(waiting, 1500));
  }
  if (!solution) return el("p", { class: "solution none" }, revision ? HELD : "Este caso não tem solução registrada.");
  return el("div", { class: "solution stack tight" },
    el("div", { class: "row" },
      el("span", { class: "label" }, "Solução em vigor"),
      revision && [revisedBadge(), el("time", { class: "muted small", datetime: revised_at }, `em ${day(revised_at)}`)]),
    folded(solution, revision ? 1500 : 300));
}

function twinsToCheck(twins) {
  return twins.length > 0 && [
    twins.length > 1 ? " Estes casos iguais ainda dão a solução anterior; corrija-os ou aposente-os: " : " Este caso igual ainda dá a solução anterior; corrija-o ou aposente-o: ",
    withCommas(twins.map((each) => caseLink(each))), "."];
}

/** An article is shown above its case, and would go on giving the earlier answer. */
async function articlesToCheck(ticket) {
  const articles = await api(`/v1/articles?ticket=${ticket}`).catch(() => []); // The change itself was made.
  return articles.map((each) => [" O artigo ", el("a", { href: addressOf(each) }, cleaned(each.title)), " foi escrito deste caso e não mudou: confira-o também."]);
}

/** Names the kinds of data that saving masked, beyond the markers that were typed. */
function maskedIn(saved, typed) {
  const times = (text, name) => markersIn(text).filter((each) => each === name).length;
  const masked = [...new Set(markersIn(saved))].filter((name) => times(saved, name) > times(typed, name));
  return masked.length > 0 && ` Foi mascarado: ${masked.join(", ")}.`;
}
