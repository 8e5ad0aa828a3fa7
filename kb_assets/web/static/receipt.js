// A request's preview or receipt, in Portuguese. A code that it does not know gets a plain general word.
import { count, day, el, moment } from "./shell.js";

const MOST_TICKETS = 200;
const NOTES = {
  removed: "já retirada",
  removing: "retirada em andamento; abra este recibo de novo para conferir",
  left: "continua no helpdesk; apague-a lá",
};
const PLACES = { bruto: "texto original", limpo: "texto mascarado", pronto: "texto visível na busca", acesso: "nomes de clientes" };
const TABLES = {
  "bruto.pessoa": "cadastro de pessoas", "bruto.entrada_pessoa": "cadastro de pessoas", "servico.nome": "cadastro de pessoas",
  "servico.conversa": "conversa no chat", "servico.turno": "conversa no chat", "servico.caso_novo": "chamado novo do chat",
  "servico.whatsapp_contato": "contato do WhatsApp", "servico.whatsapp_remetente": "contato do WhatsApp", "servico.whatsapp_saida": "conversa no chat",
  "servico.pergunta": "pergunta feita à busca",
};
const BEYOND = [
  "No helpdesk, que esta base só lê: os chamados e o cadastro precisam ser eliminados lá.",
  "Em cópias de segurança avulsas e relatórios anteriores, até que sejam apagados. Se uma cópia for restaurada, a eliminação é refeita.",
  "No disco do banco de dados, fora do alcance de qualquer consulta, até que o espaço seja reutilizado.",
];

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const list = (items) => el("ul", {}, items.map((each) => el("li", {}, each)));
const part = (title, ...content) => el("div", { class: "stack tight" }, el("h3", {}, title), content);
const inWords = new Intl.ListFormat("pt-BR");

export const basis = (kinds, words) => inWords.format(kinds.map((kind) => words.counts[kind] ?? "outro dado"));

/** The parts of a preview or of a receipt. A receipt that has outlived its request has only its counts. */
export function described(result, erases, words) {
  const name = (ticket) => result.ticket_names?.[ticket] ?? String(ticket);
  const names = (tickets) => tickets.slice(0, MOST_TICKETS).map(name).join(", ")
    + (tickets.length > MOST_TICKETS ? ` e mais ${count(tickets.length - MOST_TICKETS, "chamado", "chamados")}` : "");
  const listed = (title, tickets, about) => tickets?.length > 0
    && part(title, about && el("p", { class: "muted small" }, about), el("p", {}, names(tickets)));
  const isDone = Boolean(result.receipt);
  return [
    verdict(result, erases, isDone),
    result.resumed && el("p", { class: "notice" }, "O atendimento foi interrompido e depois concluído. As listas abaixo são as da prévia."),
    counts(result.counts, erases ? (isDone ? "O que foi alcançado" : "O que será alcançado") : "O que a cópia traz", words),
    listed("Chamados removidos por inteiro", result.removed),
    listed(erases ? "Chamados com o nome ou os dados da pessoa" : "Chamados na cópia", result.tickets?.filter((each) => !result.removed?.includes(each))),
    listed("Chamados omitidos da cópia", result.tickets_left_out,
      "São de outro cliente, ou podem tratar de um homônimo. Leia-os no helpdesk e informe no campo Chamados os que forem dessa pessoa."),
    result.left?.length > 0 && left(result.left, isDone, name, words),
    result.recipients && result.outcome !== "nothing_found" && recipients(result.recipients, erases, names, words),
    result.notes?.length > 0 && part("Notas privadas no helpdesk", list(result.notes.map((note) =>
      `No chamado ${name(note.ticket)} (${note.destination}): ${isDone ? NOTES[note.state] ?? NOTES.removing : "será retirada"}.`))),
    erases && isDone && part("Onde ainda pode haver dados", list([
      ...(result.named_in_rules_file ? ["No arquivo de regras de limpeza, que cita a pessoa: peça a quem administra a base que a retire."] : []),
      ...(result.backup_days ? [`Nas cópias de segurança diárias, por mais ${count(result.backup_days, "dia", "dias")}, ou por mais tempo se as novas cópias falharem.`] : []),
      ...BEYOND,
    ])),
    !result.outcome && el("p", { class: "muted small" }, "Deste pedido, a base guarda só a data e as contagens."),
  ];
}

