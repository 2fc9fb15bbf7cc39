// The list of legend entries. Only the rows in sight are in the document, so its length costs nothing.

const ROW_HEIGHT = 62;
const inForce = (entry) => entry.plan.in_force;

// An entry passes a filter if it has a zone that does. Entries that are not in force pass only their own.
const FILTERS = [
  { name: "All entries", passes: () => true },
  { name: "To check", passes: (zone) => zone.open },
  { name: "Reviewed", passes: (zone) => zone.review },
  {
    name: "Decided here",
    passes: (zone) => pending.label.has(zone) || QUESTIONS.some((question) => pending[question].has(zone.entry)),
  },
  { name: "Overlays", passes: (zone) => zone.isOverlay },
  { name: "Not in force", passes: () => true, outOfForce: true },
  ...[...data.classes, NO_CLASS].map((each) => ({
    name: each.name,
    passes: (zone) => zone.class === each && !zone.isOverlay,
    class: each,
  })),
];
const ORDERS = [
  { name: "Review order", compare: () => 0 },
  { name: "Largest first", compare: (a, b) => b.area - a.area },
  { name: "Least sure first", compare: (a, b) => a.confidence - b.confidence || 0 },
  { name: "By symbol", compare: (a, b) => collate(entryTitle(a), entryTitle(b)) },
  { name: "By class", compare: (a, b) => collate(a.lead.class.name, b.lead.class.name) },
  { name: "By region", compare: (a, b) => collate(a.region.name, b.region.name) },
];
const chosenFilter = () => FILTERS[byId("filter").value];
let listed = entries;
let zonesById = new Map(); // those whose id is what was searched for, by entry

// Search ignores case and accents. The collator also knows the letters that Unicode does not take apart, such as ł and ø.
const sameLetter = new Intl.Collator("en", { sensitivity: "base" }).compare;
const plainLetters = new Map();
function plainLetter(letter) {
  if (!plainLetters.has(letter))
    plainLetters.set(
      letter,
      [..."abcdefghijklmnopqrstuvwxyz", "ss", "ae", "oe"].find((plain) => !sameLetter(plain, letter)) ?? letter,
    );
  return plainLetters.get(letter);
}
const folded = (text) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036F]/g, "")
    .replace(/[\u00DF-\u024F]/g, plainLetter);

function searchText(entry) {
  const ids = data.dissolved ? [] : entry.zones.map((zone) => zone.zone_id);
  return (entry.searchText ??= folded(
    [entry.symbol, entry.name, entry.text, entry.region.name, entry.plan.name, ...ids].join("\n"),
  ));
}

// Gives the entries that hold every word: first those that have the query as their symbol or an id, then in their name.
function searched(candidates, query) {
  const [wanted, lower] = [folded(query), query.toLowerCase()];
  const words = wanted.split(/\s+/);
  const hasId = (zone) => zone.zone_id?.toLowerCase() === lower || `fid ${zone.fid}` === lower;
  zonesById = new Map((data.dissolved ? [] : zones.filter(hasId)).map((zone) => [zone.entry, zone]));
  const tiers = [[], [], [], []];
  for (const entry of candidates) {
    if (zonesById.has(entry) || entry.id.toLowerCase() === lower) tiers[1].push(entry);
    else if (
      words.every((word) => searchText(entry).includes(word) || entry.lead.class.name.toLowerCase().includes(word))
    ) {
      const [symbol, name] = (entry.searchTitle ??= [entry.symbol ?? "", entry.words].map(folded));
      tiers[symbol === wanted ? 0 : symbol.startsWith(wanted) || name.includes(wanted) ? 2 : 3].push(entry);
    }
  }
  return tiers.flat();
}

function updateList() {
  const [filter, query] = [chosenFilter(), byId("search").value.trim()];
  const outOfForce = filter.outOfForce || !zonesInScope().length;
  const passing = entriesInScope().filter((entry) => inForce(entry) !== outOfForce && entry.zones.some(filter.passes));
  zonesById = new Map();
  listed = (query ? searched(passing, query) : passing).sort(ORDERS[byId("order").value].compare);
  const all = entriesInScope().filter(inForce).length;
  byId("found").textContent =
    isNarrowed() && !outOfForce
      ? `${WHOLE.format(listed.length)} of ${WHOLE.format(all)}`
      : WHOLE.format(listed.length);
  byId("nothing").hidden = listed.length > 0;
  byId("list").hidden = !listed.length;
  byId("rows").style.height = `${listed.length * ROW_HEIGHT}px`;
}

