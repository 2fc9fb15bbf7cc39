// Paints zones on a canvas, and finds those under a place. Leaflet's own shapes are too slow for 40,000 zones.
// A `view` has the pixels to a unit of the world (`scale`), the pixel at its `left` and `top`, and its `width` and `height`.

const INK = "#14232E";
const FONTS = getComputedStyle(document.body).fontFamily;
const OVERLAY_INK = "#1B4F9C";
const REZONED_INK = "#E6007E";
const named = (name, colour) => ({ name, colour });
const NOT_PREDICTED = named("no prediction", NO_CLASS.colour);
const CONFIDENCES = [
  named("under 50%", "#440154"),
  named("50 to 70%", "#3B528B"),
  named("70 to 85%", "#21918C"),
  named("85 to 95%", "#5EC962"),
  named("95% or more", "#FDF3A0"),
];
const HELD_OUT = [
  named("wrong when held out", "#D55E00"),
  named("right when held out", "#A6CEE3"),
  named("not tested", NO_CLASS.colour),
];

// `of` gives a zone's item in the `key`. A colouring is offered only if some zone has what it `needs`.
const COLOURINGS = [
  { name: "Colour by class", key: [...data.classes, NO_CLASS], of: (zone) => zone.class },
  { name: "Colour by what to check", key: Object.values(STATUSES), of: statusOf },
  {
    name: "Colour by prediction",
    key: [...data.classes, NOT_PREDICTED],
    of: (zone) => classByName.get(zone.predicted) ?? NOT_PREDICTED,
    needs: (zone) => zone.predicted,
  },
  {
    name: "Colour by model's confidence",
    key: [...CONFIDENCES, NOT_PREDICTED],
    of: ({ confidence }) =>
      confidence === null
        ? NOT_PREDICTED
        : CONFIDENCES[[0.5, 0.7, 0.85, 0.95].filter((step) => confidence >= step).length],
    needs: (zone) => zone.predicted,
  },
  {
    name: "Colour by held-out error",
    key: HELD_OUT,
    of: ({ held_out: tested }) => HELD_OUT[tested ? Number(tested[0] === tested[1]) : 2],
    needs: (zone) => zone.held_out,
  },
].filter(({ needs }) => !needs || zones.some(needs));

const pixelsAcross = ({ box }, { scale }) => Math.max(box[2] - box[0], box[3] - box[1]) * scale;

function inView(shapes, { scale, left, top, width, height }) {
  const [west, north, east, south] = [left - 9, top - 9, left + width + 9, top + height + 9].map(
    (pixel) => pixel / scale,
  );
  return shapes.filter(({ box }) => box[2] >= west && box[0] <= east && box[3] >= north && box[1] <= south);
}

