import { createElement, formatProbability, getElement, setFill } from "./dom.js";

// One class for each of the keys 1 to 9.
const maxChoiceCount = 9;

/**
 * Returns the classes to offer. While all of them have a key, each keeps its own. Otherwise the likeliest come first.
 * @param {string[]} classes lists every class, oldest first.
 * @param {string[]} preferred lists the selected classes, and then the predicted ones.
 * @param {string} filter is the text in the class finder. If no class has that name, it is offered last, as a new class.
 */
export function listChoices(classes, preferred, filter) {
  if (!filter && classes.length <= maxChoiceCount) {
    return classes;
  }
  const ranked = [...new Set([...preferred, ...classes])];
  if (!filter) {
    return ranked.slice(0, maxChoiceCount);
  }
  const lowerFilter = filter.toLowerCase();
  const exactMatches = ranked.filter((name) => name.toLowerCase() === lowerFilter);
  const matches = new Set([...exactMatches, ...ranked.filter((name) => name.toLowerCase().includes(lowerFilter))]);
  return [...[...matches].slice(0, maxChoiceCount - 1), ...(exactMatches.length ? [] : [filter])];
}

/**
 * @param {{name: string, prob: (number|undefined), isNew: boolean, isSelected: boolean}[]} choices
 * @param {boolean} showsKeys
 * @param {function(string): void} onChoose
 */
export function renderChoices(choices, showsKeys, onChoose) {
  const buttons = choices.map((choice, index) => {
    const note = choice.isNew ? "new class" : choice.prob === undefined ? "" : formatProbability(choice.prob);
    const button = createElement("button", "", createElement("span", "name", choice.name), createElement("span", "muted", note));
    if (showsKeys) {
      button.prepend(createElement("kbd", "", String(index + 1)));
    }
    button.title = choice.name;
    button.ariaPressed = String(choice.isSelected);
    button.addEventListener("click", () => onChoose(choice.name));
    return setFill(button, choice.prob ?? 0);
  });
  getElement("classes").replaceChildren(...buttons);
}
