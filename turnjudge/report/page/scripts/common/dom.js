// Making elements. Strings only ever become text nodes or attribute values, so no input is read as markup.

const SVG_TAGS = new Set(["svg", "path", "line", "circle", "rect", "text", "title"]);

/** An element from "tag.class.class", optional attributes and handlers, and children. Empty children are skipped. */
function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/** A labelled drop-down list of [value, text] options. */
function choice(label, options, chosen, onChoose) {
  const select = h(
    "select",
    { "aria-label": label, onchange: () => onChoose(select.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
  return h("label.field", h("span", label), select);
}

/** A list of [name, value] pairs, without those that have no value. */
function pairs(entries) {
  const known = entries.filter(([, value]) => value != null);
  return (
    known.length > 0 &&
    h(
      "dl.pairs",
      known.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
    )
  );
}

const emptyNote = (title, ...text) => h("div.empty", h("strong", title), h("p", text));
const heading = (title, ...text) => h("header.heading", h("h1", { tabindex: -1 }, title), h("p", text));
