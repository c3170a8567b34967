// The keys of a call's view.

const KEY_PAUSE = 150; // ms between the steps of a held key: each rewrites the address, and browsers ration that

/** The view has no text field, so its keys work wherever the focus is. */
function onKeys(signal, actions) {
  let latest = 0;
  function act(event) {
    const action = actions[event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (event.repeat && event.timeStamp - latest < KEY_PAUSE) return;
    latest = event.timeStamp;
    action();
  }
  addEventListener("keydown", act, { signal });
}
