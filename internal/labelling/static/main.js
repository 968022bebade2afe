import { listChoices, renderChoices } from "./classes.js";
import { createElement, getElement } from "./dom.js";
import { renderGuess, renderItem } from "./item.js";
import { renderProgress } from "./progress.js";

const pollIntervalMs = 1000;
const listTitles = { errors: "Probably wrong", outliers: "Fits no class", confident: "By class", uncertain: "By class", search: "Search" };
const tab = crypto.randomUUID();
const finder = getElement("finder");
const classSelect = getElement("list-class");
const focusItem = () => getElement("item").focus({ preventScroll: true });

const state = {
  /** @type {?import("./progress.js").Progress} */
  progress: null,
  /** @type {?import("./item.js").Item} */
  item: null,
  classes: [],
  selectedClasses: new Set(),
  choices: [],
  finderIndex: 0,
  view: "queue",
  list: [],
  listIndex: 0,
  undoStack: [],
  isBusy: false,
};

/** @param {string} text */
function showMessage(text) {
  getElement("message").hidden = !text;
  getElement("message").textContent = text;
}

/** Returns the classes that have labels or keywords. */
function listStoredClasses() {
  return [...new Set([...(state.progress.task.keywordClasses ?? []), ...Object.keys(state.progress.classCounts)])];
}

/**
 * Calls the server, and shows the progress in its response. It throws an Error with the HTTP status as its cause.
 * @param {string} name
 * @param {Object} body
 */
async function callServer(name, body) {
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify({ tab, ...body }) }).catch(() => {
    throw new Error("The server does not answer, so nothing more is saved. Run probrel label again, and open its new URL.");
  });
  const result = await response.json().catch(() => ({ error: "The server rejected the request. Open the URL that probrel label printed." }));
  if (result.progress) {
    state.progress = result.progress;
    state.classes = [...new Set([...state.classes, ...listStoredClasses()])];
    renderProgress(result.progress);
  }
  if (result.error) {
    throw new Error(result.error, { cause: response.status });
  }
  return result;
}

/**
 * Runs one action at a time. A key that is pressed meanwhile is ignored, as it would apply to an item that was not seen.
 * @param {function(): Promise<void>} action
 */
async function runAction(action) {
  if (state.isBusy) {
    return;
  }
  state.isBusy = true;
  document.body.ariaBusy = "true";
  showMessage("");
  try {
    await action();
  } catch (error) {
    showMessage(error.message);
  } finally {
    state.isBusy = false;
    document.body.ariaBusy = "false";
    renderControls();
  }
}

function renderControls() {
  const { item, selectedClasses } = state;
  const filter = finder.value.trim();
  const probs = new Map((item?.predictions ?? []).map((prediction) => [prediction.class, prediction.prob]));
  state.choices = listChoices(state.classes, [...selectedClasses, ...probs.keys()], filter);
  const choices = state.choices.map((name, index) => ({
    name,
    prob: probs.get(name),
    isNew: !state.classes.includes(name),
    isSelected: filter ? index === state.finderIndex : selectedClasses.has(name),
  }));
  renderChoices(choices, !filter, chooseClass);
  getElement("accept-text").textContent = state.progress?.task.multilabel ? "Save" : "Accept";
  getElement("accept").disabled = selectedClasses.size === 0;
  getElement("skip").disabled = !item;
  getElement("undo").disabled = state.undoStack.length === 0;
  for (const button of document.querySelectorAll("[data-view]")) {
    button.ariaCurrent = String(button.dataset.view === state.view.replace("uncertain", "confident"));
  }
}

