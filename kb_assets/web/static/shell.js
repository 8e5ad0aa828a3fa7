// What every page shares: the key, calls to the API, elements and dates.
import words from "./words.js";

const KEY = "kb-key";
const EXPIRED = "kb-key-expired";
/** Where this tab keeps its searches, masked. They go with the key. */
export const SEARCHES = "kb-searches";
const LONGEST_WAIT_MS = 60_000;
const ROLES = { agent: "equipe", lead: "líder", officer: "encarregado de dados" };
// By the API's code, or else by status.
const FAILURES = {
  empty_question: "Descreva o problema antes de enviar.",
  question_held: "Não foi possível tirar os dados pessoais deste texto, e por isso ele não foi usado. Reescreva-o sem eles.",
  text_held: "Mesmo depois de mascarado, o texto parece trazer um dado pessoal ou uma senha, e por isso não foi guardado. Reescreva-o sem esse dado.",
  held_changed: "Há novidade neste chamado desde que você abriu a página, e por isso ele não foi liberado. Confira e decida de novo.",
  decision_waiting: "Outra decisão sobre este chamado já aguarda o processamento.",
  text_sensitive: "O texto parece falar de um dado sensível de alguém, como a saúde, e este caso não é só da equipe. Reescreva-o sem esse dado.",
  empty_solution: "Escreva a solução antes de salvar. Só dados mascarados não bastam.",
  solution_changed: "Outra pessoa mudou esta solução enquanto você a via, e por isso nada foi salvo. Confira a versão atual e tente de novo.",
  thread_changed: "A conversa mudou no helpdesk enquanto você a via, e por isso nada foi salvo. Confira-a e escolha de novo.",
  version_gone: "O texto desta versão já não está na base. Escreva a solução ou escolha outra mensagem.",
  no_title: "Falta o título.",
  no_text: "Falta o texto.",
  title_too_long: "O título passa de 200 caracteres. Encurte-o.",
  article_too_long: "O texto passa de 50.000 caracteres. Divida-o em mais de um artigo.",
  article_sensitive: "O artigo, ou o chamado de que ele veio, trata de dado pessoal sensível. Por isso fica só com a equipe.",
  article_hidden: "O chamado de que o artigo veio está fora da base. Enquanto ele não voltar, o artigo não pode ser alterado.",
  bad_audience: "Marque pelo menos um cliente.",
  no_such_customer: "Um dos clientes marcados não está mais na base. Recarregue a página.",
  unknown_format: "Formato não aceito. Use Markdown (.md), HTML, CSV ou Excel (.xlsx).",
  file_too_large: "O arquivo é grande demais. Divida-o, ou peça a quem administra a base que o importe.",
  unreadable_file: "Não foi possível ler o arquivo. Abra-o e salve-o de novo, sem senha.",
  empty_file: "O arquivo não traz nenhum artigo.",
  no_header: "Faltam os nomes das colunas. Chame-as de Título e Texto.",
  broken_quotes: "Há aspas que não se fecham, e as linhas se confundem. Abra o arquivo no Excel e salve-o de novo.",
  stray_cells: "A linha tem mais colunas que o cabeçalho. Ponha o texto entre aspas.",
  repeated_title: "Uma linha anterior tem o mesmo título, com outro texto. Mude um dos títulos.",
  edited_here: "O artigo foi editado aqui depois de importado, e a edição foi mantida. Para ficar com a versão do arquivo, exclua-o e importe de novo.",
  network: "Sem resposta do servidor. Confira a conexão e tente de novo.",
  401: "Esta chave não vale: está errada, foi revogada ou expirou.",
  403: "A sua chave não dá acesso a isto.",
  404: "Não encontrado. Pode ter saído da base ou não estar ao alcance da sua chave.",
  413: "O texto é longo demais. Deixe só a parte que descreve o problema e tente de novo.",
  422: "O pedido não foi aceito. Confira o que foi preenchido.",
  429: "Muitos pedidos em pouco tempo. Espere um minuto e tente de novo.",
  other: "O serviço não pode responder agora. Tente de novo em instantes; se continuar, avise quem administra a base.",
};

export const $ = (id) => document.getElementById(id);

/** `el("a", {href, class: "x", onclick}, "text", child, [more])`. A string is always text; null and false are left out. */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replaces an element's children, by the rules of `el`. */
export function fill(element, ...children) {
  const kept = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) kept.append(child);
  element.replaceChildren(kept);
  return element;
}

const MARKER = new RegExp(`\\[(${Object.keys(words.markers).join("|")})\\]`);
const WORD = /([\p{L}\p{N}]+(?:[-_.][\p{L}\p{N}]+)*)/u; // As the search cuts them.

/** The plain names of the markers in a cleaned text, in order. */
export const markersIn = (text) => text.split(MARKER).filter((_, n) => n % 2).map((name) => words.markers[name]);

/** A cleaned text as children for `el`: markers as chips, and the `matched` words highlighted. */
export function cleaned(text, matched = []) {
  const wanted = new Set(matched.map((word) => word.toLowerCase()));
  const highlighted = (part) =>
    part.split(WORD).map((word) => (wanted.has(word.toLowerCase()) ? el("mark", {}, word) : word));
  return text.split(MARKER).map((part, n) => {
    if (n % 2) return el("span", { class: "chip", title: "Dado mascarado" }, words.markers[part]);
    return wanted.size ? highlighted(part) : part;
  });
}

/** Tells a screen reader. */
export function announce(text) {
  $("announcer").textContent = text;
}

