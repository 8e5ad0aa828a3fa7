// An article as it is read: its text with headings, lists, rows and code, and its card in an answer.
import { facts, toClipboard, when } from "./parts.js";
import { announce, cleaned, count, el, fill, markersIn } from "./shell.js";

const LONGEST_UNFOLDED = 900;
const FENCED = /^ *```.*\n([^]*?)\n *``` *$/m;
const HEADING = /^#{1,6} +(.+)/;
const ITEM = /^( *)(?:[-*•]|(\d{1,5})[.)]) +(.*)/;
const LINK_OR_BOLD = /(https?:\/\/[^\s<>[\]()]*[^\s<>[\]().,;:!?](?![^\s[]*\[)|\*\*[^*\n]+\*\*)/;

export const addressOf = ({ id }) => `/artigos?artigo=${id}`;

const inline = (text) => text.split(LINK_OR_BOLD).map((part, n) => {
  if (n % 2 === 0) return cleaned(part);
  if (part.startsWith("**")) return el("strong", {}, cleaned(part.slice(2, -2)));
  return el("a", { href: part, target: "_blank", rel: "noopener noreferrer" }, part);
});

/** An indented line belongs to the item above it. Each step keeps the number that its writer gave it. */
function list(lines, level) {
  const [, indent, number] = lines[0].match(ITEM);
  const items = [];
  for (const line of lines) {
    const item = line.match(ITEM);
    if (item && item[1].length <= indent.length) items.push({ value: item[2], lines: [item[3]] });
    else items.at(-1).lines.push(line);
  }
  return el(number ? "ol" : "ul", {}, items.map(({ value, lines: [first, ...rest] }) => el("li", { value }, inline(first), blocks(rest, level))));
}

function table(lines) {
  const rows = lines.filter((line) => /[^\s|:-]/.test(line)).map((line) => line.replace(/^ *\|(.*)\| *$/, "$1").split("|"));
  return el("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": "Tabela" },
    el("table", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, inline(cell.trim())))))));
}

function blocks(lines, level) {
  const made = [];
  for (let at = 0, end; at < lines.length; at = end) {
    const taken = (goesOn) => {
      for (end = at + 1; end < lines.length && goesOn(lines[end]); ) end++;
      return lines.slice(at, end);
    };
    const line = lines[at];
    end = at + 1;
    if (HEADING.test(line)) made.push(el(`h${level}`, {}, inline(line.match(HEADING)[1])));
    else if (ITEM.test(line)) made.push(list(taken((next) => ITEM.test(next) || next.startsWith("  ")), level));
    else if (line.includes(" | ") && lines[end]?.includes("|")) made.push(table(taken((next) => next.includes("|"))));
    else if (line.trim()) {
      const paragraph = taken((next) => next.trim() && !HEADING.test(next) && !ITEM.test(next));
      made.push(el("p", { class: "text" }, inline(paragraph.map((each) => each.trim()).join("\n"))));
    }
  }
  return made;
}

/** `level` is that of the text's own headings. */
export function prose(text, level) {
  const parts = text.split(FENCED).map((part, n) => (n % 2 ? el("pre", {}, cleaned(part)) : blocks(part.split("\n"), level)));
  return el("div", { class: "prose", tabindex: -1 }, parts);
}

export function copyButton({ title, text }, state) {
  async function copy({ target }) {
    const copied = await toClipboard(`${title}\n\n${text.replace(/^(#{2,6} |```.*\n?)/gm, "")}`);
    const warning = markersIn(title + text).length ? " Antes de enviar, troque o que está entre colchetes: são dados mascarados." : "";
    announce(fill(state, copied ? `Artigo copiado.${warning}` : "O navegador não deixou copiar. Selecione o texto e copie-o.").textContent);
    target.focus();
  }
  return el("button", { class: "quiet", onclick: copy }, "Copiar artigo");
}

function card(article, me) {
  const isLong = article.text.length > LONGEST_UNFOLDED * 1.3;
  const body = el("div", { class: "stack tight" },
    prose(isLong ? `${article.text.slice(0, LONGEST_UNFOLDED).replace(/\s\S{0,40}$/, "")} …` : article.text, 4),
    isLong && el("p", {}, el("button", { class: "link", onclick: () => fill(body, prose(article.text, 4)).firstChild.focus({ preventScroll: true }) }, "Mostrar tudo")));
  const state = el("span", { class: "small muted" });
  return el("article", { class: "card article stack", "aria-label": `Artigo: ${article.title}` },
    el("header", { class: "stack tight" }, facts("Artigo", when("atualizado", article.updated_at)), el("h3", {}, cleaned(article.title))),
    body,
    el("footer", { class: "row" }, copyButton(article, state),
      me.client === null && el("a", { class: "button quiet", href: addressOf(article) }, "Abrir artigo"), state));
}

export function articlesIn({ articles, suggestions }, me) {
  return articles.length > 0 && el("section", { class: "stack", "aria-label": "Artigos" },
    el("div", { class: "stack tight" },
      el("h2", {}, count(articles.length, "artigo sobre isso", "artigos sobre isso")),
      !suggestions.length && el("p", { class: "muted small" }, "Nenhum caso resolvido chega perto o bastante.")),
    articles.map((each) => card(each, me)));
}
