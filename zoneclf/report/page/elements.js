// Builds elements and words numbers. A plan's words reach the page only as text nodes, never as markup.

const byId = (id) => document.getElementById(id);

// `attributes` may hold event handlers, such as `onclick`. Children that are null, false or empty are left out.
function el(tagAndClasses, attributes, ...children) {
  const [tag, ...classNames] = tagAndClasses.split(".");
  const made = document.createElement(tag);
  if (classNames.length) made.className = classNames.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) made[name] = value;
    else if (name === "style") Object.assign(made.style, value);
    else if (value !== undefined && value !== null) made.setAttribute(name, value);
  }
  return fill(made, children);
}

// Replaces an element's children. If the focus was among them, it moves to the successor that has the same id.
function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement;
  const content = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child) content.append(child);
  parent.replaceChildren(content);
  if (focused && !focused.isConnected)
    (byId(focused.id || "none") ?? parent.closest("[tabindex]")).focus({ preventScroll: true });
  return parent;
}

const swatch = (colour) => el("span.swatch", { style: { background: colour } });
const keyItem = (colour, ...words) => el("li", {}, swatch(colour), words);
const note = (...words) => el("p.note", {}, words);
const joined = (...parts) => parts.filter(Boolean).join(" · ");

const [WHOLE, TENTHS, HUNDREDTHS] = [0, 1, 2].map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);
const counted = (count, one, many = `${one}s`) => `${WHOLE.format(count)} ${count === 1 ? one : many}`;

function hectares(squareMetres) {
  const amount = squareMetres / 1e4;
  if (amount > 0 && amount < 0.005) return "<0.01";
  return (amount >= 99.95 || !amount ? WHOLE : amount >= 0.995 ? TENTHS : HUNDREDTHS).format(amount);
}

// Only nothing reads as 0%, and only all as 100%.
function percent(part, whole = 1) {
  const share = whole ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.05) return "<0.1%";
  if (share >= 99.95 && share < 100 - 1e-9) return ">99.9%";
  return `${((share > 0 && share < 9.95) || (share >= 99.5 && share < 99.95) ? TENTHS : WHOLE).format(share)}%`;
}

const dayInWords = (day) => new Date(`${day}T12:00`).toLocaleDateString("en-GB", { dateStyle: "long" });
const collate = new Intl.Collator(undefined, { numeric: true }).compare;
const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);
