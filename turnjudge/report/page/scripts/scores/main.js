// Showing the view that the address names. A view returns its content, or {content, title, onShown}.

const VIEWS = new Map([
  ["calls", callsView],
  ["compare", compareView],
  ["trouble", troubleView],
  ["marks", marksView],
  ["call", callView],
]);
let leaving;

async function showView(event) {
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const main = document.querySelector("main");
  pointTabs();
  main.ariaBusy = "true";
  let view;
  try {
    view = await (VIEWS.get(chosen("view")) ?? callsView)(signal);
  } catch (error) {
    if (error.name !== "Error") reportError(error); // a fault of the page, not a missing call or file
    view = [heading("This cannot be shown", error.message)];
  }
  if (signal.aborted) return;
  fill(main, view.content ?? view).ariaBusy = "false";
  document.title = `${view.title ?? main.querySelector("h1").textContent} · turnjudge`;
  if (event) {
    scrollTo(0, 0);
    (main.querySelector(".last-opened a") ?? main.querySelector("h1")).focus();
  }
  view.onShown?.();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", showView);
showView();