/** @param {?import("./item.js").Item} item */
function showItem(item) {
  const predictions = item?.predictions ?? [];
  const guesses = predictions.filter((prediction, rank) => rank === 0 || (state.progress.task.multilabel && prediction.prob >= 0.5));
  if (item?.id !== state.item?.id) {
    getElement("item").scrollTop = 0;
  }
  state.item = item;
  state.selectedClasses = new Set((item?.labels?.length ? item.labels : guesses).map((label) => label.class));
  const { task, isFitting } = state.progress;
  const completedText = `Every ${task.noun} has a label.${task.noun === "page" ? " To label the pages by other classes, run probrel label with --task NAME." : ""}`;
  renderItem(item, state.view === "queue" ? completedText : "This list is empty.", isFitting);
}

async function showNextInQueue(skippedID = "") {
  showItem((await callServer("next", { id: skippedID })).item);
}

/** @param {number} index */
async function showListEntry(index) {
  state.listIndex = Math.max(0, Math.min(state.list.length - 1, index));
  const entry = state.list[state.listIndex];
  const rows = state.list.map(({ id, title, note }, position) => {
    const button = createElement("button", "", createElement("span", "", title || id), createElement("span", "muted", note));
    button.ariaCurrent = String(position === state.listIndex);
    button.addEventListener("click", () => runAction(() => showListEntry(position)));
    return createElement("li", "", button);
  });
  getElement("list").replaceChildren(...rows);
  rows[state.listIndex]?.scrollIntoView({ block: "nearest" });
  showItem(entry ? (await callServer("item", { id: entry.id })).item : null);
}

const isClassView = (view) => view === "confident" || view === "uncertain";

/** @param {string} view */
async function showView(view) {
  const isByClass = isClassView(view);
  if (isByClass && !isClassView(state.view)) {
    const [selected] = state.selectedClasses;
    classSelect.replaceChildren(...state.classes.toSorted().map((name) => new Option(name, name, false, name === selected)));
  }
  state.view = view;
  getElement("list-panel").hidden = view === "queue";
  getElement("list-controls").hidden = !isByClass;
  getElement("list-title").textContent = listTitles[view] ?? "";
  getElement("list-order-text").textContent = view === "confident" ? "Most confident first" : "Least confident first";
  if (view === "queue") {
    return showNextInQueue();
  }
  const argument = isByClass ? classSelect.value : getElement("search").value;
  state.list = (await callServer("list", { view, argument })).list ?? [];
  await showListEntry(0);
  // runAction has ignored a class that was selected meanwhile.
  return isByClass && classSelect.value !== argument ? showView(view) : undefined;
}

/** Commits the classes as the item's labels, and only then moves on. @param {string[]} classes */
async function saveLabels(classes) {
  const { id, labels: previous } = state.item;
  const labels = classes.map((name) => ({ class: name, prob: 1 }));
  try {
    await callServer("label", { id, labels, previous });
  } catch (error) {
    if (error.cause === 409) {
      showItem((await callServer("item", { id })).item);
    }
    throw error;
  }
  state.undoStack.push({ id, labels: previous, previous: labels });
  if (state.view === "queue") {
    return showNextInQueue();
  }
  const entry = state.list.find((listed) => listed.id === id);
  if (entry) {
    entry.note = `labelled ${classes.join(", ")}`;
  }
  return showListEntry(state.listIndex + 1);
}

/** @param {string|undefined} name */
function chooseClass(name) {
  if (name === undefined || !state.item || state.isBusy) {
    return;
  }
  finder.value = "";
  focusItem();
  if (!state.progress.task.multilabel) {
    runAction(() => saveLabels([name]));
    return;
  }
  state.classes = [...new Set([...state.classes, name])];
  if (!state.selectedClasses.delete(name)) {
    state.selectedClasses.add(name);
  }
  renderControls();
}

function acceptSelection() {
  if (state.selectedClasses.size > 0) {
    runAction(() => saveLabels([...state.selectedClasses]));
  }
}

function skipItem() {
  runAction(() => (state.view === "queue" ? showNextInQueue(state.item?.id) : showListEntry(state.listIndex + 1)));
}

