// Ties the parts together: every change of the state goes through `show`, which renders all of them from it.

const isNarrowScreen = () => matchMedia("(max-width: 760px)").matches;

function goTo(id) {
  byId(id).scrollIntoView();
  byId(id).focus({ preventScroll: true });
}

function address() {
  const parts = {
    region: state.region?.name,
    entry: state.entry?.id,
    zone: state.zone?.fid,
    rezoning: state.change?.fid,
    map: state.together ? "one" : undefined,
  };
  return `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value !== undefined))}`;
}

function showAddress() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const [entry, zone] = [entryById.get(parts.get("entry")), zoneByFid.get(Number(parts.get("zone")))];
  const change = changes.find(({ fid }) => fid === Number(parts.get("rezoning")));
  const choice = zone && zone.entry === entry ? choiceOf(zone) : { entry };
  show(
    { region: regionByName.get(parts.get("region")) ?? null, together: parts.has("map"), change, ...choice },
    { remember: false, changed: true },
  );
}

// Shows a choice. The entry, zone or rezoning that it does not name is closed, and the region follows what is opened.
// `changed` says that more than the choice differs from what is on the screen, as after a decision.
function show(choice, { moveMap = true, remember = true, changed = false } = {}) {
  const before = { ...state };
  Object.assign(state, { entry: null, zone: null, change: null }, choice);
  const home = state.entry?.region ?? regionByName.get(state.change?.region);
  if (state.region && home) state.region = home;
  if (remember) {
    // Stepping from entry to entry leaves no trail, so Back leads to the view before the review.
    const isStep =
      before.region === state.region && before.together === state.together && (before.entry || before.change);
    if (address() !== (location.hash || "#")) history[isStep ? "replaceState" : "pushState"](null, "", address());
  }
  byId("region").value = state.region ? regions.indexOf(state.region) : "";
  if (before.region !== state.region) byId("list").scrollTop = 0;
  if (changed || before.region !== state.region) renderTotals();
  renderDetails();
  if (before.entry !== state.entry || before.zone !== state.zone) byId("details").scrollTop = 0;
  renderMapControls();
  scrollToChosenRow();
  renderRows();
  // On a phone the details cover the lower part of the screen, so the map is brought into the upper part.
  if (home && isNarrowScreen()) byId("frame").scrollIntoView();
  if (moveMap) fitChosen();
  repaintMap();
}

function renderTotals() {
  updateList();
  renderOverview();
  renderTables();
  renderSaveButton();
  repaintMap(true);
}

function listChanged() {
  byId("list").scrollTop = 0;
  updateList();
  renderOverview();
  show({}, { moveMap: Boolean(chosenShapes()) });
}

function narrowTo(filter) {
  byId("search").value = "";
  byId("filter").value = FILTERS.indexOf(filter);
  listChanged();
  goTo("review");
}

let toastTimer;
function toast(words, canUndo) {
  const warning = !storageWorks && " This browser keeps nothing, so save before you leave.";
  fill(
    byId("toast"),
    el("span", {}, words, warning),
    canUndo && el("button.link", { id: "undo", onclick: undo }, "Undo"),
  );
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").contains(document.activeElement) || fill(byId("toast")), 6000);
}

// After a zone comes the entry's next zone that is still to check, and after an entry the next one that nobody has reviewed.
function nextChoice() {
  const { entry, zone } = state;
  const openZone = zone && entry.zones.find((other) => other.open);
  if (openZone) return choiceOf(openZone);
  const place = listed.indexOf(entry);
  const next = [...listed.slice(place + 1), ...listed.slice(0, place + 1)].find(
    (other) => other !== entry && !other.decided,
  );
  return next ? openingOf(next) : { entry, zone };
}

function answerWith(answer) {
  const [target, { entry, zone }] = [chosenTarget(), state];
  decide("label", target, answer);
  const subject = shortened(entryTitle(entry), 40) + (zone ? ", one zone" : "");
  show(answer === null ? { entry, zone } : nextChoice(), { changed: true });
  const isFinished = answer !== null && !entriesInScope().some((other) => other.open && inForce(other));
  toast(`${subject}: ${answer ?? "decision taken back"}.${isFinished ? " Nothing is left to check." : ""}`, true);
}

function confirmClass() {
  const each = (state.zone ?? state.entry.lead).class;
  if (isMixed(chosenTarget())) toast("Its zones differ, so pick a class for all, or press Z to go through them.");
  else if (each.is_choice) answerWith(each.name);
}

function toggleOverlay() {
  const { entry, zone } = state;
  const answer = !entry.lead.isOverlay;
  decide("overlay", entry, entry.zones.every((each) => each.overlay === answer) ? null : answer);
  show({ entry, zone }, { changed: true, moveMap: false });
  toast(`${shortened(entryTitle(entry), 40)}: ${answer ? "an overlay" : "a base zone"}.`, true);
}