const isNarrowed = () => chosenFilter() !== FILTERS[0] || byId("search").value.trim() !== "";

// The zones that the search and the filter leave, or null if they leave all.
function foundZones() {
  if (!isNarrowed()) return null;
  const { passes } = chosenFilter();
  return listed.flatMap((entry) => (zonesById.has(entry) ? [zonesById.get(entry)] : entry.zones.filter(passes)));
}

const reasonOf = (zone) => zone.review_reason ?? (zone.class === NO_CLASS ? "it has no class" : "low confidence");
const sizeOf = (entry) =>
  entry.area ? `${hectares(entry.area)} ha` : counted(entry.count, entry.lead.dimension === LINE ? "line" : "point");

function listRow(entry, place) {
  const { lead } = entry;
  const mixed = entry.zones.some((zone) => zone.class !== lead.class);
  const attributes = {
    id: `row-${entry.id}`,
    role: "option",
    "aria-selected": entry === state.entry,
    "aria-posinset": place + 1,
    "aria-setsize": listed.length,
  };
  return el(
    "div.row",
    {
      ...attributes,
      style: { top: `${place * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` },
      onclick: () => showEntry(entry),
    },
    swatch(lead.class.colour),
    el("span.title", {}, entry.symbol && el("b", {}, entry.symbol), " ", entry.words || (!entry.symbol && UNNAMED)),
    el("span.size", {}, sizeOf(entry)),
    el(
      "span.about",
      {},
      joined(
        lead.class.name + (mixed ? " and others" : ""),
        lead.isOverlay && "overlay",
        !state.region && regions.length > 1 && entry.region.name,
      ),
    ),
    entry.open && el("span.flag", {}, reasonOf(entry.open)),
    entry.decided && el("span.done", {}, lead.review === CANNOT_TELL ? CANNOT_TELL : "✓ reviewed"),
  );
}

function renderRows() {
  const list = byId("list");
  const first = Math.max(0, Math.floor(list.scrollTop / ROW_HEIGHT) - 5);
  const rows = listed.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 10);
  fill(
    byId("rows"),
    rows.map((entry, at) => listRow(entry, first + at)),
  );
  if (rows.includes(state.entry)) list.setAttribute("aria-activedescendant", `row-${state.entry.id}`);
  else list.removeAttribute("aria-activedescendant");
}

function scrollToChosenRow() {
  const [list, top] = [byId("list"), listed.indexOf(state.entry) * ROW_HEIGHT];
  if (top >= 0) list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + 2 * ROW_HEIGHT - list.clientHeight));
}

function showEntry(entry) {
  if (entry) show(zonesById.has(entry) ? choiceOf(zonesById.get(entry)) : openingOf(entry));
}

function stepEntry(steps) {
  const place = listed.indexOf(state.entry);
  showEntry(listed[place < 0 && Number.isFinite(steps) ? 0 : Math.max(0, Math.min(listed.length - 1, place + steps))]);
}

// Folds the texts for search a little at a time, so that neither opening the page nor the first search waits for it.
function prepareSearch(from = 0) {
  const until = performance.now() + 10;
  while (from < entries.length && performance.now() < until) searchText(entries[from++]);
  if (from < entries.length) setTimeout(prepareSearch, 0, from);
}

const filterOptions = (filters) => filters.map((filter) => new Option(filter.name, FILTERS.indexOf(filter)));
fill(
  byId("filter"),
  filterOptions(FILTERS.filter((filter) => !filter.class && !(filter.outOfForce && entries.every(inForce)))),
  el("optgroup", { label: "Class" }, filterOptions(FILTERS.filter((filter) => filter.class))),
);
fill(
  byId("order"),
  ORDERS.map(({ name }, at) => new Option(name, at)),
);
byId("list").onscroll = renderRows;
