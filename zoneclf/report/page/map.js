// The map: Leaflet moves it, and painting.js draws it. Towns that lie far apart open as a sheet of small maps.

const CLOSEST_FIT = 25; // a zoom at which a small zone still shows its surroundings: about 1 m to a pixel
const placeOf = (x, y) => L.latLng(-y, x);
const boundsOf = (box) => L.latLngBounds(placeOf(box[0], box[1]), placeOf(box[2], box[3]));
const boxArea = (box) => (box[2] - box[0]) * (box[3] - box[1]);
const wholeBox = boxOf(zonesInForce);
const isScattered =
  regionsInForce.length > 1 && sum(regionsInForce, (region) => boxArea(region.box)) < 0.1 * boxArea(wholeBox);
const showsTowns = () => isScattered && !(state.together || state.region || state.entry || state.change);

// One finger and the plain wheel scroll the page. Two fingers, or the wheel with Ctrl, move the map.
const isTouchScreen = matchMedia("(pointer: coarse)").matches;
const map = L.map("map", {
  crs: { ...L.CRS.Simple, distance: (a, b) => Math.hypot(a.lng - b.lng, a.lat - b.lat) * metresAcrossWorld(-a.lat) },
  maxBounds: boundsOf(boxOf(zones)).pad(0.5),
  dragging: !isTouchScreen,
  maxZoom: 29,
  zoomSnap: 0,
  attributionControl: false,
  trackResize: false,
}).fitBounds(boundsOf(wholeBox), { maxZoom: CLOSEST_FIT });
map.zoomControl.setPosition("bottomright");
L.control.scale({ imperial: false }).addTo(map);
const [landLayer, focusLayer] = ["land", "focus"].map((id) =>
  L.svgOverlay(el("canvas", { id }), map.getBounds()).addTo(map),
);
const regionNames = L.layerGroup().addTo(map);

function hint(words) {
  byId("hint").textContent = words;
  byId("hint").animate({ opacity: [1, 1, 1, 0] }, 1600);
}

byId("frame").addEventListener(
  "wheel",
  (event) => {
    if (event.ctrlKey || event.metaKey || showsTowns()) return;
    event.stopPropagation();
    hint("Hold Ctrl or ⌘ and scroll to zoom the map");
  },
  { capture: true, passive: true },
);
byId("map").addEventListener(
  "touchmove",
  (event) => isTouchScreen && event.touches.length === 1 && hint("Move the map with two fingers"),
  { passive: true },
);

function mapView() {
  const [{ min }, size] = [map.getPixelBounds(), map.getSize()];
  return { scale: 2 ** map.getZoom(), left: min.x, top: min.y, width: size.x, height: size.y };
}

const mapLayers = () => ({
  colouring: COLOURINGS[byId("colouring").value],
  overlays: byId("overlays").checked,
  rezonings: byId("rezonings").checked,
  region: state.region,
});

const chosenShapes = () => (state.change ? [state.change] : state.entry?.zones);

function fitMap(box, marginShare = 0.04) {
  map.invalidateSize({ animate: false });
  map.options.minZoom = 0; // getBoundsZoom answers only within the present limit
  map.options.minZoom = Math.min(map.getBoundsZoom(boundsOf(boxOf(regions))), CLOSEST_FIT) - 1;
  const margin = Math.min(map.getSize().x, map.getSize().y) * marginShare;
  map.fitBounds(boundsOf(box), { animate: false, maxZoom: CLOSEST_FIT, padding: [margin, margin] });
}

function fitChosen() {
  const shapes = state.zone ? [state.zone] : chosenShapes();
  if (shapes) fitMap(boxOf(shapes), 0.14);
  else fitMap(state.region?.box ?? wholeBox);
}

let [paintRequest, paintedLand] = [0, ""];

// Paints once for each frame, and the land beneath the focus only if it or the view has changed.
function repaintMap(landChanged) {
  if (landChanged) paintedLand = "";
  paintRequest ||= requestAnimationFrame(() => {
    paintRequest = 0;
    if (showsTowns()) return repaintTowns();
    const [view, bounds] = [mapView(), map.getPixelBounds()];
    const place = L.latLngBounds(map.unproject(bounds.min), map.unproject(bounds.max));
    const scene = JSON.stringify([view, regionAtHand()?.name]);
    if (paintedLand !== scene) {
      const [pen, hasRoom] = [paintLand(landLayer.getElement(), view, zonesInForce, mapLayers()), labelRoom(view)];
      nameRegions(view, hasRoom);
      paintSymbols(pen, view, zonesInScope(), hasRoom);
      paintedLand = scene;
    }
    const [pen, focus] = [blankCanvas(focusLayer.getElement(), view), chosenShapes() ?? foundZones()];
    if (focus) paintFocus(pen, view, focus, state.zone ?? state.change);
    [landLayer, focusLayer].forEach((layer) => layer.setBounds(place));
  });
}

// Names the regions that have room, the largest first. A small one has its name beside it, and a speck gets a dot.
// The region at hand, once it fills the map, is named only in the corner, where the name hides no zone.
const regionsBySize = regionsInForce.toSorted((a, b) => boxArea(b.box) - boxArea(a.box));
const regionAtHand = () =>
  state.entry?.region ?? state.region ?? (regionsInForce.length === 1 ? regionsInForce[0] : null);