function undoLabel() {
  const change = state.undoStack.at(-1);
  if (!change) {
    return;
  }
  runAction(async () => {
    await callServer("label", change).catch((error) => {
      if (error.cause === 409) {
        state.undoStack.pop();
      }
      throw error;
    });
    state.undoStack.pop();
    state.classes = state.classes.filter((name) => listStoredClasses().includes(name));
    showItem((await callServer("item", { id: change.id })).item);
  });
}

const switchView = (view) => runAction(() => showView(view));
const reverseList = () => isClassView(state.view) && switchView(state.view === "confident" ? "uncertain" : "confident");
const moveInList = (offset) => state.view !== "queue" && runAction(() => showListEntry(state.listIndex + offset));

const keyActions = {
  enter: acceptSelection,
  s: skipItem,
  u: undoLabel,
  n: () => finder.focus(),
  "/": () => getElement("search").select(),
  q: () => switchView("queue"),
  w: () => switchView("errors"),
  o: () => switchView("outliers"),
  c: () => (isClassView(state.view) ? classSelect.focus() : switchView("confident")),
  r: reverseList,
  j: () => moveInList(1),
  k: () => moveInList(-1),
};

/** @param {KeyboardEvent} event */
function handleFinderKey(event) {
  const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (offset) {
    event.preventDefault();
    state.finderIndex = (state.finderIndex + offset + state.choices.length) % state.choices.length;
    renderControls();
  } else if (event.key === "Enter" && finder.value.trim()) {
    chooseClass(state.choices[state.finderIndex]);
  }
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) {
    return;
  }
  if (event.key === "Escape" || (event.key === "Enter" && event.target.matches("#search, select"))) {
    finder.value = "";
    focusItem();
    renderControls();
    if (event.key === "Enter" && event.target.id === "search") {
      switchView(event.target.value.trim() ? "search" : "queue");
    }
  } else if (event.target === finder) {
    handleFinderKey(event);
  } else if (!event.target.matches("input, select") && !(event.key === "Enter" && event.target.matches("button"))) {
    const action = /^[1-9]$/.test(event.key) ? () => chooseClass(state.choices[event.key - 1]) : keyActions[event.key.toLowerCase()];
    if (action) {
      event.preventDefault();
      // A key that is held down must not label items unseen.
      if (!event.repeat || "jk".includes(event.key)) {
        action();
      }
    }
  }
}

/** Updates the shown item if it has gained a prediction, and otherwise only the reason why it has none. */
function showFirstGuess(item) {
  if (item.predictions) {
    showItem(item);
    renderControls();
  } else {
    renderGuess(item, state.progress.isFitting);
  }
}

/** Shows new progress, and the first guess for an item that was shown before the model had one. */
async function pollServer() {
  try {
    const { progress } = await callServer("progress", {});
    if (progress.error) {
      showMessage(`The model could not be refitted: ${progress.error}`);
    }
    if (state.item && !state.item.predictions && state.selectedClasses.size === 0) {
      const shown = state.item;
      const { item } = await callServer("item", { id: shown.id });
      if (state.item === shown && !state.isBusy && state.selectedClasses.size === 0) {
        showFirstGuess({ ...item, labels: shown.labels });
      }
    }
  } catch (error) {
    showMessage(error.message);
  }
  setTimeout(pollServer, pollIntervalMs);
}

document.addEventListener("keydown", handleKey);
finder.addEventListener("input", () => {
  state.finderIndex = 0;
  renderControls();
});
for (const [id, action] of Object.entries({ accept: acceptSelection, skip: skipItem, undo: undoLabel, "list-order": reverseList })) {
  getElement(id).addEventListener("click", action);
}
for (const button of document.querySelectorAll("[data-view]")) {
  button.addEventListener("click", () => switchView(button.dataset.view));
}
// A button that kept the focus would take the next Enter, which is the key for Accept.
for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", focusItem);
}
classSelect.addEventListener("change", () => switchView(state.view));
focusItem();
await switchView("queue");
setTimeout(pollServer, pollIntervalMs);