function blankCanvas(canvas, view) {
  const density = Math.min(devicePixelRatio, 2);
  const [width, height] = [Math.round(view.width * density), Math.round(view.height * density)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.setTransform(density, 0, 0, density, 0, 0);
  pen.clearRect(0, 0, view.width, view.height);
  return Object.assign(pen, { lineJoin: "bevel", globalAlpha: 1 });
}

// Starts a path along a shape. It passes over corners within a pixel of the last, so the cost follows the screen.
function trace(pen, shape, { scale, left, top }) {
  pen.beginPath();
  for (const ring of shape.rings) {
    let [lastX, lastY] = [ring[0] * scale - left, ring[1] * scale - top];
    if (shape.dimension === POINT) {
      pen.moveTo(lastX + 5, lastY);
      pen.arc(lastX, lastY, 5, 0, 2 * Math.PI);
      continue;
    }
    pen.moveTo(lastX, lastY);
    for (let at = 2; at < ring.length; at += 2) {
      const x = ring[at] * scale - left;
      const y = ring[at + 1] * scale - top;
      if (Math.abs(x - lastX) + Math.abs(y - lastY) > 1 || at === ring.length - 2) pen.lineTo((lastX = x), (lastY = y));
    }
  }
}

function stroke(pen, colour, width) {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

function paintShape(pen, shape, view, colour, withBorder) {
  const size = pixelsAcross(shape, view);
  pen.fillStyle = colour;
  if (shape.dimension === POLYGON && size < 2.5) {
    const side = Math.max(size * 0.75, 0.8);
    return pen.fillRect(shape.box[0] * view.scale - view.left, shape.box[1] * view.scale - view.top, side, side);
  }
  trace(pen, shape, view);
  if (shape.dimension === LINE) {
    stroke(pen, INK, 4.5);
    return stroke(pen, colour, 3);
  }
  pen.fill("evenodd");
  if (shape.dimension === POINT) stroke(pen, INK, 1.5);
  else if (withBorder && size > 14 && view.scale > 2 ** 19) stroke(pen, "#14232E55", 0.6);
}

function hatching(pen, colour, rising) {
  const tile = el("canvas", { width: 9, height: 9 }).getContext("2d");
  tile.moveTo(0, rising ? 9 : 0);
  tile.lineTo(9, rising ? 0 : 9);
  stroke(tile, colour, 1);
  return pen.createPattern(tile.canvas, "repeat");
}

function paintHatched(pen, shapes, view, colour, rising) {
  pen.fillStyle = hatching(pen, `${colour}99`, rising);
  for (const shape of shapes) {
    trace(pen, shape, view);
    if (shape.dimension !== LINE) pen.fill("evenodd");
    stroke(pen, colour, 1.3);
  }
}

// Base zones lie lowest, then overlays and rezonings, and lines and points on top. Zones outside `region` are faint.
function paintLand(canvas, view, someZones, { colouring, overlays, rezonings, region }) {
  const [pen, visible] = [blankCanvas(canvas, view), inView(someZones, view)];
  const isInRegion = (zone) => !region || zone.entry.region === region;
  const paintBase = (zone) => {
    pen.globalAlpha = isInRegion(zone) ? 1 : 0.2;
    paintShape(pen, zone, view, colouring.of(zone).colour, true);
  };
  visible.filter((zone) => !zone.isOverlay && zone.dimension === POLYGON).forEach(paintBase);
  pen.globalAlpha = 1;
  if (overlays)
    paintHatched(
      pen,
      visible.filter((zone) => zone.isOverlay && isInRegion(zone)),
      view,
      OVERLAY_INK,
      true,
    );
  if (rezonings) paintHatched(pen, inView(changes, view), view, REZONED_INK, false);
  visible.filter((zone) => !zone.isOverlay && zone.dimension !== POLYGON).forEach(paintBase);
  return Object.assign(pen, { globalAlpha: 1 });
}

function ringAround(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  stroke(pen, "#FFFFFF", 4);
  stroke(pen, INK, 1.6);
}

// Veils all but the given shapes, on a blank canvas. While they are few, each is outlined, and one too small to see gets a ring.
function paintFocus(pen, view, shapes, chosen) {
  const [visible, hasRoom] = [inView(shapes, view), labelRoom(view)];
  const areFew = visible.length <= 400;
  for (const shape of visible) paintShape(pen, shape, view, INK);
  Object.assign(pen, { globalCompositeOperation: "source-out", fillStyle: areFew ? "#F4F6F780" : "#F4F6F7C0" });
  pen.fillRect(0, 0, view.width, view.height);
  pen.globalCompositeOperation = "source-over";
  for (const shape of areFew ? visible : []) {
    if (shape.entry && !shape.entry.plan.in_force) paintShape(pen, shape, view, shape.class.colour);
    trace(pen, shape, view);
    if (shape.dimension !== LINE) stroke(pen, INK, 1.6);
    const [x, y] = [view.left, view.top].map(
      (edge, axis) => ((shape.box[axis] + shape.box[axis + 2]) / 2) * view.scale - edge,
    );
    if (visible.length <= 60 && pixelsAcross(shape, view) < 12 && hasRoom(x, y, 14)) ringAround(pen, x, y, 10);
  }
  if (chosen) {
    trace(pen, chosen, view);
    stroke(pen, "#FFFFFF", 6);
    stroke(pen, INK, 2.5);
  }
}

// Gives a function that tells whether a label of some width still has room at a place, and if so takes that room.
function labelRoom(view) {
  const taken = [];
  return (x, y, width) => {
    if (x < width / 2 || x > view.width - width / 2 || y < 10 || y > view.height - 10) return false;
    if (taken.some((other) => Math.abs(other.x - x) < (other.width + width) / 2 + 6 && Math.abs(other.y - y) < 22))
      return false;
    return Boolean(taken.push({ x, y, width }));
  };
}

// Writes the symbols of the zones that are large enough to hold them, clear of any point.
function paintSymbols(pen, view, someZones, hasRoom) {
  const pixel = (x, y) => [x * view.scale - view.left, y * view.scale - view.top];
  const metresPerPixel = metresAcrossWorld((view.top + view.height / 2) / view.scale) / view.scale;
  const visible = inView(someZones, view);
  const large = visible.filter(
    (zone) => zone.owned_m2 / zone.zones > 2500 * metresPerPixel ** 2 && zone.entry.symbol && !zone.isOverlay,
  );
  const points = visible
    .filter((zone) => zone.dimension === POINT)
    .flatMap((zone) => zone.rings.map((ring) => pixel(...ring)));
  Object.assign(pen, { font: `600 11px ${FONTS}`, textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { fillStyle: INK, strokeStyle: "#FFFFFFE0", lineWidth: 3, lineJoin: "round" });
  for (const zone of large.slice(0, 400)) {
    const [[x, middle], symbol] = [pixel(projectX(zone.lon), projectY(zone.lat)), shortened(zone.entry.symbol, 16)];
    const { width } = pen.measureText(symbol);
    const y = [middle, middle - 18].find((place) =>
      points.every((point) => Math.abs(point[0] - x) > width / 2 + 7 || Math.abs(point[1] - place) > 14),
    );
    if (y === undefined || !hasRoom(x, y, width)) continue;
    pen.strokeText(symbol, x, y);
    pen.fillText(symbol, x, y);
  }
}

const metresAcrossWorld = (y) => 40_075_017 / Math.cosh(Math.PI * (1 - 2 * y));

// Gives the shapes under a pixel of the view, the topmost first.
function shapesAt(shapes, view, x, y) {
  const pen = Object.assign(el("canvas", {}).getContext("2d"), { lineWidth: 10 });
  const spot = { scale: view.scale, left: view.left + x, top: view.top + y, width: 0, height: 0 };
  const near = inView(shapes, spot).reverse();
  return near.filter((shape) => {
    trace(pen, shape, spot);
    const isThin = shape.dimension !== POLYGON || pixelsAcross(shape, view) < 6;
    return (shape.dimension !== LINE && pen.isPointInPath(0, 0, "evenodd")) || (isThin && pen.isPointInStroke(0, 0));
  });
}
