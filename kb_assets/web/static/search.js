// The search page.
import { $, cleaned, el, fill, newestOnly, signedIn } from "./shell.js";
import words from "./words.js";

await signedIn();
const ask = newestOnly();

$("ask").onsubmit = async (event) => {
  event.preventDefault();
  try {
    const { suggestions } = await ask("/v1/suggestions", { body: { text: $("problem").value } });
    const cards = suggestions.map((each) =>
      el("article", { class: "card stack" }, el("h2", {}, cleaned(each.title, each.matched)), el("p", {}, cleaned(each.solution ?? each.excerpt))));
    fill($("answer"), cards.length ? cards : words.nothing_similar);
  } catch (failure) {
    fill($("answer"), el("p", { class: "notice bad", role: "alert" }, failure.message));
  }
};
