import { createElement, formatPercent, getElement, setFill } from "./dom.js";

/**
 * @typedef {{labelledCount: number, accuracy: number, lowerBound: number, upperBound: number}} Estimate
 * @typedef {{task: {name: string, noun: string, multilabel: boolean, keywordClasses: ?string[]}, itemCount: number,
 *   labelledCount: number, classCounts: Object<string, number>, estimates: ?Estimate[], trend: string, isFitting: boolean, modelVersion: number,
 *   error: string}} Progress
 */

const trendTexts = {
  rising: "Still rising: more labels should help.",
  flat: "Level: the last third of the labels added under 2 points.",
  "": "Label more to see whether it is rising.",
};

/** @param {Estimate[]} estimates */
function renderChart(estimates) {
  getElement("chart").toggleAttribute("hidden", estimates.length < 2);
  if (estimates.length < 2) {
    return;
  }
  const [firstCount, lastCount] = [estimates[0].labelledCount, estimates.at(-1).labelledCount];
  const bottom = Math.min(0.9, ...estimates.map((estimate) => estimate.lowerBound));
  const listPoints = (key) =>
    estimates.map((estimate) => `${(300 * (estimate.labelledCount - firstCount)) / (lastCount - firstCount)},${(60 * (1 - estimate[key])) / (1 - bottom)}`);
  getElement("chart-line").setAttribute("points", listPoints("accuracy").join(" "));
  getElement("chart-interval").setAttribute("points", [...listPoints("upperBound"), ...listPoints("lowerBound").reverse()].join(" "));
}

/** Returns why there is no estimate. @param {Progress} progress */
function describeMissingEstimate(progress) {
  if (progress.labelledCount === progress.itemCount) {
    return `There is no unlabelled ${progress.task.noun} to estimate it for.`;
  }
  const hasEnoughLabels = progress.labelledCount >= 10 && Object.keys(progress.classCounts).length > 1;
  return hasEnoughLabels && progress.isFitting ? "Estimating…" : "An estimate needs ten labels, of two classes or more.";
}

/** @param {Progress} progress */
export function renderProgress(progress) {
  const estimates = progress.labelledCount < progress.itemCount ? (progress.estimates ?? []) : [];
  const last = estimates.at(-1);
  const interval = last && `${formatPercent(last.lowerBound)} to ${formatPercent(last.upperBound)}`;
  getElement("brief-progress").textContent =
    `${progress.labelledCount.toLocaleString("en")} labelled${last ? ` · expect ${formatPercent(last.accuracy)} (${interval})` : ""}`;
  getElement("task").textContent = progress.task.name === "default" ? "" : progress.task.name;
  getElement("fitting").textContent = progress.isFitting ? "refitting…" : "";
  getElement("accuracy").replaceChildren(
    createElement("strong", "", last ? formatPercent(last.accuracy) : "–"),
    createElement("span", "muted", last ? `${interval}, 90% interval` : ""),
  );
  renderChart(estimates);
  getElement("trend").textContent = last
    ? `On the unlabelled ${progress.task.noun}s. ${trendTexts[progress.trend]}`
    : describeMissingEstimate(progress);
  getElement("labelled-count").textContent =
    `${progress.labelledCount.toLocaleString("en")} of ${progress.itemCount.toLocaleString("en")} ${progress.task.noun}s labelled`;
  const counts = Object.entries(progress.classCounts).sort((a, b) => b[1] - a[1]);
  getElement("class-counts").replaceChildren(
    ...counts.flatMap(([name, count]) => [setFill(createElement("dt", "", name), count / counts[0][1]), createElement("dd", "", String(count))]),
  );
}
