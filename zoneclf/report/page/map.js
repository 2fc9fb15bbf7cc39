// The report's map. A plan's words reach the page only as text nodes, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const zones = data.zones.map((values) => Object.fromEntries(data.fields.map((field, at) => [field, values[at]])));
const classColours = new Map(data.colours);
const GREY = "#DDDDDD";

// Each colouring names a zone's entry in its legend.
const colourings = {
  class: { legend: classColours, entry: (zone) => zone.class },
  prediction: { legend: classColours, entry: (zone) => zone.predicted ?? "no prediction" },
  confidence: {
    legend: new Map([["under 50%", "#440154"], ["50 to 70%", "#3B528B"], ["70 to 85%", "#21918C"], ["85 to 95%", "#5EC962"], ["95% or more", "#FDF3A0"]]),
    entry(zone) {
      if (zone.confidence === null) return "no prediction";
      return [...this.legend.keys()][[0.5, 0.7, 0.85, 0.95].filter((step) => zone.confidence >= step).length];
    },
  },
  error: {
    legend: new Map([["wrong when held out", "#D55E00"], ["right when held out", "#A6CEE3"]]),
    entry: ({ held_out }) => (held_out ? `${held_out[0] === held_out[1] ? "right" : "wrong"} when held out` : "not tested"),
  },
  review: {
    legend: new Map([["needs review", "#D55E00"], ["passes", "#A6CEE3"]]),
    entry: (zone) => (zone.needs_review === null ? "no prediction" : zone.needs_review ? "needs review" : "passes"),
  },
};

const [colouring, region, legend, details] = ["colouring", "region", "legend", "zone"].map((id) => document.getElementById(id));
const map = L.map("map", { renderer: L.canvas({ padding: 0.2 }), zoomSnap: 0.25, maxZoom: 22, attributionControl: false });
const shown = L.featureGroup().on("click", (event) => select(event.propagatedFrom.zone));
const outline = L.layerGroup().addTo(map);
L.control.scale({ imperial: false }).addTo(map);

for (const zone of zones) {
  zone.layer = draw(zone, { color: "#333333", weight: 0.3, fillOpacity: 1 });
  zone.layer.zone = zone;
}

function draw(zone, style) {
  const pointToLayer = (_, place) => L.circleMarker(place, { ...style, radius: 4 });
  return L.GeoJSON.geometryToLayer(JSON.parse(zone.geometry), { ...style, pointToLayer });
}

function element(tag, content, className = "") {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...[content].flat());
  return made;
}

function row(colour, name, figure) {
  const swatch = element("span", "", "swatch");
  swatch.style.background = colour ?? GREY;
  return element("li", [swatch, name, element("span", figure)]);
}

function inRegion(zone) {
  return !region.value || zone.region === region.value;
}

function paint() {
  const chosen = colourings[colouring.value];
  const counts = new Map([...chosen.legend.keys()].map((entry) => [entry, 0]));
  for (const zone of zones.filter(inRegion)) {
    const entry = chosen.entry(zone);
    const colour = chosen.legend.get(entry) ?? GREY;
    counts.set(entry, (counts.get(entry) ?? 0) + 1);
    zone.layer.setStyle(zone.geometry.includes("LineString") ? { color: colour, weight: 3 } : { fillColor: colour });
  }
  const entries = [...counts].filter(([, count]) => count);
  legend.replaceChildren(...entries.map(([entry, count]) => row(chosen.legend.get(entry), entry, count.toLocaleString("en"))));
}

function filter() {
  shown.remove().clearLayers();
  outline.clearLayers();
  zones.filter(inRegion).forEach((zone) => shown.addLayer(zone.layer));
  paint();
  map.fitBounds(shown.getBounds(), { animate: false, maxZoom: 18, padding: [8, 8] });
  shown.addTo(map);
}

function title(zone) {
  return zone.symbol ?? zone.zone_id ?? `zone ${zone.fid}`;
}

function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}

function link([place, share]) {
  const zone = zones[place];
  const button = element("button", `${title(zone)} · ${data.texts[zone.text]?.slice(0, 80) ?? zone.class}`);
  button.onclick = () => {
    if (!inRegion(zone)) {
      region.value = zone.region;
      filter();
    }
    map.fitBounds(zone.layer.getBounds().pad(1), { maxZoom: 18 });
    select(zone);
  };
  return row(classColours.get(zone.class), button, percent(share));
}

function select(zone) {
  outline.clearLayers().addLayer(draw(zone, { color: "#E6007E", weight: 3, fill: false, interactive: false }));
  const list = (heading, rows) => [element("h3", heading), rows.length ? element("ul", rows) : element("p", "none", "note")];
  const remarks = [
    zone.needs_review && "It needs review.",
    zone.unfamiliar && "Its text is unlike any in training.",
    zone.held_out && zone.held_out[0] !== zone.held_out[1] && `Held out, it was taken for ${zone.held_out[1]}.`,
  ];
  details.replaceChildren(
    element("strong", `${title(zone)}: ${zone.class}`),
    element("p", `${zone.class_source ? `From its ${zone.class_source} · ` : ""}${zone.region} · ${zone.plan} · fid ${zone.fid}`, "note"),
    element("p", remarks.filter(Boolean).join(" "), "warning"),
    element("p", data.texts[zone.text] ?? "This zone has no text.", "text"),
    ...list("Probabilities", zone.probabilities.map(([name, share]) => row(classColours.get(name), name, percent(share)))),
    ...list("Neighbours, by share of its boundary", zone.neighbours.map(link)),
    ...list("Similar zones", (data.similar[zone.similar] ?? []).map(link)),
  );
}

colouring.append(...Object.keys(colourings).map((name) => new Option(name)));
region.append(...[...new Set(zones.map((zone) => zone.region))].sort().map((name) => new Option(name, name)));
colouring.onchange = paint;
region.onchange = filter;
filter();
