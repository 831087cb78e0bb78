// Building elements. A string only ever becomes a text node, so no name or content can become markup.

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, ...children);
}

/** Replace an element's children. Arrays are flattened, and what is false, null or empty is left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

/**
 * A button that ignores presses while its action runs. Unlike `disabled`, that keeps the keyboard's focus.
 * It also ignores the second half of a double click, whose first half may have put it under the pointer.
 */
export function actionButton(attributes, action, ...children) {
  const button = el("button", { type: "button", ...attributes }, ...children);
  button.addEventListener("click", async (event) => {
    if (event.detail > 1 || button.hasAttribute("aria-disabled")) return;
    button.setAttribute("aria-disabled", "true");
    try {
      await action();
    } finally {
      button.removeAttribute("aria-disabled");
    }
  });
  return button;
}

export const note = (...words) => el("p", { class: "note" }, words);

/** Make a change above what the person is looking at, without that moving. */
export function holdingStill(anchor, change) {
  const before = anchor?.getBoundingClientRect().top;
  change();
  if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - before);
}
