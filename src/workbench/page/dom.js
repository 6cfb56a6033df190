// Builds elements, and reconciles the live DOM with them without disturbing what is being typed.

/** @import { Child, SelectOption } from "./types.js" */

const HANDLERS = ["onclick", "oninput", "onchange", "onblur", "onload", "onkeydown", "onclose"];
/** Once an element is mounted, only the user or a handler changes these. */
const UNMANAGED_ATTRIBUTES = ["open", "style"];

/** @type {WeakMap<Element, string>} The value that each control was last rendered with. */
const renderedValues = new WeakMap();
/** @type {WeakMap<Element, unknown[]>} The dependencies of each memoised element. */
const memoKeys = new WeakMap();
/** @type {Map<Element, Element>} Each placeholder, with the memoised element that it stands for. */
const placeholders = new Map();

/**
 * An element. `tag` may end in classes, as in `p.note`. Strings among the children stay text.
 * @param {string} tag
 * @param {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} attributes
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  // A missing child becomes an empty text node, so that its siblings keep their indices.
  for (const child of children.flat()) element.append(child || "");
  for (const [key, value] of Object.entries(attributes)) {
    if (key === "value" && name !== "option") {
      renderedValues.set(element, String(value));
    } else if (typeof value === "function") {
      Object.assign(element, { [key]: value });
    } else if (value !== false && value !== null && value !== undefined) {
      element.setAttribute(key, value === true ? "" : String(value));
    }
  }
  if (renderedValues.has(element)) Object.assign(element, { value: renderedValues.get(element) });
  return element;
}

/**
 * Documentation, as HTML that the server has sanitised.
 * @param {string} html
 * @param {string} [id]
 */
export function prose(html, id) {
  return html ? Object.assign(h("div.prose", { id }), { innerHTML: html }) : null;
}

/** @param {SelectOption[]} choices */
export function options(choices) {
  return choices.map(({ label, text }) => h("option", { value: text }, label));
}

/**
 * A list to choose from.
 * @param {string} id
 * @param {Child[]} entries
 * @param {string} value
 * @param {(text: string) => void} choose
 * @param {Record<string, string | undefined>} attributes
 */
export function select(id, entries, value, choose, attributes = {}) {
  return h(
    "select",
    { id, value, onchange: (event) => choose(event.target.value), ...attributes },
    entries,
  );
}

/**
 * A box for an expression.
 * @param {string} id
 * @param {string} value
 * @param {(text: string) => void} onInput
 * @param {Record<string, string | undefined>} attributes
 */
export function textBox(id, value, onInput, attributes = {}) {
  const verbatim = {
    type: "text",
    spellcheck: "false",
    autocomplete: "off",
    autocapitalize: "off",
  };
  return h("input", {
    id,
    value,
    ...verbatim,
    oninput: (event) => onInput(event.target.value),
    ...attributes,
  });
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function labelled(label, control) {
  return h("div.labelled", {}, h("label", { for: control.id }, label), control);
}

/**
 * Downloads a file generated in the browser.
 * @param {string} name
 * @param {BlobPart} contents
 */
export function download(name, contents) {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * A memoised subtree, rebuilt only when one of `deps` changes identity.
 * @param {string} id
 * @param {unknown[]} deps
 * @param {() => Child} build
 */
export function memo(id, deps, build) {
  const [shown, fresh] = [document.getElementById(id), h("div", { id })];
  if (shown && memoKeys.get(shown)?.every((dep, at) => dep === deps[at]))
    placeholders.set(fresh, shown);
  else fresh.append(build() || "");
  memoKeys.set(fresh, deps);
  return fresh;
}

/**
 * Patches the contents of `root` to match `children`.
 * @param {Element} root
 * @param {...Child} children
 */
export function render(root, ...children) {
  patchChildren(root, h("div", {}, children));
  // A placeholder is mounted only when an ancestor of its element has been replaced.
  for (const [placeholder, element] of placeholders)
    if (placeholder.isConnected) placeholder.replaceWith(element);
  placeholders.clear();
}

/**
 * Patches the children of `shown` to match those of `wanted` by index, reusing elements.
 * @param {Element} shown
 * @param {Element} wanted
 */
function patchChildren(shown, wanted) {
  const [oldNodes, newNodes] = [[...shown.childNodes], [...wanted.childNodes]];
  oldNodes.slice(newNodes.length).forEach((old) => old.remove());
  newNodes.forEach((fresh, position) => {
    const old = oldNodes[position];
    if (!old) {
      shown.append(fresh);
    } else if (old instanceof Element && fresh instanceof Element && isSameKind(old, fresh)) {
      patch(old, fresh);
    } else if (fresh instanceof Element || !old.isEqualNode(fresh)) {
      old.replaceWith(fresh);
    }
  });
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function isSameKind(old, fresh) {
  return old.tagName === fresh.tagName && old.id === fresh.id && !(old instanceof SVGElement);
}

/**
 * @param {Element} shown
 * @param {Element} wanted
 */
function patch(shown, wanted) {
  if (placeholders.has(wanted)) return;
  const deps = memoKeys.get(wanted);
  if (deps) memoKeys.set(shown, deps);
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (UNMANAGED_ATTRIBUTES.includes(name) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
  for (const name of HANDLERS) Reflect.set(shown, name, Reflect.get(wanted, name));
  patchChildren(shown, wanted);

  if (shown instanceof HTMLInputElement) shown.checked = wanted.hasAttribute("checked");
  const value = renderedValues.get(wanted);
  if (value === undefined) return;
  const isTypedIn = shown === document.activeElement && !(shown instanceof HTMLSelectElement);
  const isHalfTyped = isTypedIn && value === renderedValues.get(shown);
  if (!isHalfTyped && Reflect.get(shown, "value") !== value) Object.assign(shown, { value });
  renderedValues.set(shown, value);
}
