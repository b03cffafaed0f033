// Building elements, and bringing the page up to date without losing focus, a selection or what is being typed.

const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;
const EVENTS = ["onclick", "oninput", "onchange", "onsubmit"];

/** Control and direction-changing characters as escapes, so that a name cannot pass for another. */
export function visible(text) {
  return String(text).replace(INVISIBLE, (char) => `\\u{${char.codePointAt(0).toString(16)}}`);
}

/** h("a.button", {href}, "text"). A string only ever becomes a text node. `key` follows an element as it moves. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(properties)) {
    if (value === null || value === undefined || value === false) continue;
    if (name === "key" || EVENTS.includes(name)) element[name] = value;
    else if (name === "style") element.style.cssText = value;
    else element.setAttribute(name, value === true ? "" : name === "value" ? value : visible(value));
  }
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(child));
  }
  return element;
}

/** Makes the children of `parent` like those of `model`. */
export function update(parent, model) {
  const focused = document.activeElement;
  updateChildren(parent, model);
  if (focused !== document.activeElement && focused?.isConnected) focused.focus({ preventScroll: true });
}

function updateChildren(parent, model) {
  const identity = (node) => `${node.nodeName} ${node.key ?? ""}`;
  const spare = Map.groupBy(parent.childNodes, identity);
  const children = [...model.childNodes].map((wanted) => {
    const present = spare.get(identity(wanted))?.shift();
    return present ? updateNode(present, wanted) : wanted;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  children.forEach((child, at) => {
    if (parent.childNodes[at] !== child) parent.insertBefore(child, parent.childNodes[at] ?? null);
  });
}

function updateNode(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  const chosen = model.value;
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name) && name !== "open") node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) === value) continue;
    if (name === "style") node.style.cssText = value; // the policy forbids setting the attribute
    else node.setAttribute(name, value);
  }
  for (const name of EVENTS) node[name] = model[name];
  updateChildren(node, model);
  if (node.hasAttribute("data-follows") && node !== document.activeElement) node.value = chosen;
  return node;
}