function nameRegions(view, hasRoom) {
  regionNames.clearLayers();
  for (const region of inView(regionsBySize, view).filter(
    (other) => other !== regionAtHand() || pixelsAcross(other, view) < view.width / 2,
  )) {
    const [size, name] = [pixelsAcross(region, view), shortened(region.name, 28)];
    const [x, middle] = (region.middle ??= middleOf(region));
    const places = size < 40 ? [region.box[3] + 13 / view.scale, region.box[1] - 13 / view.scale] : [middle];
    const y = places.find((place) =>
      hasRoom(x * view.scale - view.left, place * view.scale - view.top, 7 * name.length + 4),
    );
    const label = y !== undefined && el("span", {}, name);
    for (const [html, at] of [
      [label, y],
      [size < 6 && el("i", {}), middle],
    ].filter(([mark]) => mark)) {
      const icon = L.divIcon({ html, className: "region-name", iconSize: [0, 0] });
      L.marker(placeOf(x, at), { icon, keyboard: false, interactive: size < 40 })
        .on("click", () => show({ region }))
        .addTo(regionNames);
    }
  }
}

function middleOf(region) {
  const weight = (zone) => zone.area_m2 + 1;
  const mean = (place) => sum(region.zones, (zone) => place(zone) * weight(zone)) / sum(region.zones, weight);
  return [projectX(mean((zone) => zone.lon)), projectY(mean((zone) => zone.lat))];
}

// A small map is painted when it scrolls into sight.
const townOfCanvas = new Map();
const townWatcher = new IntersectionObserver((sightings) => {
  for (const {
    target: canvas,
    isIntersecting,
    boundingClientRect: { width, height },
  } of sightings) {
    if (!isIntersecting) continue;
    const region = townOfCanvas.get(canvas);
    const [west, north, east, south] = region.box;
    const scale = Math.min((width - 12) / (east - west), (height - 12) / (south - north), 2 ** CLOSEST_FIT);
    const view = {
      scale,
      width,
      height,
      left: ((west + east) * scale - width) / 2,
      top: ((north + south) * scale - height) / 2,
    };
    paintLand(canvas, view, region.zones, mapLayers());
    const [found, veil] = [foundZones(), el("canvas", {})];
    if (found) {
      paintFocus(
        blankCanvas(veil, view),
        view,
        found.filter((zone) => zone.entry.region === region),
      );
      canvas.getContext("2d").drawImage(veil, 0, 0, width, height);
    }
    townWatcher.unobserve(canvas);
  }
});

function repaintTowns() {
  townWatcher.disconnect();
  townOfCanvas.clear();
  fill(
    byId("towns"),
    regionsInForce.map((region, at) => {
      const [canvas, { area, open }] = [el("canvas", {}), totalsOf(region.zones)];
      townOfCanvas.set(canvas, region);
      townWatcher.observe(canvas);
      const size = el("span.note", {}, joined(`${hectares(area)} ha`, open && `${percent(open, area)} to check`));
      return el(
        "li",
        {},
        el("button", { id: `town-${at}`, onclick: () => show({ region }) }, canvas, el("b", {}, region.name), size),
      );
    }),
  );
}

function renderMapControls() {
  const { colouring } = mapLayers();
  const inUse = new Set(
    zonesInScope()
      .filter((zone) => !zone.isOverlay)
      .map(colouring.of),
  );
  fill(
    byId("map-key"),
    colouring.key.filter((item) => inUse.has(item)).map((item) => keyItem(item.colour, item.name)),
  );
  byId("overlays").parentElement.hidden = !zonesInForce.some((zone) => zone.isOverlay);
  byId("rezonings").parentElement.hidden = !changes.length;
  byId("place").textContent = regionAtHand()?.name ?? "";
  byId("towns").hidden = !showsTowns();
  byId("map").inert = byId("whole").hidden = showsTowns();
  byId("scattered").hidden = !isScattered;
  byId("scattered").textContent = showsTowns() ? "One map" : "Town by town";
}

// A click opens the topmost base zone. An overlay, which may cover the whole town, opens only where nothing lies beneath.
function openAt({ x, y }) {
  const [view, { overlays, rezonings }] = [mapView(), mapLayers()];
  const under = shapesAt(zonesInForce, view, x, y);
  const [change] = rezonings ? shapesAt(changes, view, x, y) : [];
  const zone = under.find((each) => !each.isOverlay) ?? (overlays && under[0]);
  if (change && change !== state.change) show({ change }, { moveMap: false });
  else show(zone ? choiceOf(zone) : { entry: null }, { moveMap: false });
}

// The other zones in force on the middle of a zone, such as the overlays above it.
function zonesOnGround(zone) {
  const scale = 2 ** 29;
  const here = shapesAt(
    zonesInForce,
    { scale, left: projectX(zone.lon) * scale, top: projectY(zone.lat) * scale },
    0,
    0,
  );
  return here.filter((other) => other !== zone);
}

map.on("click", (event) => openAt(event.containerPoint));
map.on(
  "keypress",
  ({ originalEvent: { key, target } }) =>
    key === "Enter" && target === byId("map") && openAt(map.getSize().divideBy(2)),
);
map.on("moveend", () => repaintMap());
fill(
  byId("colouring"),
  COLOURINGS.map(({ name }, at) => new Option(name, at)),
);
// Overlays start hidden where they would hatch over most of the land.
byId("overlays").checked =
  sum(zonesInForce, (zone) => (zone.isOverlay ? 2 : -1) * zone.area_m2) <= 0 ||
  zonesInForce.every((zone) => zone.isOverlay);
byId("rezonings").checked = true;
