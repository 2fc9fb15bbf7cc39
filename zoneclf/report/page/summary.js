// What the land is for: the overview at the top of the page, and the tables below the map.

const FIRST_ROWS = 15;
const unfolded = new Set(); // the tables that show all their rows

function shareParts(amounts) {
  return [...amounts]
    .filter(([, area]) => area > 0)
    .map(([{ name, colour }, area]) =>
      el("span", { title: name, style: { flexGrow: Math.ceil(area), background: colour } }),
    );
}

function headline({ area, count, classes }) {
  if (!count) return "No plan is in force here";
  const [first, second] = [...classes].filter(([each, size]) => isClass(each) && size > 0);
  if (!first) return area ? "The land has no classes yet" : "What the zones are for";
  const next = second ? `, and ${percent(second[1], area)} for ${second[0].name}` : "";
  return `${percent(first[1], area)} of the land${state.region ? ` in ${state.region.name}` : ""} is zoned for ${first[0].name}${next}`;
}

function classItem([each, area], total, at) {
  const filter = FILTERS.find((one) => one.class === each);
  const amount =
    area || !filter ? [el("b", {}, `${hectares(area)} ha`), ` ${percent(area, total)}`] : "takes no ground";
  const content = [swatch(each.colour), el("span.name", {}, each.name), el("span.amount", {}, amount)];
  const onclick = () => narrowTo(chosenFilter() === filter ? FILTERS[0] : filter);
  return el(
    "li",
    {},
    filter
      ? el("button", { id: `total-${at}`, "aria-pressed": chosenFilter() === filter, onclick }, content)
      : el("div", {}, content),
  );
}

function renderOverview() {
  const [totals, scope] = [totalsOf(zonesInScope()), entriesInScope().filter(inForce)];
  const { area, open, classes, statuses } = totals;
  const openEntries = scope.filter((entry) => entry.open).length;
  const where = !state.region && regionsInForce.length > 1 ? ` of ${counted(regionsInForce.length, "region")}` : "";
  // Overlaps that come only from sloppy drawing get a few words, and no place among the classes.
  const slivers =
    classes.get(CONTESTED) < area / 200 ? `, with ${hectares(classes.get(CONTESTED))} ha ${CONTESTED.name}` : "";
  if (slivers) classes.delete(CONTESTED);
  byId("headline").textContent = headline(totals);
  byId("extent").textContent =
    `${hectares(area)} hectares in ${counted(totals.count, "zone")}${where}${slivers}. Percentages are shares of this zoned land.`;
  fill(byId("shares"), shareParts(classes));
  fill(
    byId("classes"),
    [...classes].map((item, at) => classItem(item, area, at)),
  );
  byId("open-area").textContent = openEntries
    ? open
      ? `${hectares(open)} ha`
      : counted(openEntries, "entry", "entries")
    : "Nothing";
  byId("open-words").textContent = openEntries
    ? `${percent(open, area)} of the land, in ${WHOLE.format(openEntries)} of ${counted(scope.length, "legend entry", "legend entries")}`
    : "No legend entry is flagged.";
  const parts = Object.values(STATUSES)
    .map((status) => [status, statuses.get(status)])
    .filter(([, size]) => size);
  fill(byId("progress"), shareParts(parts));
  fill(
    byId("progress-key"),
    parts.map(([{ name, colour }, size]) => keyItem(colour, `${percent(size, area)} ${name}`)),
  );
  byId("start").textContent = openEntries ? "Check them" : "Look through the entries";
  byId("start").onclick = () => {
    narrowTo(FILTERS[openEntries ? 1 : 0]);
    showEntry(listed[0]);
    byId("list").focus({ preventScroll: true });
  };
}

// `cellsOf` gives an item's cells, of which the first heads the row. A long table says how many rows it holds back.
function renderTable(id, title, explanation, headers, items, cellsOf) {
  const shown = unfolded.has(id) ? items : items.slice(0, FIRST_ROWS);
  const row = ([head, ...cells]) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, head),
      cells.map((cell) => el("td", {}, cell)),
    );
  const unfold = () => unfolded.add(id) && renderTables();
  byId(id).hidden = !items.length;
  fill(
    byId(id),
    el("h2", {}, title),
    note(explanation),
    el(
      "div.scroll",
      { id: `${id}-table`, role: "group", "aria-label": title, tabindex: 0 },
      el(
        "table",
        {},
        el(
          "thead",
          {},
          el(
            "tr",
            {},
            headers.map((header) => el("th", { scope: "col" }, header)),
          ),
        ),
        el(
          "tbody",
          {},
          shown.map((item) => row(cellsOf(item))),
        ),
      ),
    ),
    shown.length < items.length &&
      el("button.button", { onclick: unfold }, `Show all ${WHOLE.format(items.length)} rows`),
  );
}

function showOnMap(choice, words) {
  return el("button.link", { onclick: () => (show(choice), goTo("review")) }, words);
}

function renderTables() {
  const all = totalsOf(zonesInForce);
  const columns = [...all.classes].filter(([, area]) => area > 0).map(([each]) => each);
  const byRegion = regionsInForce
    .map((region) => [showOnMap({ region }, region.name), totalsOf(region.zones)])
    .sort(([, a], [, b]) => b.area - a.area);
  const amount = (area) => (area ? hectares(area) : "–");
  renderTable(
    "by-region",
    "Hectares by region and class",
    "Each piece of ground counts once, under the plan in force. Overlays are not in these totals.",
    [
      "Region",
      "Shares of its land",
      "All land",
      "To check",
      ...columns.map(({ name, colour }) => [name, swatch(colour)]),
    ],
    byRegion.length > 1 ? [["All regions", all], ...byRegion] : [],
    ([name, { area, open, classes }]) => [
      name,
      el("div.shares.thin", { "aria-hidden": true }, shareParts(columns.map((each) => [each, classes.get(each)]))),
      el("b", {}, amount(area)),
      amount(open),
      ...columns.map((each) => amount(classes.get(each))),
    ],
  );

  const overlays = entriesInScope()
    .filter((entry) => inForce(entry) && entry.lead.isOverlay)
    .sort((a, b) => b.area - a.area);
  renderTable(
    "by-overlay",
    "Overlays",
    "They add rules on top of the base zones, and take no hectares from them.",
    ["Overlay", "Region", "Zones", "Hectares"],
    overlays,
    (entry) => [
      showOnMap({ entry }, joined(entry.symbol, shortened(entry.words, 80)) || UNNAMED),
      entry.region.name,
      WHOLE.format(entry.count),
      amount(entry.area),
    ],
  );

  const rezoned = changes.filter((change) => !state.region || change.region === state.region.name);
  renderTable(
    "by-change",
    "Rezonings",
    `Updates of the plans rezoned ${hectares(sum(rezoned, (change) => change.area_m2))} ha in ${counted(rezoned.length, "place")}.`,
    ["Recorded on", "Region", "From", "To", "Hectares"],
    rezoned,
    (change) => [
      showOnMap({ change }, dayInWords(change.changed_at)),
      change.region,
      changeSide(change, "old"),
      changeSide(change, "new"),
      amount(change.area_m2),
    ],
  );

  byId("tables").hidden = document.querySelector("[data-section=tables]").hidden = [...byId("tables").children].every(
    (card) => card.hidden,
  );
}
