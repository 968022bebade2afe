// Every string from the database reaches the page as a text node, never as markup.

/** @param {string} id */
export const getElement = (id) => document.getElementById(id);

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node|string)} children
 */
export function createElement(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** @param {number} fraction */
export const formatPercent = (fraction) => `${Math.round(100 * fraction)}%`;

/**
 * Formats a prediction, which is never shown as certain.
 * @param {number} prob
 */
export const formatProbability = (prob) => (prob > 0.99 ? ">99%" : prob < 0.01 ? "<1%" : formatPercent(prob));

/**
 * Sets the width of an element's background bar.
 * @param {HTMLElement} element
 * @param {number} fraction
 */
export function setFill(element, fraction) {
  element.style.setProperty("--fill", formatPercent(fraction));
  return element;
}