function undo() {
  if (!undoSteps.length) return;
  const target = undoDecision();
  show(isZone(target) ? choiceOf(target) : { entry: target }, { changed: true });
  toast(`${shortened(entryTitle(state.entry), 40)}: undone.`);
}

const hasUnsaved = () => allDecisions().some((decision) => !decision.saved);

function renderSaveButton() {
  const { length } = allDecisions();
  byId("save-count").hidden = !length;
  byId("save-count").textContent = hasUnsaved() ? WHOLE.format(length) : `✓ ${WHOLE.format(length)}`;
  byId("save").classList.toggle("unsaved", hasUnsaved());
}

function save() {
  const { length } = allDecisions();
  byId("saved-title").textContent = length ? `${counted(length, "decision")} saved` : "No decisions to save yet";
  byId("saved-words").textContent = length
    ? "The file is in your downloads. Run this command on it, or send both to whoever runs zoneclf:"
    : "Confirm or correct an entry first. This button then saves a file for this command:";
  byId("saved-command").textContent = `${data.command} ${length ? downloadDecisions() : "FILE"}`;
  renderSaveButton();
  byId("saved").showModal();
}

const LIST_STEPS = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10, Home: -Infinity, End: Infinity };
const KEYS = {
  j: () => stepEntry(1),
  k: () => stepEntry(-1),
  u: undo,
  "/": () => byId("search").select(),
  escape: () => chosenShapes() && show({}),
};
const ENTRY_KEYS = {
  c: confirmClass,
  o: toggleOverlay,
  z: (event) => stepZone(event.shiftKey ? -1 : 1),
  e: () => show({ entry: state.entry }),
  0: () => CHOICES.length && answerWith(CANNOT_TELL),
  ...Object.fromEntries(KEYED.map((each, at) => [at + 1, () => answerWith(each.name)])),
};

// The keys work while the review is on the screen and nothing is being typed. A key that is held down decides only once.
function keyAction(event) {
  const { target, key } = event;
  if (target === byId("list") && key in LIST_STEPS) return () => stepEntry(LIST_STEPS[key]);
  if (target === byId("list") && key === "Enter") return () => (state.entry ? byId("details").focus() : stepEntry(1));
  if (target === byId("search") && ["Enter", "ArrowDown"].includes(key))
    return () => (showEntry(listed[0]), byId("list").focus({ preventScroll: true }));
  const { top, bottom } = byId("review").getBoundingClientRect();
  if (target.closest("input[type=search], select, dialog") || top > innerHeight || bottom < 60) return null;
  if (event.repeat && !/^[jkz]$/i.test(key)) return null;
  return KEYS[key.toLowerCase()] ?? (state.entry && ENTRY_KEYS[key.toLowerCase()]);
}

document.addEventListener(
  "keydown",
  (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && keyAction(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation(); // Leaflet would also take the digit 6 for a zoom key
    action(event);
  },
  { capture: true },
);

fill(
  byId("region"),
  new Option("All regions", ""),
  regions.map((region, at) => new Option(region.name + (region.zones.length ? "" : " (not in force)"), at)),
);
byId("region").hidden = regions.length < 2;
byId("region").onchange = ({ target }) => show({ region: regions[target.value] ?? null });
byId("search").oninput = byId("filter").onchange = byId("order").onchange = listChanged;
byId("clear").onclick = () => narrowTo(FILTERS[0]);
byId("colouring").onchange =
  byId("overlays").onchange =
  byId("rezonings").onchange =
    () => (renderMapControls(), repaintMap(true));
byId("whole").onclick = () => fitMap(state.region?.box ?? wholeBox);
byId("scattered").onclick = () => show({ region: null, together: showsTowns() });
byId("save").onclick = save;
fill(
  byId("command"),
  `${data.command} FILE`.split(/ (?=--)/).map((part) => [el("span", {}, part), " "]),
);
for (const button of document.querySelectorAll("[data-section]")) button.onclick = () => goTo(button.dataset.section);

addEventListener("popstate", showAddress);
addEventListener("beforeunload", (event) => !storageWorks && hasUnsaved() && event.preventDefault());
// Another tab has decided something, or this page has come back from the browser's memory after another one did.
const catchUp = () => (restoreDecisions(), show({ ...state }, { changed: true, moveMap: false, remember: false }));
addEventListener("storage", catchUp);
addEventListener("pageshow", (event) => event.persisted && catchUp());

byId("loading").remove();
showAddress();
new ResizeObserver(() => (map.invalidateSize({ animate: false }), renderRows(), repaintMap())).observe(byId("frame"));
requestAnimationFrame(() => (document.body.removeAttribute("aria-busy"), setTimeout(prepareSearch)));
