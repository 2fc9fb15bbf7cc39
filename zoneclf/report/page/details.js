// The panel of the chosen entry, zone or rezoning: what it is, why it has its class, and the buttons that decide.

// The keys 1 to 9 keep their classes for as long as the page lives. Of a longer scheme they take the commonest.
const CHOICES = data.classes.filter((each) => each.is_choice);
const KEYED = (() => {
  const counts = new Map();
  for (const zone of zones) addTo(counts, classNamed(zone.final_class), zone.zones);
  const commonest = CHOICES.toSorted((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0)).slice(0, 9);
  return CHOICES.filter((each) => commonest.includes(each));
})();
const OVERLAY_SOURCES = {
  review: "a review",
  option: "an option",
  map: "the map file",
  wording: "its wording",
  geometry: "the zones beneath it",
};

const hasZonesToChoose = (entry) => !data.dissolved && entry.zones.length > 1;
const choiceOf = (zone) => ({ entry: zone.entry, zone: hasZonesToChoose(zone.entry) ? zone : null });

// Zones with no symbol or wording have nothing in common, so they open one by one.
const openingOf = (entry) => (entry.symbol || entry.words ? { entry } : choiceOf(entry.open ?? entry.lead));

// An entry whose zones differ has no one class to confirm.
const isMixed = (target) =>
  !isZone(target) && target.zones.some((zone) => zone.class !== target.lead.class && !hasOwnReview(zone));

// An entry's only zone is decided as the entry, so that the decision covers future zones, unless its own review would win.
function chosenTarget() {
  const [only] = state.entry.zones;
  return state.zone ?? (!data.dissolved && state.entry.count === 1 && hasOwnReview(only) ? only : state.entry);
}

const kbd = (key) => el("kbd", { "aria-hidden": true }, key);
const section = (heading, ...content) => el("div.part", {}, el("h3", {}, heading), content);
const figureRow = (colour, words, figure) =>
  el("li", {}, swatch(colour), el("span", {}, words), el("span.note", {}, figure));
const figureList = (rows) => el("ul.figure-list", {}, rows);
const stepButton = (id, label, sign, onclick) =>
  el("button.step", { id, "aria-label": label, title: label, onclick }, sign);
const closeButton = () => stepButton("close", "Close", "×", () => show({ entry: null }));

function linkRow(zone, choice, figure) {
  const { entry } = zone;
  const where = entry.region !== state.entry.region && entry.region.name;
  const words = joined(entry.symbol, shortened(entry.words, 70), where) || UNNAMED;
  return figureRow(
    zone.class.colour,
    el("button.link", { onclick: () => show(choice) }, words, el("span.note", {}, ` ${zone.class.name}`)),
    figure,
  );
}

function scopeButtons(entry, zone) {
  const place = entry.zones.indexOf(zone);
  return el(
    "div.scope",
    { role: "group", "aria-label": "What to decide about" },
    el(
      "button",
      { id: "whole-entry", "aria-pressed": !zone, onclick: () => show({ entry }) },
      `All ${counted(entry.count, "zone")}`,
    ),
    el(
      "button",
      { id: "one-zone", "aria-pressed": Boolean(zone), onclick: () => zone || stepZone(1) },
      zone ? `Zone ${place + 1} of ${entry.count}` : "One zone",
    ),
    zone && [
      stepButton("zone-before", "Previous zone", "‹", () => stepZone(-1)),
      stepButton("zone-after", "Next zone", "›", () => stepZone(1)),
    ],
  );
}

function stepZone(steps) {
  const { entry, zone } = state;
  if (hasZonesToChoose(entry))
    show({ entry, zone: entry.zones.at(zone ? (entry.zones.indexOf(zone) + steps) % entry.zones.length : 0) });
}

function sourceInWords(zone) {
  const { entry } = zone;
  if (zone.review === CANNOT_TELL) return "A reviewer could not tell. It is off the list to check.";
  if (pending.label.has(zone) || (pending.label.has(entry) && !zone.has_own_review)) return "Decided on this page.";
  if (zone.source === "review")
    return zone.has_own_review || !entry.reviewed_by
      ? "From a review."
      : `Reviewed by ${entry.reviewed_by} on ${dayInWords(entry.reviewed_at)}.`;
  if (zone.source === "label")
    return `From the source's label${zone.predicted && zone.predicted !== zone.class.name ? `. The model says ${zone.predicted}` : ""}.`;
  return zone.source ? `Predicted, with a confidence of ${percent(zone.confidence)}.` : "Nothing tells its use.";
}

function verdictBox(zone, shown) {
  const flagged = shown.filter((each) => each.open);
  const some =
    flagged.length < shown.length
      ? ` (${counted(
          sum(flagged, (each) => each.zones),
          "zone",
        )})`
      : "";
  return el(
    "div.verdict",
    {},
    el(
      "p.class",
      {},
      swatch(zone.class.colour),
      el("b", { id: "class" }, zone.class.name),
      zone.isOverlay && el("span.tag", {}, "overlay"),
    ),
    note(
      sourceInWords(zone),
      zone.further_classes?.length > 0 && !zone.review && ` It also allows ${zone.further_classes.join(", ")}.`,
    ),
    flagged.length > 0 &&
      el("p.flag", {}, el("b", {}, `To check${some}: `), [...new Set(flagged.map(reasonOf))].join("; ")),
  );
}

