// The chat's option buttons. A press counts only if it can have been meant for the options that are there.
import { $, el, fill } from "./shell.js";

// A second click lands on a valid new option, so no id can stop it, and asking again would cost everyone a step.
// Longer than a double click or a double tap, and shorter than reading a new question.
const SETTLE_MS = 800;
const CHANGED = "As opções mudaram. Confira e escolha de novo.";
const BUSY = "Uma escolha por vez: confira a resposta.";

/** Gives `show(options, isBusy, hasMoved)`. `choose` gets a press that counts, and `explain` the reason when one does not. */
export function optionButtons(choose, explain) {
  const group = $("options");
  let drawn, settling, isBusy;
  let isHeld = false;
  let pointer = null; // The press of a finger or a mouse that is under way.

  group.addEventListener("pointerdown", () => (pointer = { isEarly: isHeld }));
  // It ends with its click, which comes after `pointerup`.
  for (const type of ["click", "pointercancel", "keydown"]) addEventListener(type, () => (pointer = null));

  function mark(held) {
    isHeld = held;
    for (const button of group.children) button.setAttribute("aria-disabled", held);
  }

  /** Each refused press starts the pause again, so a run of impatient clicks never reaches the next prompt. */
  function hold() {
    clearTimeout(settling);
    mark(true);
    if (pointer) pointer.isEarly = true;
    if (!isBusy) settling = setTimeout(mark, SETTLE_MS, false);
  }

  function press(event, option) {
    // `detail` counts the clicks of one gesture, by the system's own idea of a double click.
    if (isHeld || pointer?.isEarly || event.detail > 1) {
      if (event.detail !== 2) explain(isBusy ? BUSY : CHANGED);
      return hold();
    }
    // On the group, another Enter presses nothing, and Tab leads to the next prompt's first option.
    group.focus({ preventScroll: true });
    choose(option);
  }

  return function show(options, busy, hasMoved) {
    const isNew = drawn !== (drawn = JSON.stringify(options));
    if (isNew) {
      const hadFocus = group.contains(document.activeElement);
      if (!isBusy && (pointer || group.querySelector(":focus"))) explain(CHANGED);
      fill(group, options.map((option) => el("button", { type: "button", onclick: (event) => press(event, option) }, option.shown)));
      if (hadFocus) group.focus({ preventScroll: true });
    }
    const hasTurned = isBusy !== (isBusy = busy);
    if (isNew || hasMoved || hasTurned) hold();
  };
}
