// What the reader has chosen lives in the address, so that Back, reloading and bookmarks all work.

const chosen = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/** The present address with some choices changed. An empty value removes a choice. */
function addressWith(changes) {
  const choices = new URLSearchParams(location.hash.slice(1));
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") choices.delete(name);
    else choices.set(name, value);
  }
  return `#${choices}`;
}

const viewAddress = (view, changes) => addressWith({ view, call: null, turn: null, ...changes });
const callAddress = (call, turn) => addressWith({ view: "call", call, turn });

/** Change choices without leaving the view or adding to the history. */
function choose(changes) {
  history.replaceState(null, "", addressWith(changes));
  pointTabs();
}

/** Before a choice that Back is to undo. */
const addToHistory = () => history.pushState(null, "", location.href);

function pointTabs() {
  const current = chosen("view") === "call" ? "calls" : chosen("view") || "calls";
  for (const tab of document.querySelectorAll("nav [data-view]")) {
    tab.href = viewAddress(tab.dataset.view);
    tab.ariaCurrent = tab.dataset.view === current ? "page" : null;
  }
}

const announce = (text) => fill(document.getElementById("announcer"), text);