function decisionButtons(target, lead) {
  if (!CHOICES.length) return note("There are no classes to choose from until zoneclf predict has run.");
  const button = (id, key, answer, ...content) =>
    el("button.choice", { id, "aria-keyshortcuts": key, onclick: () => answerWith(answer) }, content, kbd(key));
  const others = CHOICES.filter((each) => !KEYED.includes(each));
  const menu =
    others.length > 0 &&
    el(
      "select",
      { id: "other-class", "aria-label": "Another class" },
      others.map(({ name }) => new Option(name, name)),
    );
  const hasLongNames = KEYED.some(({ name }) => /\S{17}/.test(name));
  return el(
    hasLongNames ? "div.choices.long" : "div.choices",
    { role: "group", "aria-label": "Decide" },
    isMixed(target)
      ? el(
          "p.note.across",
          {},
          `Its zones differ. ${data.dissolved ? "Give" : "Go through them with “One zone”, or give"} them all one class:`,
        )
      : lead.class.is_choice &&
          el(
            "button.button.primary.across",
            { id: "confirm", "aria-keyshortcuts": "C", onclick: confirmClass },
            `Confirm ${lead.class.name}`,
            kbd("C"),
          ),
    KEYED.map((each, at) =>
      button(`class-${at + 1}`, `${at + 1}`, each.name, swatch(each.colour), el("span", {}, each.name)),
    ),
    menu &&
      el(
        "div.other.across",
        {},
        menu,
        el("button.button", { id: "set-other", onclick: () => answerWith(menu.value) }, "Set"),
      ),
    button("cannot-tell", "0", CANNOT_TELL, el("span", {}, "Can't tell")),
    pending.label.has(target) &&
      el("button.choice", { id: "take-back", onclick: () => answerWith(null) }, "Take my decision back"),
  );
}

// An entry's text starts with its name. What the heading already shows in full is not repeated.
function provisions(entry) {
  const source = joined(entry.document, entry.page && `page ${entry.page}`, entry.section);
  const inHeading = entry.words.length <= (entry.symbol ? 110 : 60) && (entry.name || !source) ? entry.words : "";
  const whole = entry.text ?? entry.name ?? "";
  const text = `${whole} `.startsWith(`${inHeading} `) ? whole.slice(inHeading.length).trim() : whole;
  const isCut = entry.text_length > [...whole].length;
  return (
    (text || source || !whole) &&
    section(
      source ? "Provisions" : "Wording",
      source && el("p.source", {}, source),
      text && el("div.text", { id: "text", tabindex: 0, role: "group", "aria-label": "Text", dir: "auto" }, text),
      !whole && note("The plan gives no text for it."),
      isCut &&
        note(
          `This is the start of ${counted(entry.text_length, "character")}. The view zoneclf.crosswalk has them all.`,
        ),
    )
  );
}

function modelReasons(zone, isWholeEntry) {
  const [label, taken] = zone.held_out ?? [];
  const meaning = data.calibrated
    ? "The model's estimate of the chance of each class"
    : "The model's scores, which are not calibrated as chances";
  return (
    (zone.evidence || zone.probabilities) &&
    section(
      zone.predicted ? `Why the model says ${zone.predicted}` : "What the model found",
      zone.evidence && el("p", { id: "evidence" }, zone.evidence),
      zone.probabilities && [
        figureList(zone.probabilities.map(([name, share]) => figureRow(classNamed(name).colour, name, percent(share)))),
        note(
          `${meaning}. Those under 1% are left out.${isWholeEntry ? " They are for the entry's largest zone." : ""}`,
        ),
      ],
      label !== taken && note(`Tested without its region's labels, it was taken for ${taken}.`),
    )
  );
}

function entryZones(entry) {
  const counts = new Map();
  for (const zone of entry.zones) addTo(counts, zone.class, zone.zones);
  const own = sum(entry.zones.filter(hasOwnReview), (zone) => zone.zones);
  return (
    (counts.size > 1 || own > 0) &&
    el(
      "div.tally",
      {},
      counts.size > 1 &&
        el(
          "ul.key",
          {},
          [...counts].map(([each, count]) => keyItem(each.colour, `${each.name}, ${counted(count, "zone")}`)),
        ),
      own > 0 &&
        note(
          `A decision on the entry leaves alone ${counted(own, "zone with a review of its own", "zones with reviews of their own")}.`,
        ),
    )
  );
}