const formatter = (options) => (iso) => new Date(iso).toLocaleString("pt-BR", options);
export const day = formatter({ dateStyle: "short" });
export const moment = formatter({ dateStyle: "short", timeStyle: "short" });
export const count = (n, one, many) => `${n.toLocaleString("pt-BR")} ${n === 1 ? one : many}`;
export const percent = (share) => `${Math.round(100 * share)}%`;

const SECONDS = { year: 31_557_600, month: 2_629_800, day: 86_400, hour: 3600, minute: 60 };

/** "há 3 meses". */
export function ago(iso) {
  const seconds = (Date.now() - new Date(iso)) / 1000;
  const unit = Object.keys(SECONDS).find((each) => seconds >= SECONDS[each]);
  return unit ? new Intl.RelativeTimeFormat("pt-BR").format(-Math.floor(seconds / SECONDS[unit]), unit) : "agora";
}

/** Its message is for the reader, in Portuguese; `code` is the API's. */
export class Failure extends Error {
  constructor(code, status) {
    super(FAILURES[code] ?? FAILURES[status] ?? FAILURES.other);
    Object.assign(this, { code, status });
  }
}

// A ticket's id has 64 bits, which a JavaScript number would round. The API takes it back as a string.
const exactly = (_, value, context) => (Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value);

async function call(key, path, { body, method = body ? "POST" : "GET", file = false } = {}) {
  if (!/^[!-~]+$/.test(key ?? "")) throw new Failure("unauthorized", 401); // No header could carry it.
  const headers = { Authorization: `Bearer ${key}`, ...(body && { "Content-Type": "application/json" }) };
  let response, content;
  try {
    response = await fetch(path, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(LONGEST_WAIT_MS) });
    if (file && response.ok) return await response.blob();
    content = response.status === 204 ? null : JSON.parse(await response.text(), exactly);
  } catch {
    if (!response || response.ok) throw new Failure("network"); // Else a proxy's own error page: its status tells.
  }
  if (!response.ok) throw new Failure(content?.error?.code, response.status);
  return content;
}

/** `api("/v1/me")`, `api(path, {body})`, `api(path, {method})`. Throws a `Failure`; a 401 returns to sign-in. */
export async function api(path, options) {
  try {
    return await call(localStorage.getItem(KEY), path, options);
  } catch (failure) {
    if (failure.status !== 401) throw failure;
    sessionStorage.setItem(EXPIRED, "yes");
    signOut();
    return never();
  }
}

/** An `api` for one part of the page. A call that a newer one has overtaken never settles. */
export function newestOnly() {
  let newest;
  return async (path, options) => {
    const own = (newest = api(path, options));
    await Promise.allSettled([own]);
    return own === newest ? own : never();
  };
}

const never = () => new Promise(() => {});

// Reloading leaves nothing on the screen that the old key fetched.
function signOut() {
  localStorage.removeItem(KEY);
  startOver();
}

function startOver() {
  sessionStorage.removeItem(SEARCHES);
  location.reload();
}

function takeKeyFromLink() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return false;
  localStorage.setItem(KEY, key);
  sessionStorage.removeItem(SEARCHES);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

function askForKey() {
  if (sessionStorage.getItem(EXPIRED)) $("sign-in-error").textContent = FAILURES[401];
  sessionStorage.removeItem(EXPIRED);
  sessionStorage.removeItem(SEARCHES);
  $("sign-in").hidden = false;
  $("key").focus();
  return new Promise((resolve) => {
    $("sign-in").onsubmit = async (event) => {
      event.preventDefault();
      const key = $("key").value.trim();
      $("sign-in-error").textContent = "";
      try {
        resolve(await call(key, "/v1/me"));
        localStorage.setItem(KEY, key);
        $("sign-in").remove();
      } catch (failure) {
        $("sign-in-error").textContent = failure.message;
      }
    };
  });
}

function unavailable(why) {
  $("unavailable").hidden = false;
  $("unavailable-why").textContent = why;
  $("retry").onclick = () => location.reload();
  return never();
}

let admit;
/** What `signedIn` gives, for a module that is not a page's own script. */
export const admitted = new Promise((resolve) => (admit = resolve));

/** Waits for a key in force, shows the page, and gives what `/v1/me` says. */
export async function signedIn() {
  takeKeyFromLink();
  addEventListener("hashchange", () => takeKeyFromLink() && location.reload());
  addEventListener("storage", (event) => event.key === KEY && startOver()); // Another tab's doing.
  addEventListener("pageshow", (event) => event.persisted && location.reload()); // Back, perhaps after signing out.
  $("sign-out").onclick = signOut;
  $("skip").onclick = (event) => (event.preventDefault(), $("main").focus()); // Following it would add a step to Back.
  const me = await (localStorage.getItem(KEY) ? api("/v1/me").catch(({ message }) => unavailable(message)) : askForKey());
  $("who").textContent = [me.name, me.client ?? ROLES[me.role]].join(" · ");
  const isMine = ({ dataset }) => dataset.roles?.split(" ").includes(me.role) ?? true;
  for (const each of document.querySelectorAll("[data-signed-in], [data-roles]")) each.hidden = !isMine(each);
  if (isMine($("page"))) return admit(me), me;
  const start = document.querySelector("nav a:not([hidden])");
  // A colleague may have copied a case's address on a page that this key lacks.
  const isCase = new URLSearchParams(location.search).has("caso") && start?.pathname === "/";
  if (!start || !(isCase || location.pathname === "/")) return unavailable(FAILURES[403]);
  location.replace(start.href + (isCase ? location.search : ""));
  return never();
}
