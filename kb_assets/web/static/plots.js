// The two charts of an investigation: tickets by week, and confidence by step.
import { day, el, percent } from "./shell.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [720, 180, 44, 712, 12, 156];

function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

const level = (y, kind, name) => [
  svg("line", { class: kind, x1: LEFT, x2: RIGHT, y1: y, y2: y }),
  svg("text", { x: LEFT - 6, y: y + 4, "text-anchor": "end" }, name),
];
const below = (x, name, anchor = "middle") => svg("text", { x, y: HEIGHT - 6, "text-anchor": anchor }, name);

function figure(title, summary, ...marks) {
  const plot = svg("svg", { class: "plot", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": summary }, marks);
  return el("figure", { class: "card stack" }, el("h3", {}, title),
    el("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": title }, plot),
    el("figcaption", { class: "muted small" }, summary));
}

export function weeksChart(weeks, hasSubject) {
  const most = Math.max(1, ...weeks.map((week) => week.tickets));
  const y = (tickets) => BOTTOM - ((BOTTOM - TOP) * tickets) / most;
  const step = (RIGHT - LEFT) / weeks.length;
  const bar = (n, tickets, kind) =>
    svg("rect", { class: kind, x: LEFT + n * step + 2, width: step - 4, y: y(tickets), height: BOTTOM - y(tickets) });
  const ending = (week) => day(`${week.end}T12:00`);
  const last = weeks.at(-1);
  const bars = weeks.map((week, n) =>
    svg("g", {}, svg("title", {}, `Semana até ${ending(week)}: ${week.tickets}`), bar(n, week.tickets, "everything"),
      week.of_the_cause && bar(n, week.of_the_cause, "cause")));
  const part = last.of_the_cause == null ? "" : ` Em destaque, os da causa: ${last.of_the_cause}.`;
  return figure(`Chamados ${hasSubject ? "do assunto " : ""}por semana`, `${hasSubject ? "Só os que tratam do assunto, abertos" : "Abertos"} e fechados, pela data de abertura. Na semana examinada: ${last.tickets}.${part}`,
    level(BOTTOM, "rule", "0"), level(TOP, "rule", String(most)), bars,
    below(LEFT, ending(weeks[0]), "start"), below(RIGHT, ending(last), "end"));
}

export function confidenceChart(trail, threshold) {
  const y = (confidence) => BOTTOM - (BOTTOM - TOP) * confidence;
  const x = (n) => LEFT + ((RIGHT - LEFT) * (n + 0.5)) / trail.length;
  const course = trail.map((step, n) => (n ? `H${x(n)}V${y(step.confidence)}` : `M${x(0)},${y(step.confidence)}`)).join("");
  const points = trail.map((step, n) => [
    svg("circle", { class: "cause", cx: x(n), cy: y(step.confidence), r: 4 }, svg("title", {}, `${step.action_text}: ${percent(step.confidence)}`)),
    below(x(n), String(step.step)),
  ]);
  return figure("Confiança a cada passo", `Terminou em ${percent(trail.at(-1).confidence)}. A linha tracejada é o limiar, de ${percent(threshold)}.`,
    level(BOTTOM, "rule", "0%"), level(y(threshold), "threshold", percent(threshold)), svg("path", { class: "course", d: course }), points);
}