function surroundings(zone) {
  const neighbours = zone.neighbours.filter(([fid]) => zoneByFid.has(fid));
  const [elsewhere, sharing] = [zone.neighbours.length - neighbours.length, zonesOnGround(zone)];
  return [
    sharing.length > 0 &&
      section(
        "On the same ground",
        figureList(sharing.map((other) => linkRow(other, choiceOf(other), other.isOverlay && "overlay"))),
      ),
    zone.neighbours.length > 0 &&
      section(
        zone.dimension === POLYGON ? "Neighbours, by share of its boundary" : "Neighbours, by weight",
        figureList(
          neighbours.map(([fid, share]) => linkRow(zoneByFid.get(fid), choiceOf(zoneByFid.get(fid)), percent(share))),
        ),
        elsewhere > 0 && note(`And ${WHOLE.format(elsewhere)} in regions that are not on this page.`),
      ),
  ];
}

function similarEntries(entry) {
  const similar = (entry.similar ?? []).map(([fid, cosine]) => [zoneByFid.get(fid).entry, cosine]);
  return (
    similar.length > 0 &&
    section(
      "The most similar wordings",
      figureList(similar.map(([other, cosine]) => linkRow(other.lead, { entry: other }, HUNDREDTHS.format(cosine)))),
      note("Similarity of meaning, where 1 is the same."),
    )
  );
}

function overlayChoice(entry) {
  const { isOverlay } = entry.lead;
  const source = pending.overlay.has(entry) ? "your decision" : OVERLAY_SOURCES[entry.overlay_source];
  return section(
    "Overlay or base zone",
    note(
      isOverlay
        ? `It is an overlay${source ? `, going by ${source}` : ""}: it adds rules to the zones beneath, and takes no hectares from them.`
        : "It is a base zone: its ground counts in the totals.",
    ),
    pending.overlay.has(entry) && note("The hectares of the zones beneath it follow once the decision is loaded."),
    el(
      "button.button",
      { id: "overlay", "aria-keyshortcuts": "O", onclick: toggleOverlay },
      `Make the entry ${isOverlay ? "a base zone" : "an overlay"}`,
      kbd("O"),
    ),
  );
}

function validity({ valid_from: from, valid_to: to }) {
  return [from && `from ${dayInWords(from)}`, to && `until ${dayInWords(to)}`].filter(Boolean).join(" ");
}

function entryDetails(entry, zone) {
  const single = zone ?? (!data.dissolved && entry.count === 1 && entry.lead);
  const [lead, shown, { plan }] = [zone ?? entry.lead, zone ? [zone] : entry.zones, entry];
  const [area, counts] = [sum(shown, (each) => each.area_m2), sum(shown, (each) => each.owned_m2 + each.contested_m2)];
  const words = entry.symbol && entry.words.length <= 110 && entry.words;
  return [
    el(
      "div.heading",
      {},
      el("h2", { dir: "auto" }, entryTitle(entry)),
      stepButton("entry-before", "Previous entry", "↑", () => stepEntry(-1)),
      stepButton("entry-after", "Next entry", "↓", () => stepEntry(1)),
      closeButton(),
    ),
    words && el("p.words", { dir: "auto" }, words),
    note(joined(area && `${hectares(area)} ha`, !single && counted(entry.count, "zone"), entry.region.name)),
    !plan.in_force && el("p.notice", {}, `Not in force. Its plan is valid ${validity(plan)}.`),
    plan.in_force &&
      area - counts > Math.max(50, area / 200) &&
      note(`Other zones take ${hectares(area - counts)} ha of it in the totals.`),
    hasZonesToChoose(entry) && scopeButtons(entry, zone),
    verdictBox(lead, shown),
    !single && entryZones(entry),
    decisionButtons(chosenTarget(), lead),
    provisions(entry),
    modelReasons(lead, !single),
    single && surroundings(single),
    similarEntries(entry),
    overlayChoice(entry),
    section(
      "Source",
      note(
        joined(
          `Plan ${plan.name}`,
          validity(plan),
          single?.zone_id && `id ${single.zone_id}`,
          single && `fid ${single.fid}`,
        ),
      ),
    ),
  ];
}

function changeSide(change, side) {
  const each = classNamed(change[`${side}_class`]);
  return el(
    "span.side",
    {},
    swatch(each.colour),
    el("span", {}, el("b", {}, each.name), " ", joined(change[`${side}_symbol`], change[`${side}_name`])),
  );
}

function changeDetails(change) {
  return [
    el("div.heading", {}, el("h2", {}, "Rezoned"), closeButton()),
    note(joined(`${hectares(change.area_m2)} ha`, change.region, `recorded on ${dayInWords(change.changed_at)}`)),
    section("From", changeSide(change, "old")),
    section("To", changeSide(change, "new")),
    el("div.part", {}, note("Click it again on the map for the zone that lies there now.")),
  ];
}

function renderDetails() {
  const content = state.change ? changeDetails(state.change) : state.entry && entryDetails(state.entry, state.zone);
  byId("guide").hidden = Boolean(content);
  byId("chosen").hidden = !content;
  document.body.classList.toggle("has-choice", Boolean(content));
  fill(byId("chosen"), content);
}