function verdict({ outcome, file, kept_until, counts }, erases, isDone) {
  const notice = (tone, ...text) => el("p", { class: `notice ${tone}` }, text);
  if (file) {
    return notice(outcome === "found" ? "good" : "", outcome === "found" ? "A cópia foi gravada em " : "Nada foi encontrado. A declaração que diz isso foi gravada em ",
      el("strong", {}, file), `, na pasta da base. Peça o arquivo a quem a administra e leia-o antes de entregar. Ele é apagado depois de ${day(kept_until)}, ou antes, se a pessoa for eliminada.`);
  }
  if (outcome === "nothing_found") {
    return notice("", "Nada na base corresponde a esses dados. ", isDone ? "O pedido ficou registrado e vale para as próximas cargas." : "Confira a grafia.");
  }
  if (!isDone) return null;
  return counts.places_left
    ? notice("bad", "Eliminação incompleta: foi registrada, mas uma segunda busca achou algo parecido com a pessoa.")
    : notice("good", "Eliminação concluída. Ela vale também para as próximas cargas.");
}

function counts(all, title, words) {
  const rows = new Map();
  for (const [key, label] of Object.entries(words.counts)) if (all[key]) rows.set(label, all[key]);
  const others = Object.entries(all).filter(([key]) => !(key in words.counts)).reduce((sum, [, n]) => sum + Number(n), 0);
  if (others) rows.set("outros registros", others);
  return rows.size > 0 && part(title, el("table", {}, el("tbody", {}, [...rows].map(([label, n]) =>
    el("tr", {}, el("th", { scope: "row" }, capital(label)), el("td", { class: "number" }, n.toLocaleString("pt-BR")))))));
}

function left(places, isDone, name, words) {
  const found = new Map(); // The layers repeat one text, so each message is told once.
  for (const { ticket, place, message, like } of places) {
    const [layer, table] = place.split(".");
    const where = TABLES[`${layer}.${table}`] ?? PLACES[layer] ?? "registros do serviço";
    const what = ticket == null ? "Fora dos chamados" : `Chamado ${name(ticket)}${message ? `, mensagem ${message}` : ""}`;
    const title = `${what}: parece ${inWords.format(like.map((kind) => words.counts[kind] ?? kind))}`;
    found.set(title, new Set([...(found.get(title) ?? []), where]));
  }
  return part(isDone ? "O que restou" : "O que restaria",
    el("p", { class: "muted small" }, "Pode ser outra pessoa, e por isso não é apagado. Leia no helpdesk; se for ela, inclua essa grafia ou o chamado em um pedido de eliminação."),
    list([...found].slice(0, MOST_TICKETS).map(([title, wheres]) => `${title} (${[...wheres].join("; ")}).`)),
    found.size > MOST_TICKETS && el("p", {}, `E mais ${count(found.size - MOST_TICKETS, "lugar", "lugares")}.`));
}

function recipients(all, erases, names, words) {
  if (!all.length) return part("Quem recebeu os textos", el("p", {}, "Não há registro de envio desses chamados a outro sistema."));
  return part(erases ? "Quem recebeu os textos e deve ser avisado (LGPD, art. 18, § 6º)" : "Quem recebeu os textos",
    list(all.map((each) => `${words.destinations[each.destination] ?? each.destination}: ${words.purposes[each.purpose] ?? "outra finalidade"}. `
      + `Último envio em ${moment(each.last_at)}. Chamados: ${names(each.tickets)}.`)));
}
