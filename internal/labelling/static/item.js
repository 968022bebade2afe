import { createElement, formatProbability, getElement } from "./dom.js";

/**
 * @typedef {{class: string, prob: number}} Label
 * @typedef {{relation: string, title: string, class: string, isLabelled: boolean}} Neighbour
 * @typedef {{id: string, title: string, paragraphs: ?string[], fields: ?{name: string, value: string}[], neighbours: ?Neighbour[],
 *   labels: ?Label[], isLocked: boolean, predictions: ?Label[], reasons: ?string[]}} Item
 */

/**
 * Splits text into strings, and mark elements for the given lower-case words.
 * @param {string} text
 * @param {string[]} words
 */
function highlightWords(text, words) {
  // The text between two marks stays one node, since a node for each word slows the layout.
  const parts = [];
  let start = 0;
  for (const { 0: word, index } of text.matchAll(/[\p{L}\p{N}]+/gu)) {
    if (words.includes(word.toLowerCase())) {
      parts.push(text.slice(start, index), createElement("mark", "", word));
      start = index + word.length;
    }
  }
  return [...parts, text.slice(start)];
}

/** @param {Neighbour} neighbour */
function createNeighbourRow(neighbour) {
  const row = createElement("li", "", createElement("span", "muted", neighbour.relation), createElement("span", "name", neighbour.title));
  if (neighbour.class) {
    row.append(createElement("span", neighbour.isLabelled ? "badge labelled" : "badge", neighbour.class + (neighbour.isLabelled ? "" : "?")));
  }
  return row;
}

/**
 * @param {Item} item
 * @param {boolean} isFitting
 */
function createGuess(item, isFitting) {
  const [best] = item.predictions ?? [];
  if (item.labels?.length) {
    return [createElement("span", "muted", item.isLocked ? "Labelled in your table" : "Labelled"), item.labels.map((label) => label.class).join(", ")];
  }
  if (best) {
    return [createElement("span", "muted", "The model's guess"), `${best.class} · ${formatProbability(best.prob)}`];
  }
  return [createElement("span", "muted", isFitting ? "The model is being fitted" : "The model needs labels of two classes"), "No guess yet"];
}

/**
 * Leaves an unchanged guess alone, since a screen reader announces each replacement.
 * @param {?Item} item
 * @param {boolean} isFitting
 */
export function renderGuess(item, isFitting) {
  const guess = createElement("div", "", ...(item ? createGuess(item, isFitting) : []));
  if (guess.textContent !== getElement("guess").textContent) {
    getElement("guess").replaceChildren(...guess.childNodes);
  }
}

/**
 * @param {?Item} item
 * @param {string} emptyText is shown if there is no item.
 * @param {boolean} isFitting
 */
export function renderItem(item, emptyText, isFitting) {
  const reasons = item?.reasons ?? [];
  getElement("empty").hidden = item !== null;
  getElement("empty").textContent = emptyText;
  getElement("title").replaceChildren(...highlightWords(item?.title ?? "", reasons));
  getElement("item-id").textContent = item?.id ?? "";
  getElement("fields").replaceChildren(
    ...(item?.fields ?? []).flatMap((field) => [createElement("dt", "", field.name), createElement("dd", "", ...highlightWords(field.value, reasons))]),
  );
  getElement("text").replaceChildren(
    ...(item?.paragraphs ?? []).map((text) => Object.assign(createElement("p", "", ...highlightWords(text, reasons)), { dir: "auto" })),
  );
  getElement("neighbours").replaceChildren(...(item?.neighbours ?? []).map(createNeighbourRow));
  renderGuess(item, isFitting);
  getElement("reasons").replaceChildren(...reasons.map((reason) => Object.assign(createElement("li", "", reason), { title: reason })));
}
