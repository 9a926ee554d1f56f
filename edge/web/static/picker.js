// An IPA keyboard for any text field.

import { button, fill, h } from "./elements.js";

const GROUPS = {
  Vowels: "i y ɨ ʉ ɯ u ɪ ʏ ʊ e ø ɘ ɵ ɤ o ə ɛ œ ɜ ɞ ʌ ɔ æ ɐ a ɶ ɑ ɒ",
  Stops: "p b t d ʈ ɖ c ɟ k ɡ q ɢ ʡ ʔ t͡s d͡z t͡ʃ d͡ʒ k͡p ɡ͡b ɓ ɗ ʄ ɠ ʛ ʘ ǀ ǃ ǂ ǁ",
  Fricatives: "ɸ β f v θ ð s z ʃ ʒ ʂ ʐ ɕ ʑ ç ʝ x ɣ χ ʁ ħ ʕ ʜ ʢ h ɦ ɬ ɮ ʍ ɧ",
  Sonorants: "m ɱ n ɳ ɲ ŋ ɴ ʙ r ʀ ⱱ ɾ ɽ ɺ ʋ ɹ ɻ j ɥ ɰ w l ɫ ɭ ʎ ʟ",
  Marks: "ː ˑ ʰ ʱ ʼ ʷ ʲ ˠ ˤ ˀ ⁿ ˡ ˞ ̃ ̰ ̤ ̥ ̬ ̪ ̺ ̻ ̼ ̩ ̯ ̚ ̆ ̟ ̠ ̝ ̞ ̘ ̙ ̹ ̜ ̈ ̽ ͡",
  Tones: "˥ ˦ ˧ ˨ ˩ ̋ ́ ̄ ̀ ̏ ̌ ̂ ꜛ ꜜ ˈ ˌ",
};

export const ipaInput = (properties = {}) =>
  h("input.ipa", { autocomplete: "off", autocapitalize: "off", spellcheck: false, maxLength: 2000, ...properties });

/** With `replacing`, the first letter that is picked takes the place of the label, and a mark is added to it. */
export function picker(input, { replacing = false, open = false } = {}) {
  const [groups, keys] = [h("div.row.groups"), h("div.keys")];
  let given = replacing ? input.value : null;

  function type(symbol) {
    if (input.value === given && !/^[\p{M}\p{Lm}\p{Sk}]/u.test(symbol)) input.value = "";
    if (symbol) input.setRangeText(symbol, input.selectionStart, input.selectionEnd, "end");
    else input.value = input.value.normalize("NFD").slice(0, -1);
    given = null;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function show(group) {
    sessionStorage.group = group;
    fill(groups, Object.keys(GROUPS).map((name) => button(name, () => show(name), "", { "aria-pressed": name === group })));
    fill(keys,
      GROUPS[group].split(" ").map((symbol) => button(symbol.replace(/^\p{M}/u, "◌$&"), () => type(symbol))),
      button("‹×", () => ((given = null), type("")), "", { "aria-label": "Delete the last symbol" }));
  }

  show(sessionStorage.group ?? "Vowels");
  return h("details.picker", { open }, h("summary", "IPA keys"), groups, keys);
}
