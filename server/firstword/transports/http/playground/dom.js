// Text goes into the page only as text nodes and attribute values, never as markup.

export const $ = (selector) => document.querySelector(selector);

export const element = (tag, textContent = "", className = "") =>
  Object.assign(document.createElement(tag), { textContent, className });

// A screen reader announces a live region whenever it is written to.
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// Scrolls the box alone, since `scrollIntoView` would also take the page from someone typing.
export function centre(box, target) {
  const [outer, inner] = [box.getBoundingClientRect(), target.getClientRects()[0]];
  if (!inner || (inner.top >= outer.top && inner.bottom + inner.height <= outer.bottom)) return;
  box.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
}
