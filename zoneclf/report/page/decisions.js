// The decisions made in this browser: how they are kept, what they make of each zone, and the file that carries them.
// A decision answers one `question`, "label" or "overlay", about a target, which is a legend entry or one zone.

const STORAGE_PREFIX = `zoneclf ${JSON.stringify(data.dataset)} `;
const QUESTIONS = ["label", "overlay"];
const pending = { label: new Map(), overlay: new Map() }; // by target
const undoSteps = [];
let storageWorks = true;

const isZone = (target) => "entry" in target;
const entryOf = (target) => (isZone(target) ? target.entry : target);
const pointOf = (zone) => `POINT (${zone.lon.toFixed(7)} ${zone.lat.toFixed(7)})`;

// A zone is named by its ground, as a later page may come from a rebuilt database with other fids.
function storageKey(question, target) {
  const place = isZone(target) ? [pointOf(target), target.zone_id, target.area_m2] : [];
  return STORAGE_PREFIX + JSON.stringify([question, entryOf(target).id, ...place]);
}

// What the database held when the page was written.
function storedAnswer(question, target) {
  if (question === "overlay") return target.reviewed_overlay;
  return !isZone(target) || target.has_own_review ? target.reviewed_label : null;
}

// A browser may refuse storage, or have none left. Decisions then last only while the page is open.
function withStorage(work) {
  try {
    work(localStorage);
  } catch {
    storageWorks = false;
  }
}

// Takes up the decisions of earlier visits, also those made on an earlier page of this dataset. One counts only while the
// database says what it said then: otherwise it has been loaded, or someone has decided since.
function restoreDecisions() {
  withStorage((storage) => {
    const keys = Object.keys(storage).filter((key) => key.startsWith(STORAGE_PREFIX));
    QUESTIONS.forEach((question) => pending[question].clear());
    for (const key of keys) {
      const [question, id, point] = JSON.parse(key.slice(STORAGE_PREFIX.length));
      const [entry, decision] = [entryById.get(id), JSON.parse(storage.getItem(key))];
      const target = point ? !data.dissolved && entry?.zones.find((zone) => storageKey(question, zone) === key) : entry;
      if (!target) continue;
      const isAnswer =
        question === "overlay" || decision.answer === CANNOT_TELL || classNamed(decision.answer).is_choice;
      if (decision.replaces === storedAnswer(question, target)) isAnswer && pending[question].set(target, decision);
      else if (decision.written < data.written) storage.removeItem(key);
    }
  });
  entries.forEach(applyDecisions);
}

function keepDecision(question, target, decision) {
  const key = storageKey(question, target);
  if (decision) pending[question].set(target, decision);
  else pending[question].delete(target);
  withStorage((storage) => (decision ? storage.setItem(key, JSON.stringify(decision)) : storage.removeItem(key)));
  applyDecisions(entryOf(target));
}

// An answer of null takes the decision back.
function decide(question, target, answer) {
  const replaces = storedAnswer(question, target);
  undoSteps.push([question, target, pending[question].get(target)]);
  keepDecision(question, target, answer !== null && answer !== replaces && { answer, replaces, written: data.written });
}

function undoDecision() {
  const [question, target, earlier] = undoSteps.pop();
  keepDecision(question, target, earlier && { ...earlier, saved: false });
  return target;
}

const hasOwnReview = (zone) => zone.has_own_review || pending.label.has(zone);

// Gives an entry and its zones the state that the database will have: a zone's own review wins over its entry's.
function applyDecisions(entry) {
  const [label, overlay] = QUESTIONS.map((question) => pending[question].get(entry)?.answer);
  for (const zone of entry.zones) {
    const answer = pending.label.get(zone)?.answer ?? (zone.has_own_review ? undefined : label);
    zone.review = answer ?? zone.reviewed_label;
    [zone.class, zone.source] = [classNamed(zone.final_class), zone.class_source];
    if (answer && answer !== CANNOT_TELL) [zone.class, zone.source] = [classNamed(answer), "review"];
    else if (answer && zone.source === "review") {
      zone.class = classNamed(zone.unreviewed_class);
      zone.source = zone.class === NO_CLASS ? null : zone.label ? "label" : "prediction";
    }
    zone.open = !zone.review && (zone.needs_review || zone.class === NO_CLASS);
    zone.isOverlay = overlay ?? zone.overlay;
  }
  const followers = entry.zones.filter((zone) => !hasOwnReview(zone));
  entry.lead = followers.find((zone) => zone.fid === entry.fid) ?? followers[0] ?? entry.zones[0];
  entry.open = entry.zones.find((zone) => zone.open);
  entry.decided = entry.zones.every((zone) => zone.review);
  entry.confidence = entry.zones.reduce((least, zone) => Math.min(least, zone.confidence ?? Infinity), Infinity);
}

const allDecisions = () => QUESTIONS.flatMap((question) => [...pending[question].values()]);

// An apostrophe keeps a spreadsheet from running a cell as a formula. `zoneclf review` takes it off again.
function csvCell(value) {
  const text = String(value ?? "").replace(/^(?=\s*[=+\-@]|[\t\r])/, "'");
  return `"${text.replaceAll('"', '""')}"`;
}

function decisionsCsv() {
  const header = [
    "plan",
    "region",
    "symbol",
    "name",
    "reviewed_label",
    "reviewed_overlay",
    "entry",
    "fid",
    "zone_id",
    "point",
  ];
  const rows = [...new Set(QUESTIONS.flatMap((question) => [...pending[question].keys()]))].map((target) => {
    const [entry, [label, overlay]] = [
      entryOf(target),
      QUESTIONS.map((question) => pending[question].get(target)?.answer),
    ];
    const zone = isZone(target) ? [target.fid, target.zone_id, pointOf(target)] : ["", "", ""];
    const overlayWord = overlay === undefined ? "" : overlay ? "yes" : "no";
    return [entry.plan.name, entry.region.name, entry.symbol, entry.name, label, overlayWord, entry.id, ...zone];
  });
  return `\uFEFF${[header, ...rows].map((row) => `${row.map(csvCell).join(",")}\r\n`).join("")}`;
}

// The time is in the name, or the browser would number a second file and the command shown would load the first.
function downloadDecisions() {
  const time = new Date().toLocaleString("sv").replace(/[-:]/g, "").replace(" ", "-");
  const name = `${data.file_stem}-decisions-${time}.csv`;
  el("a", { href: URL.createObjectURL(new Blob([decisionsCsv()], { type: "text/csv" })), download: name }).click();
  for (const question of QUESTIONS) {
    for (const [target, decision] of pending[question])
      if (!decision.saved) keepDecision(question, target, { ...decision, saved: true });
  }
  return name;
}

restoreDecisions();
